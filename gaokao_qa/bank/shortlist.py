"""Narrows a large bank down to the questions worth comparing with one, without reading any of them.

A question's signature has a bit set for each pair of neighbouring characters in it. Signatures are stored, so a change
to how they are made needs a migration.
"""

from collections.abc import Sequence

import numpy as np

from gaokao_qa.bank.terms import Array
from gaokao_qa.text import codes, fold, squeeze

_BITS = 11
SIGNATURE_BYTES = 2**_BITS // 8
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _bits(text: str) -> Array:
    points = codes(squeeze(fold(text))).astype(np.uint64)
    return np.unique(((points[:-1] << np.uint64(21)) | points[1:]) * _MULTIPLIER >> np.uint64(64 - _BITS))


def signature(text: str) -> bytes:
    """A text's signature."""
    bits = np.zeros(2**_BITS, bool)
    bits[_bits(text)] = True
    return np.packbits(bits, bitorder="little").tobytes()


class Shortlist:
    """The signatures of a bank."""

    def __init__(self, ids: Sequence[int], signatures: Sequence[bytes]) -> None:
        self.ids = np.array(ids, int)
        rows = np.frombuffer(b"".join(signatures), np.uint8).reshape(-1, SIGNATURE_BYTES)
        self._columns = np.ascontiguousarray(rows.T)
        self._sizes = np.bitwise_count(rows.view(np.uint64)).sum(1).astype(np.float32)

    def nearest(self, text: str, count: int) -> list[int]:
        """The ids of the questions that share the most with a text, beyond what their length makes likely."""
        if len(self.ids) <= count:
            return list(self.ids.tolist())
        shared, total = np.zeros(len(self.ids), np.float32), 0.0
        for bit in _bits(text).tolist():
            has_bit = (self._columns[bit // 8] >> bit % 8) & 1
            rarity = float(np.log((len(self.ids) + 1) / (np.count_nonzero(has_bit) + 1)))
            shared += np.float32(rarity) * has_bit
            total += rarity
        by_chance = total * self._sizes / 2**_BITS
        likeness = (shared - by_chance) / np.sqrt(self._sizes + 1)
        return list(self.ids[np.sort(np.argpartition(-likeness, count)[:count])].tolist())
