"""The parallel half of a build: a batch of pages becomes a chunk file, with everything that needs no other page."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain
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
from gaokao_qa.text import fold, words
from index_build.sources.batch import Batch, DroppedTemplate

CHUNK_VERSION = 2  # an interrupted build is resumed only from chunks with the same parts
_PASSAGE = re.compile(r"(?s).{1,140}[^。！？\n]{0,200}[。！？]?[”」』）]*(?:.{1,40}\Z)?")


@cache
def stop_words() -> list[str]:
    """The words of the lists in stopwords/, which a wheel carries inside this package."""
    package = Path(__file__).parent
    lists = sorted(package.glob("stopwords/*.txt")) or sorted(package.parent.glob("stopwords/*.txt"))
    lines = (line for path in lists for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    return sorted(set(fold(" ".join(lines)).split()))


class Bags(NamedTuple):
    """How often each of some pages has each term, as entries (row, column of `keys`, count) in row order."""

    keys: Keys
    rows: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    counts: NDArray[np.uint32]

    @classmethod
    def of(cls, counters: list[Counter[str]]) -> "Bags":
        """One row for each counter."""
        terms = dict.fromkeys(chain.from_iterable(counters))
        column_of = dict(zip(terms, range(len(terms)), strict=True))
        columns = np.fromiter(map(column_of.__getitem__, chain.from_iterable(counters)), np.uint32)
        rows = np.arange(len(counters), dtype=np.uint32).repeat([len(counter) for counter in counters])
        counts = np.fromiter(chain.from_iterable(counter.values() for counter in counters), np.uint32)
        return cls(keys_of(terms), rows, columns, counts)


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
        """The articles' words, links or categories."""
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
    pages = [page for page in found if isinstance(page, Page)]
    stubs = [page for page in pages if page.redirect or page.is_category]
    articles = [page for page in pages if not (page.redirect or page.is_category)]
    redirects = [page for page in stubs if page.redirect]
    packer = zstandard.ZstdCompressor(1, write_checksum=True)
    records = [packer.compress(page.encode()) for page in articles]
    titles = _folded(page.title for page in articles)
    names, targets = _folded(page.title for page in redirects), _folded(page.redirect or "" for page in redirects)
    categories = [_folded(page.categories) for page in articles]
    spans, tokens, counters = _segment(articles, titles)
    bags = {
        "words": Bags.of(counters),
        "links": Bags.of([Counter(_folded(page.links)) for page in articles]),
        "categories": Bags.of([Counter(set(names)) for names in categories]),
    }
    texts = {
        "titles": titles + names,
        "tokens": tokens,
        "graph": [_folded([page.title, *page.categories]) for page in stubs if page.is_category]
        + [[name] for name in dict.fromkeys(chain.from_iterable(categories))],
        "sources": list(dict.fromkeys(page.source for page in pages)),
        "source-names": [page.source.name for page in articles],
        "warnings": [warning for warning in found if type(warning) is str],
        "dropped": Counter(str(name) for name in found if isinstance(name, DroppedTemplate)),
    }
    return {
        **{f"{kind}-{field}": part for kind, bag in bags.items() for field, part in bag._asdict().items()},
        **{name: np.frombuffer(packer.compress(orjson.dumps(value)), np.uint8) for name, value in texts.items()},
        "records": np.frombuffer(b"".join(records), np.uint8),
        "record-sizes": np.array([len(record) for record in records], np.int64),
        "stubs": np.frombuffer(packer.compress(b"".join(page.encode() + b"\n" for page in stubs)), np.uint8),
        "passages": np.array(spans, np.uint32).reshape(-1, 3),
        "is-wiki": np.array([page.source.kind == "wiki" for page in articles], bool),
        "is-disambiguation": np.array([page.senses is not None for page in articles], bool),
        "revisions": np.array([page.revision for page in articles], np.int64),
        "article-keys": _title_keys(articles, [_identity(page) for page in articles], titles),
        "redirect-keys": _title_keys(redirects, [page.title for page in redirects], names),
        "target-keys": _title_keys(redirects, [page.redirect or "" for page in redirects], targets),
    }


def _segment(articles: list[Page], titles: list[str]) -> tuple[list[tuple[int, int, int]], list[list[str]], list[Any]]:
    """Passage spans; for each page its title's words and then each passage's; and its word counts."""
    spans, tokens, counters = [], [], []
    for row, (page, title) in enumerate(zip(articles, titles, strict=True)):
        folded = fold(page.text) if page.senses is None else ""  # a list of senses is evidence for nothing
        here = [passage.span() for passage in _PASSAGE.finditer(folded)]
        pieces = [words(title), *(words(folded[start:end]) for start, end in here)]
        counter = Counter(chain.from_iterable(pieces))
        for word in counter.keys() & stop_words():
            del counter[word]
        spans += [(row, start, end) for start, end in here]
        tokens.append([" ".join(piece) for piece in pieces])
        counters.append(counter)
    return spans, tokens, counters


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
