"""Numbers the pages, drops repeated ones, and resolves redirects."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.index.keys import Ids, Keys, find
from index_build.chunks import Chunk

_EXACT, _LOOSE, _FOLDED = range(3)
_DOUBLINGS = 5  # a chain of up to 32 redirects is followed


def _look_up(keys: Keys, wanted: Keys) -> Ids:
    """The first place of each wanted key among unsorted keys, or -1."""
    order = keys.argsort(kind="stable")
    places = find(keys[order], wanted)
    return np.where(places >= 0, order[places], -1)


class Titles:
    """`keys` (sorted) and `pages` pair each folded title with every page that it leads to."""

    def __init__(self, chunks: list[Chunk]) -> None:
        parts = [chunk.arrays("article-keys", "redirect-keys", "target-keys", "revisions") for chunk in chunks]
        articles, redirects, targets, revisions = map(np.concatenate, zip(*parts, strict=True))
        self._chunks = chunks
        self._ends = np.cumsum([len(part[0]) for part in parts])
        self._redirect_ends = np.cumsum([len(part[1]) for part in parts])
        newest_first = np.argsort(-revisions, kind="stable")
        self._kept = np.zeros(len(articles), bool)
        self._kept[newest_first[np.unique(articles[newest_first, _EXACT], return_index=True)[1]]] = True
        self.count = int(self._kept.sum())
        self.own_keys: Keys = articles[self._kept, _FOLDED]
        names = np.concatenate([articles[self._kept], redirects])
        leads_to = self._follow(names, targets)
        self._resolved = leads_to[self.count :] >= 0
        self.redirects = int(self._resolved.sum())
        keys, pages = names[leads_to >= 0, _FOLDED], leads_to[leads_to >= 0]
        order = np.lexsort((pages, keys))
        keys, pages = keys[order], pages[order]
        fresh = np.ones(len(keys), bool)
        fresh[1:] = (keys[1:] != keys[:-1]) | (pages[1:] != pages[:-1])
        self.keys: Keys = keys[fresh]
        self.pages = pages[fresh].astype(np.uint32)

    def _follow(self, names: Keys, targets: Keys) -> Ids:
        """The page that each name leads to within its own source; -1 for a loop or a missing target."""
        if not len(names):
            return np.empty(0, np.int64)
        step = _look_up(names[:, _EXACT], targets[:, _EXACT])
        step[step < 0] = _look_up(names[:, _LOOSE], targets[step < 0, _LOOSE])
        leads_to = np.concatenate([np.arange(self.count), step, [-1]])  # -1 leads to itself
        for _ in range(_DOUBLINGS):
            leads_to = leads_to[leads_to]
        return np.where(leads_to < self.count, leads_to, -1)[:-1]

    def kept(self) -> Iterator[tuple[Chunk, NDArray[np.bool_], Ids]]:
        """Each chunk, which of its articles are kept, and the page numbers that those have."""
        numbers = np.cumsum(self._kept) - 1
        return zip(self._chunks, np.split(self._kept, self._ends), np.split(numbers, self._ends), strict=False)

    def canonical(self, keys: Keys) -> Keys:
        """Each folded title's key, or its target's if it is a redirect."""
        places = find(self.keys, keys)
        return np.where(places >= 0, self.own_keys[self.pages[places]], keys)

    def strings(self) -> list[str]:
        """The distinct folded titles that lead to a page."""
        found: dict[str, None] = {}
        for (chunk, kept, _), resolved in zip(self.kept(), np.split(self._resolved, self._redirect_ends), strict=False):
            usable = np.concatenate([kept, resolved]).tolist()
            found |= {title: None for title, use in zip(chunk.json("titles"), usable, strict=True) if use}
        return list(found)
