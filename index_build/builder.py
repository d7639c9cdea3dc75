"""`build`: sources in, an index out. A wiki and the user's notes are separate layers, so a change costs its size."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gaokao_qa.common.files import is_same_file
from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.layers import Stack, hiding, is_stale, open_layers
from gaokao_qa.index.page import Page, Source
from gaokao_qa.index.reader import Layer
from gaokao_qa.index.writer import IndexWriter
from index_build.inputs import Input, bundled, from_bank, from_file, from_layer, from_pages, live_bytes
from index_build.layering import Piece, has_articles, read_pieces, write_layer, write_layers
from index_build.naming import settle
from index_build.repair import repair
from index_build.selection import subjects_named
from index_build.sources import find_sources
from index_build.sources.notes import storable

_CHEAP_TO_REWRITE = 400_000  # bytes of stored pages: a fraction of a second
_MOST_NOTE_LAYERS = 6


@dataclass
class BuildReport:
    """What a build did to each source, by name, and what the user should know of.

    `merged` are wikis that gained pages. `warnings` are about pages with broken markup, and `unread` are the files in
    source folders that are no source. `dropped_templates` counts the unknown templates of which no text was kept.
    """

    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unread: list[InputError] = field(default_factory=list)
    dropped_templates: Counter[str] = field(default_factory=Counter)
    manifest: dict[str, Any] = field(default_factory=dict)


def build(
    sources: Iterable[str | Path],
    index: str | Path,
    *,
    starter: bool | None = None,
    banks: Sequence[str | Path] = (),
    pages: Sequence[Page] = (),
    without: Collection[str] = (),
    subjects: Collection[str] = (),
    replace: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> BuildReport:
    """Add dumps, notes, other indexes, solved `banks` and ready `pages` to an index, or make a new one of them.

    The index keeps what it held, except the sources named in `without` and those that are given anew; with `replace`
    it keeps nothing. Given only itself, it is rebuilt from its stored pages. `starter` says whether the embedded
    articles join it, and is remembered. With `subjects`, only their part of a given wiki is kept.
    A failure leaves the old index as it was.
    """
    given, folder = list(sources), Path(index).expanduser()
    subjects = subjects_named(subjects)
    paths, unread = find_sources(given)
    if given and not paths:
        raise unread[0] if unread else InputError(f"{', '.join(map(str, given))}: no files to build from")
    others = [path for path in paths if not is_same_file(path, folder)]
    is_own_source = len(others) < len(paths)
    is_kept = is_own_source or not replace
    ready = [*([from_pages(pages)] if pages else []), *(from_bank(Path(bank)) for bank in banks)]
    stacks = {path: open_layers(path) for path in others if path.is_dir()}
    files = [path for path in others if path not in stacks]
    size = sum(path.stat().st_size for path in files)
    report = BuildReport(unread=unread)
    try:
        report.notices = _mend(folder, workers) if is_kept else []
        with IndexWriter.open(folder) as writer:
            earlier = _earlier(folder, is_discarded=not is_kept)
            kept = earlier if is_kept else None
            if starter is None:
                starter = _wants_starter([kept] if kept else stacks.values())
            held = _without(kept.layers, without) if kept else []
            with tqdm(total=size, desc="Reading", unit="B", unit_scale=True, disable=not (progress and size)) as bar:
                inputs = [*_from_indexes(stacks, without), *(from_file(path, bar.update) for path in files), *ready]
                held = _give_way(held, inputs, report)
                new = read_pieces(writer, list(bundled(inputs)), "new", workers, subjects)
            held, report.merged = _give_way_to_wikis(held, new)
            if inputs and not report.merged and not has_articles(new):
                which = f"{' or '.join(subjects)} articles" if subjects else "articles"
                raise InputError(f"{', '.join(map(str, given)) or folder}: no {which} to index")
            is_rebuild = is_own_source and not inputs
            rewritten = held if is_rebuild else _worth_rewriting(held, new)
            stored = [from_layer(it, _wiki_origins(it)) for it in rewritten]
            old = read_pieces(writer, stored, "old", workers, subjects if is_rebuild else ())
            layers = [layer.facts for layer in held if layer not in rewritten]
            layers += write_layers(writer, old, new, progress)
            if not layers and not starter:
                raise InputError(f"{folder}: that would leave no articles; to be rid of the index, delete its folder")
            _tell_of_changes(report, earlier.layers if earlier else [], held, new)
            report.manifest = writer.commit(layers, starter)
            return report
    except (OSError, BrokenProcessPool) as error:
        raise InputError(f"{folder}: the build stopped ({error}). Any earlier index is intact; run it again") from None


def build_layer(pages: Input, folder: Path) -> None:
    """Make an index of exactly one layer, which the embedded articles do not join."""
    with IndexWriter.open(folder) as writer:
        writer.commit([write_layer(writer, read_pieces(writer, [pages], "new", None), False)], starter=False)


def _wants_starter(remembered: Collection[Stack]) -> bool:
    return not remembered or any(stack.starter for stack in remembered)


def _from_indexes(stacks: dict[Path, Stack], without: Collection[str]) -> Iterator[Input]:
    for path, stack in stacks.items():
        for layer in _without(stack.layers, without):
            yield from_layer(layer, [storable(path.resolve())])


def _tell_of_changes(report: BuildReport, earlier: list[Layer], held: list[Layer], new: list[Piece]) -> None:
    before = _names(earlier)
    names = list(dict.fromkeys(source.name for piece in new for source in piece.sources))
    report.added = [name for name in names if name not in before]
    report.replaced = [name for name in names if name in before and name not in report.merged]
    kept = {*names, *_names(held)}
    report.removed = [name for name in before if name not in kept]
    for piece in new:
        report.warnings += piece.chunk.json("warnings")
        report.dropped_templates.update(piece.chunk.json("dropped"))


def _mend(folder: Path, workers: int | None) -> list[str]:
    """Repair a damaged index if that loses nothing, and say so."""
    try:
        if layout.is_index(folder):
            open_layers(folder)
    except layout.Damaged:
        repair(folder, accept_loss=False, workers=workers)
        return [f"{folder} was damaged, and has been repaired from its stored pages"]
    return []


def _earlier(folder: Path, is_discarded: bool) -> Stack | None:
    """The index that the folder holds, unless it is damaged and to be discarded."""
    try:
        return open_layers(folder) if layout.is_index(folder) else None
    except InputError:
        if is_discarded:
            return None
        raise


def _names(layers: Iterable[Layer]) -> dict[str, Source]:
    return {source.name: source for layer in layers for source in layer.sources}


def _without(layers: Iterable[Layer], names: Collection[str]) -> list[Layer]:
    return [layer for layer in (hiding(it, names) for it in layers) if layer.size]


def _wiki_origins(layer: Layer) -> list[str]:
    """The files that a layer's wiki pages came from. Format 1 did not record them."""
    wikis = [source.name for source in layer.sources if source.kind == "wiki"]
    return [origin for name in wikis for origin in layer.facts.get("origins", {}).get(name, ["<unknown>"])]


def _give_way(held: list[Layer], inputs: list[Input], report: BuildReport) -> list[Layer]:
    """Name the incoming notes and banks, and hide those that they replace."""
    claims = [claim for layer in held for claim in from_layer(layer, []).claims]
    incoming = [claim for it in inputs for claim in it.claims]
    report.notices += settle(claims, incoming, reserved=_names(held))
    return _without(held, {claim.written for claim in claims if not claim.name})


def _give_way_to_wikis(held: list[Layer], new: list[Piece]) -> tuple[list[Layer], list[str]]:
    """Hide a wiki whose every file is given again. Also name those that stay, to be merged with their new pages."""
    wikis = {source.name for piece in new if piece.is_wiki for source in piece.sources}
    origins = {origin for piece in new if piece.is_wiki for origin in piece.input.origins}
    held = [it for layer in held for it in _without([layer], wikis if origins >= {*_wiki_origins(layer)} else ())]
    return held, [name for name in _names(held) if name in wikis]


def _worth_rewriting(held: list[Layer], new: list[Piece]) -> list[Layer]:
    """The layers to build again with the new pages: those that must be, and small ones, which keeps layers few."""
    names = {source.name for piece in new for source in piece.sources}
    chosen = [it for it in held if is_stale(it.facts) or names & _names([it]).keys()]
    notes = sorted((it for it in held if it not in chosen and not _wiki_origins(it)), key=live_bytes)
    chosen += [it for it in notes if 2 * it.size < it.stored]  # mostly hidden, so its disk space is worth having back
    notes = [it for it in notes if it not in chosen]
    if any(not piece.is_wiki for piece in new) or any(layer.hidden for layer in notes):
        allowance = _CHEAP_TO_REWRITE
        while notes and (live_bytes(notes[0]) <= allowance or len(notes) >= _MOST_NOTE_LAYERS):
            allowance -= live_bytes(notes[0])
            chosen.append(notes.pop(0))
    return [layer for layer in held if layer in chosen]
