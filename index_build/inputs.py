"""What a build reads, each in the same form: a file, a bank, ready pages, or the pages stored in a layer."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from gaokao_qa import __version__
from gaokao_qa.index import layout
from gaokao_qa.index.layers import source_ranges, text_fingerprint
from gaokao_qa.index.page import Page
from gaokao_qa.index.reader import Layer
from gaokao_qa.text import NORMALISER_VERSION
from index_build.chunks import CHUNK_VERSION
from index_build.naming import Claim, renamed
from index_build.sources import read_batches
from index_build.sources.bank import read_bank
from index_build.sources.batch import Batch
from index_build.sources.notes import storable
from index_build.starter import starter_files, starter_pages

_DATE = re.compile(r"wiki\w*-(20\d\d)-?(\d\d)-?(\d\d)")
_PAGES_A_BATCH = 1000
_STARTER_FILES_A_BATCH = 16
_SHORT_NOTE_BYTES = 2**16
_NOTES_A_BATCH = 40


@dataclass
class Input:
    """Batches of pages. `state` changes whenever they do; without one, an interrupted build reads them anew."""

    batches: Callable[[], Iterable[Batch]]
    claims: list[Claim] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)  # of its wiki pages, if it has any
    state: object = None
    size: int = 0
    dump_date: str | None = None
    is_short_note: bool = False

    @property
    def names(self) -> dict[str, str | None]:
        """What each of its sources is to be called."""
        return {claim.written: claim.name for claim in self.claims}

    def jobs(self, scratch: Path, place: str) -> Iterator[tuple[Path, Batch]]:
        """Each batch with its chunk file, named so that unchanged input finds the chunks of an interrupted build."""
        names = self.names
        identity = [self.state, names, __version__, CHUNK_VERSION, NORMALISER_VERSION, text_fingerprint()]
        stem = xxh3_64_hexdigest(ascii(identity).encode()) if self.state else place
        for number, batch in enumerate(self.batches()):
            chunk = scratch / f"{stem}-{number}.npz"
            if not self.state:
                chunk.unlink(missing_ok=True)
            yield chunk, partial(renamed, batch, names)


def from_file(path: Path, progress: Callable[[int], object]) -> Input:
    """A dump or notes."""
    origin, stat, date = _origin(path), path.stat(), _DATE.search(path.name)
    return Input(
        partial(read_batches, path, progress),
        [Claim(path.name, origin, False, lambda: _in_turn(read_batches(path, int)))],
        origins=[origin],
        state=(origin, stat.st_size, stat.st_mtime_ns),
        size=stat.st_size,
        dump_date="-".join(date.groups()) if date else None,
        is_short_note=path.suffix.lower() in (".md", ".txt", ".docx") and stat.st_size < _SHORT_NOTE_BYTES,
    )


def from_bank(path: Path) -> Input:
    """A file of solved questions."""
    pages = read_bank(path)
    return Input(partial(_in_batches, pages), [Claim(path.name, _origin(path), True, partial(list, pages))])


def from_pages(pages: Sequence[Page]) -> Input:
    """Ready pages. Their source's name stands for where they came from."""
    by_source = dict[tuple[str, bool], list[Page]]()
    for page in pages:
        if page.source.kind != "wiki":
            by_source.setdefault((page.source.name, page.source.kind == "bank"), []).append(page)
    claims = [Claim(name, f"<{name}>", is_bank, partial(list, own)) for (name, is_bank), own in by_source.items()]
    return Input(partial(stored_batches, pages), claims, origins=["<pages>"])


def from_starter() -> Input:
    """The embedded articles, in batches that workers can share."""
    files, step = starter_files(), _STARTER_FILES_A_BATCH
    batches = [partial(starter_pages, files[at : at + step]) for at in range(0, len(files), step)]
    return Input(lambda: batches, size=sum(path.stat().st_size for path in files))


def from_layer(layer: Layer, wiki_origins: Collection[str]) -> Input:
    """What a layer stores and does not hide."""
    origins = layer.facts.get("origins", {})
    claims = []
    for source in layer.sources:
        if source.kind != "wiki":
            origin, pages = origins.get(source.name, [None])[0], partial(_pages_of, layer, source.name)
            claims.append(Claim(source.name, origin, source.kind == "bank", pages, source.name))
    return Input(
        lambda: stored_batches(layer.stored_pages()),
        claims,
        origins=list(wiki_origins),
        state=(layer.data.name, layer.hidden),
        size=live_bytes(layer),
        dump_date=layer.facts["dump_date"],
    )


def bundled(inputs: Iterable[Input]) -> Iterator[Input]:
    """The same inputs, once named, with short notes sharing batches: a chunk costs more than such a note does."""
    for is_short, run in groupby(inputs, lambda it: it.is_short_note):
        if is_short:
            while notes := list(islice(run, _NOTES_A_BATCH)):
                yield _bundle(notes)
        else:
            yield from run


def _bundle(notes: list[Input]) -> Input:
    batches = [partial(renamed, batch, note.names) for note in notes for batch in note.batches()]
    return Input(
        lambda: [partial(_in_turn, batches)],
        [replace(claim, written=claim.name) for note in notes for claim in note.claims if claim.name],
        origins=[origin for note in notes for origin in note.origins],
        size=sum(note.size for note in notes),
    )


def _in_turn(batches: Iterable[Batch]) -> Iterator[Page | str]:
    return chain.from_iterable(batch() for batch in batches)


def live_bytes(layer: Layer) -> int:
    """About how much the pages that a layer does not hide take on disk: the measure of rewriting it."""
    return int(layer.facts["sizes"][layout.RECORDS] * layer.size // layer.stored)


def _origin(path: Path) -> str:
    return storable(path.resolve())


def _pages_of(layer: Layer, name: str) -> Iterator[Page]:
    return (layer.page(number) for first, end in source_ranges(layer).get(name, []) for number in range(first, end))


def stored_batches(pages: Iterable[Page]) -> Iterator[Batch]:
    """No batch mixes a wiki's pages with others, so that they go to different layers."""
    for _, run in groupby(pages, lambda page: page.source.kind == "wiki"):
        yield from _in_batches(run)


def _in_batches(pages: Iterable[Page]) -> Iterator[Batch]:
    pages = iter(pages)
    while some := list(islice(pages, _PAGES_A_BATCH)):
        yield partial(list, some)
