"""Titles and words are stored as sorted 64-bit hashes, so tables open by memory map."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Keys = NDArray[np.uint64]
Ids = NDArray[np.int64]
Counted = tuple[NDArray[Any], NDArray[Any]]  # sorted keys, and a count for each

# A subject's bit in the byte that holds a page's domains. Stored indexes depend on these, so none may move.
SUBJECT_BITS = {
    "history": 0,
    "geography": 1,
    "politics": 2,
    "biology": 3,
    "chemistry": 4,
    "physics": 5,
    "math": 6,
    "chinese": 7,
}
_SMALL_TABLE = 100_000  # keys


def keys_of(strings: Iterable[str]) -> Keys:
    """The key of each string."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64)


def find(table: NDArray[Any], keys: NDArray[Any]) -> Ids:
    """The first place of each key in a sorted table, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    places = table.searchsorted(keys)
    return np.where(table.take(places, mode="clip") == keys, places, -1)


def counts_of(table: Counted, keys: NDArray[Any]) -> NDArray[np.int64]:
    """The count of each key, 0 for one that the table lacks."""
    places = find(table[0], keys)
    found = np.zeros(len(keys), np.int64)
    found[places >= 0] = table[1][places[places >= 0]]
    return found


def added(tables: Sequence[Counted]) -> Counted:
    """One table of the total counts."""
    keys, counts = map(np.concatenate, zip(*tables, strict=True))
    order = keys.argsort(kind="stable")  # which merges the sorted runs
    keys, counts = keys[order], counts[order]
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    return keys[is_first], np.add.reduceat(counts, is_first.nonzero()[0], dtype=np.int64)


class Tally:
    """The sum of several tables of counts. The small are added up once; the large are only ever looked into."""

    def __init__(self, tables: Sequence[Counted]) -> None:
        self._tables = [table for table in tables if len(table[0]) > _SMALL_TABLE]
        if small := [table for table in tables if len(table[0]) <= _SMALL_TABLE]:
            self._tables.append(added(small))

    def of(self, keys: Keys) -> NDArray[np.int64]:
        """The total count of each key."""
        return sum((counts_of(table, keys) for table in self._tables), np.zeros(len(keys), np.int64))


@lru_cache(2**16)
def tidy_title(title: str) -> str:
    """A title as MediaWiki spells it: no section, single spaces, a capital first letter."""
    title = " ".join(title.partition("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]
