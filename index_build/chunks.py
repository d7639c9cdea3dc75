"""The parallel half of a build: a batch of pages becomes a chunk file, with everything that needs no other page."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import zstandard
from numpy.typing import NDArray

from gaokao_qa.common.ast_lock import read_arrays
from gaokao_qa.common.files import written_whole
from gaokao_qa.index.keys import Keys, keys_of
from gaokao_qa.index.page import Page
from gaokao_qa.index.pairs import count_pairs
from gaokao_qa.text import fold, words
from index_build.sources.batch import Batch, DroppedTemplate

CHUNK_VERSION = 4  # an interrupted build is resumed only from chunks with the same parts
_LONG_PAGE = 4000  # characters; the words of a shorter page are counted when it is read, in about a millisecond
_FASTEST = -1  # of zstd's levels that still shrink text much
_PASSAGE = re.compile(r"(?s).{1,140}[^。！？\n]{0,200}[。！？]?[”」』）]*(?:.{1,40}\Z)?")


@cache
def stop_words() -> list[str]:
    """The words of the lists in stopwords/, which a wheel carries inside this package."""
    package = Path(__file__).parent
    lists = sorted(package.glob("stopwords/*.txt")) or sorted(package.parent.glob("stopwords/*.txt"))
    lines = (line for path in lists for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    return sorted(set(fold(" ".join(lines)).split()))


class Bags(NamedTuple):
    """How often each of some pages has each term, as ascending entries (row, column of the sorted `keys`, count)."""

    keys: Keys
    rows: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    counts: NDArray[np.uint32]

    @classmethod
    def of(cls, pages: list[Keys], without: Iterable[str] = ()) -> "Bags":
        """One row for each page's run of keys, less those of some terms."""
        rows = np.arange(len(pages)).repeat([len(page) for page in pages])
        keys, columns = np.unique(np.concatenate([keys_of(()), *pages]), return_inverse=True)
        is_wanted = ~np.isin(keys, keys_of(without))
        entries, counts = np.unique((rows * len(keys) + columns)[is_wanted[columns]], return_counts=True)
        rows, columns = np.divmod(entries, len(keys) or 1)
        places = is_wanted.cumsum() - 1
        return cls(keys[is_wanted], rows.astype(np.uint32), places[columns].astype(np.uint32), counts.astype(np.uint32))

    def parts(self, kind: str) -> dict[str, NDArray[Any]]:
        """Its arrays, by their names in a chunk."""
        return {f"{kind}-{field}": part for field, part in self._asdict().items()}


class Chunk(NamedTuple):
    """A chunk file. Its parts are arrays, read one at a time."""

    path: Path

    def arrays(self, *names: str) -> list[NDArray[Any]]:
        """The named parts."""
        return list(read_arrays(self.path, *names).values())

    def json(self, name: str) -> Any:
        """A part that holds JSON."""
        return orjson.loads(zstandard.decompress(self.arrays(name)[0].tobytes()))

    def bags(self, kind: str) -> Bags:
        """The articles' links or categories, or the long ones' words."""
        return Bags(*self.arrays(*(f"{kind}-{field}" for field in Bags._fields)))


def make_chunk(job: tuple[Path, Batch]) -> Chunk:
    """Write a batch's chunk file, unless an earlier build did."""
    path, batch = job
    if not path.exists():
        parts = _parts(list(batch()))
        with written_whole(path) as file:
            np.savez(file, **parts)
    return Chunk(path)


def _parts(found: list[Page | str]) -> dict[str, Any]:
    """Arrays as they are, and anything else as compressed JSON."""
    pages = [page for page in found if isinstance(page, Page)]
    stubs = [page for page in pages if page.redirect or page.is_category]
    articles = [page for page in pages if not (page.redirect or page.is_category)]
    titles = _folded(page.title for page in articles)
    parts = {
        **_stored_parts(articles, stubs),
        **_text_parts(articles, titles),
        **_title_parts(articles, titles, [page for page in stubs if page.redirect]),
        **Bags.of([keys_of(_folded(page.links)) for page in articles]).parts("links"),
        **Bags.of([keys_of(set(_folded(page.categories))) for page in articles]).parts("categories"),
        "graph": category_lists(pages),
        "sources": list(dict.fromkeys(page.source for page in pages)),
        "warnings": [warning for warning in found if type(warning) is str],
        "dropped": Counter(str(name) for name in found if isinstance(name, DroppedTemplate)),
    }
    return {name: part if isinstance(part, np.ndarray) else _packed(part) for name, part in parts.items()}


def _stored_parts(articles: list[Page], stubs: list[Page]) -> dict[str, Any]:
    packer = zstandard.ZstdCompressor(3, write_checksum=True)
    records = [packer.compress(page.encode()) for page in articles]
    return {
        "records": np.frombuffer(b"".join(records), np.uint8),
        "record-sizes": np.array([len(record) for record in records], np.int64),
        "stubs": np.frombuffer(packer.compress(b"".join(page.encode() + b"\n" for page in stubs)), np.uint8),
        "source-names": [page.source.name for page in articles],
        "is-wiki": np.array([page.source.kind == "wiki" for page in articles], bool),
        "is-disambiguation": np.array([page.senses is not None for page in articles], bool),
        "revisions": np.array([page.revision for page in articles], np.int64),
    }


def _text_parts(articles: list[Page], titles: list[str]) -> dict[str, Any]:
    bodies = [fold(page.text) if page.senses is None else "" for page in articles]  # senses are evidence for nothing
    spans, tokens = _segment(titles, bodies)
    counted = [" ".join(it) if len(body) > _LONG_PAGE else "" for it, body in zip(tokens, bodies, strict=True)]
    pairs, pair_pages = count_pairs([title + body for title, body in zip(titles, bodies, strict=True) if body])
    return {
        "passages": np.array(spans, np.uint32).reshape(-1, 3),
        "tokens": tokens,
        "bare-titles": ["" if passages else title for title, *passages in tokens],
        "pairs": pairs,
        "pair-pages": pair_pages,
        **Bags.of([keys_of(spaced.split()) for spaced in counted], without=stop_words()).parts("words"),
    }


def _title_parts(articles: list[Page], titles: list[str], redirects: list[Page]) -> dict[str, Any]:
    names, targets = [page.title for page in redirects], [page.redirect or "" for page in redirects]
    folded_names = _folded(names)
    return {
        "titles": titles + folded_names,
        "article-keys": _title_keys(articles, [_identity(page) for page in articles], titles),
        "redirect-keys": _title_keys(redirects, names, folded_names),
        "target-keys": _title_keys(redirects, targets, _folded(targets)),
    }


def category_lists(pages: list[Page]) -> list[list[str]]:
    """Each category page's folded name with its parents', then alone each category that an article is in."""
    used = dict.fromkeys(name for page in pages if not (page.redirect or page.is_category) for name in page.categories)
    parented = [_folded([page.title, *page.categories]) for page in pages if page.is_category]
    return parented + [[name] for name in _folded(used)]


def _segment(titles: list[str], bodies: list[str]) -> tuple[list[tuple[int, int, int]], list[list[str]]]:
    """Passage spans; and for each page its title's words and then each passage's, with spaces between them."""
    spans, tokens = [], []
    for row, (title, body) in enumerate(zip(titles, bodies, strict=True)):
        here = [passage.span() for passage in _PASSAGE.finditer(body)]
        spans += [(row, start, end) for start, end in here]
        tokens.append([" ".join(words(piece)) for piece in [title, *(body[start:end] for start, end in here)]])
    return spans, tokens


def _packed(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(zstandard.compress(orjson.dumps(value), _FASTEST), np.uint8)


def _folded(titles: Iterable[str]) -> list[str]:
    listed = [title.replace("\n", " ") for title in titles]
    return fold("\n".join(listed)).split("\n") if listed else []


def _identity(page: Page) -> str:
    """A wiki has one page a title; a textbook may use a heading many times."""
    return page.title if page.source.kind in ("wiki", "starter") else f"{page.title}\n{page.text}"


def _title_keys(pages: list[Page], exact: list[str], folded: list[str]) -> Keys:
    """For each page: the exact title within its source, the folded title within its source, the folded title.

    Each subject of the embedded articles counts as a source, so two may use one title.
    """
    scope = keys_of(page.source.kind + page.source.name + page.lesson[:1] for page in pages)
    loose = keys_of(folded)
    return np.column_stack([keys_of(exact) ^ scope, loose ^ scope, loose])
