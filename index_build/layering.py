"""The two steps from inputs to a layer: read them into chunks, and merge those."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from itertools import chain, compress
from typing import Any, NamedTuple

from gaokao_qa import __version__
from gaokao_qa.common.processes import cores, ordered_map
from gaokao_qa.index.layers import ranges_of
from gaokao_qa.index.page import Source
from gaokao_qa.index.writer import IndexWriter
from index_build.chunks import Chunk, make_chunk
from index_build.inputs import Input
from index_build.merge import merge
from index_build.selection import within_subjects
from index_build.titles import Titles

_WORTH_WORKERS = 2 * 2**20  # bytes of sources


class Piece(NamedTuple):
    """A chunk, the input that it came from, and the sources of its pages."""

    chunk: Chunk
    input: Input
    sources: list[Source]

    @property
    def is_wiki(self) -> bool:
        """Whether its pages are a wiki's."""
        return any(source.kind == "wiki" for source in self.sources)


def read_pieces(
    writer: IndexWriter, inputs: list[Input], label: str, workers: int | None, subjects: Collection[str] = ()
) -> list[Piece]:
    """Render and segment the inputs' batches, in parallel if there is enough of them.

    With `subjects`, only their part of any wiki is kept.
    """
    owners: list[Input] = []

    def jobs() -> Iterable[Any]:
        for place, source in enumerate(inputs):
            for job in source.jobs(writer.scratch, f"{label}{place}"):
                owners.append(source)
                yield job

    workers = workers or (cores() if sum(it.size for it in inputs) > _WORTH_WORKERS else 1)
    chunks = list(ordered_map(make_chunk, within_subjects(jobs(), subjects, workers) if subjects else jobs(), workers))
    return [
        Piece(chunk, owner, [Source(**source) for source in chunk.json("sources")])
        for chunk, owner in zip(chunks, owners, strict=True)
    ]


def has_articles(pieces: list[Piece]) -> bool:
    """Whether there is more in them than redirects and categories."""
    return any(len(piece.chunk.arrays("record-sizes")[0]) for piece in pieces)


def write_layers(writer: IndexWriter, old: list[Piece], new: list[Piece], progress: bool) -> list[dict[str, Any]]:
    """One layer for the wikis and one for the rest, where they have articles."""
    # Of two copies of a wiki page with no revision to tell them apart, the first is kept.
    groups = ([it for it in new + old if it.is_wiki], [it for it in old + new if not it.is_wiki])
    return [write_layer(writer, group, progress) for group in groups if has_articles(group)]


def write_layer(writer: IndexWriter, pieces: list[Piece], progress: bool) -> dict[str, Any]:
    """Merge chunks into a layer, and return its entry for the manifest."""
    titles = Titles([piece.chunk for piece in pieces])
    merge(writer, titles, progress)
    names = chain.from_iterable(compress(chunk.json("source-names"), kept) for chunk, kept, _ in titles.kept())
    origins: dict[str, list[str]] = {}
    for piece in pieces:
        claimed = {claim.name: [claim.origin] for claim in piece.input.claims if claim.origin}
        for source in piece.sources:
            if found := piece.input.origins if source.kind == "wiki" else claimed.get(source.name):
                origins[source.name] = list(dict.fromkeys([*origins.get(source.name, []), *found]))
    facts = {
        "pages": titles.count,
        "redirects": titles.redirects,
        "sources": [vars(source) for source in dict.fromkeys(source for it in pieces for source in it.sources)],
        "ranges": ranges_of(enumerate(names)),
        "origins": origins,
        "dump_date": max(filter(None, (it.input.dump_date for it in pieces if it.is_wiki)), default=None),
        "built": datetime.now(UTC).isoformat(timespec="seconds"),
        "gaokao_qa": __version__,
    }
    return writer.finish_layer(facts)
