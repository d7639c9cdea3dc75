"""Listing and removing the sources of an index."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.layers import Stack, open_layers, page_count
from gaokao_qa.index.locate import STARTER_NAME, default_folder, means_starter, starter_layers
from gaokao_qa.index.page import STARTER
from gaokao_qa.index.reader import Layer
from index_build.builder import BuildReport, build


@dataclass(frozen=True)
class HeldSource:
    """A source in an index. `origins` are the paths that it was built from, where the index recorded them."""

    name: str
    kind: str
    pages: int
    licence: str
    origins: list[str]
    dump_date: str | None


def list_sources(index: str | Path | None = None) -> list[HeldSource]:
    """The sources of an index, by default the user's own, and then the embedded articles if they join it."""
    stack = _stack(index)
    return _sources([*stack.layers, *(starter_layers() if stack.starter else [])])


def _sources(layers: list[Layer]) -> list[HeldSource]:
    found = []
    for layer in layers:
        for source in layer.sources:
            pages = page_count(layer, source.name)
            origins = [it for it in layer.facts.get("origins", {}).get(source.name, []) if not it.startswith("<")]
            date = layer.facts["dump_date"] if source.kind == "wiki" else None
            found.append(HeldSource(source.name, source.kind, pages, source.licence, origins, date))
    return found


def remove_sources(names: Collection[str], index: str | Path | None = None) -> BuildReport:
    """Remove sources, each given by its name, or by the path of its file or a folder above that. All or none go."""
    stack, gone = _stack(index), set[str]()
    held = _sources(stack.layers)
    if stack.starter:  # which need not be built just to be named
        held.append(HeldSource(STARTER.name, STARTER.kind, 0, STARTER.licence, [], None))
    for name in names:
        named = {it.name for it in held if it.name == name or (it.kind == "starter" and name == STARTER_NAME)}
        path = Path(name).expanduser().resolve()
        built_from = {it.name for it in held if name and it.origins and all(_is_at(o, path) for o in it.origins)}
        if not (named or built_from):
            raise InputError(f"{name}: no such source in the index; `gaokao-qa sources list` names them")
        gone |= named or built_from
    if len(gone) == len(held):
        raise InputError("that would leave no articles; to be rid of the index, delete its folder")
    report = build([], index or default_folder(), without=gone, starter=False if STARTER.name in gone else None)
    report.removed += gone & {STARTER.name}
    return report


def _is_at(origin: str, path: Path) -> bool:
    return Path(origin).is_relative_to(path)


def _stack(index: str | Path | None) -> Stack:
    folder = Path(index or default_folder()).expanduser()
    has_none = means_starter(folder) if index else not layout.was_built(folder)
    return Stack([], True) if has_none else open_layers(folder)
