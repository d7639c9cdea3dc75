"""Titles and words are stored as sorted 64-bit hashes, so tables open by memory map."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Keys = NDArray[np.uint64]
Ids = NDArray[np.int64]


def keys_of(strings: Iterable[str]) -> Keys:
    """The key of each string."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64)


def find(table: Keys, keys: Keys) -> Ids:
    """The first place of each key in a sorted table, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    places = table.searchsorted(keys)
    return np.where(table.take(places, mode="clip") == keys, places, -1)


@lru_cache(2**16)
def tidy_title(title: str) -> str:
    """A title as MediaWiki spells it: no section, single spaces, a capital first letter."""
    title = " ".join(title.partition("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]
