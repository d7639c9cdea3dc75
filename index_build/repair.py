"""`verify`: finds the damage in an index, and rebuilds damaged layers from the pages that they still store."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.frames import is_unbroken, surviving_pages
from gaokao_qa.index.integrity import damaged_files
from gaokao_qa.index.page import STARTER, Page
from gaokao_qa.index.reader import Layer
from gaokao_qa.index.writer import IndexWriter
from index_build.inputs import Input, stored_batches
from index_build.layering import read_pieces, write_layers

_PAGE_FILES = (layout.RECORDS, layout.STUBS)


@dataclass
class Verdict:
    """The `damaged` files of an index, and the sources that may have `lost` stored pages with them.

    `has_checksums` is false if a layer is of format 1, in which some damage cannot be seen.
    """

    damaged: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    has_checksums: bool = True
    repaired: bool = False


@dataclass
class _Examined:
    """A layer's folder, its entry in the manifest (empty if that is lost), and its damaged files."""

    data: Path
    facts: dict[str, Any]
    damaged: list[str]

    def pages(self) -> Iterator[Page]:
        """The surviving pages, less those of removed sources and the embedded articles that format 1 held."""
        unwanted = {STARTER.name, *self.facts.get("hidden_sources", ())}
        stored = chain.from_iterable(surviving_pages(self.data / name) for name in _PAGE_FILES)
        return (page for page in stored if page.source.name not in unwanted)

    def lost(self) -> list[str]:
        """The sources that may have lost pages."""
        if not any(name in self.damaged for name in _PAGE_FILES):
            return []
        names = [source["name"] for source in self.facts.get("sources", [])] or ["unknown sources"]
        return [name for name in names if name not in (STARTER.name, *self.facts.get("hidden_sources", ()))]


def verify(index: str | Path) -> Verdict:
    """Read every byte of an index, and say what is wrong with it."""
    return _examine(Path(index).expanduser())[0]


def repair(index: str | Path, *, accept_loss: bool = True, workers: int | None = None) -> Verdict:
    """Rebuild each layer that is damaged or has no checksums. The verdict is on the index as it was."""
    folder = Path(index).expanduser()
    if not layout.is_index(folder):
        layout.read_manifest(folder)  # says why
    with IndexWriter.open(folder) as writer:
        verdict, examined, starter = _examine(folder)
        if verdict.lost and not accept_loss:
            raise layout.Damaged(folder, f"stored pages of {', '.join(verdict.lost)} are lost", is_for_build=True)
        if verdict.damaged or not verdict.has_checksums:
            layers = [facts for layer in examined for facts in _mended(writer, layer, workers)]
            if not layers and not starter:
                raise InputError(f"{folder}: no stored page survives; build it from its sources, with --replace")
            writer.commit(layers, starter)
            verdict.repaired = True
    return verdict


def _examine(folder: Path) -> tuple[Verdict, list[_Examined], bool]:
    """The verdict, the layers, and whether the embedded articles join them."""
    try:
        manifest = layout.read_manifest(folder)
    except layout.Damaged:
        layers = [_Examined(data, {}, _broken_page_files(data)) for data in sorted(folder.glob(layout.LAYER_FOLDERS))]
        pages = (page for layer in layers for page in surviving_pages(layer.data / layout.RECORDS))
        starter = (folder / layout.MANIFEST_COPY).exists() or any(page.source == STARTER for page in pages)
    else:
        layers = [_examined(folder / facts["data"], facts) for facts in manifest.get("layers", [manifest])]
        starter = manifest["starter"] if "starter" in manifest else vars(STARTER) in manifest["sources"]
    damaged = [*layout.damaged_manifests(folder), *(f"{it.data.name}/{name}" for it in layers for name in it.damaged)]
    lost = list(dict.fromkeys(name for layer in layers for name in layer.lost()))
    return Verdict(damaged, lost, all("checksums" in layer.facts for layer in layers)), layers, starter


def _broken_page_files(data: Path) -> list[str]:
    return [name for name in _PAGE_FILES if not is_unbroken(data / name)]


def _examined(data: Path, facts: dict[str, Any]) -> _Examined:
    damaged = damaged_files(data, facts, thorough=True)
    if not damaged:
        try:
            Layer(data, facts)
        except layout.Damaged:
            damaged = ["."]  # one of tantivy's own lists, or a table of format 1
    return _Examined(data, facts, damaged)


def _mended(writer: IndexWriter, layer: _Examined, workers: int | None) -> list[dict[str, Any]]:
    """The manifest's entries for what a layer becomes."""
    if "checksums" in layer.facts and not layer.damaged:
        return [layer.facts]
    size = sum(path.stat().st_size for path in layer.data.glob(layout.RECORDS))
    source = Input(partial(stored_batches, layer.pages()), size=size, dump_date=layer.facts.get("dump_date"))
    known = layer.facts.get("origins", {})
    pieces = read_pieces(writer, [source], layer.data.name, workers)
    rebuilt = write_layers(writer, pieces, [], progress=False)
    for facts in rebuilt:
        facts["origins"] = {it["name"]: known[it["name"]] for it in facts["sources"] if it["name"] in known}
    return rebuilt
