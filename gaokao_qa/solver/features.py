"""Named features of a problem's tokens, and the hashed vocabulary that numbers them."""

import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.common.ast_lock import read_arrays
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.quantities import Quantity
from gaokao_qa.solver.units import MEASURES, dimension

WEIGHTS = Path(__file__).parent / "weights"
Array = NDArray[Any]


def load_weights(path: Path) -> dict[str, Array]:
    """The arrays of an .npz file, with half floats widened."""
    stored = read_arrays(path)
    return {name: array.astype(np.float32) if array.dtype == np.float16 else array for name, array in stored.items()}


def log_softmax(scores: Array) -> Array:
    """Log-probabilities along the last axis. SciPy's spends longer checking a small array than computing."""
    shifted = scores - scores.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))


class Vocabulary:
    """Numbers features from 1 by their CRC-32, so that a model holds no text; 0 is an unknown feature."""

    def __init__(self, hashes: Array) -> None:
        self.hashes = hashes
        self._ids = {value: index for index, value in enumerate(hashes.tolist(), 1)}

    @classmethod
    def count(cls, documents: Iterable[Iterable[str]], minimum: int) -> "Vocabulary":
        """Keeps the features found in at least `minimum` documents."""
        counts = Counter(feature for document in documents for feature in set(document))
        return cls(np.unique([_hash(name) for name, count in counts.items() if count >= minimum]).astype(np.uint32))

    def __len__(self) -> int:
        return len(self.hashes) + 1

    def ids(self, features: Iterable[str]) -> list[int]:
        """The number of each feature."""
        return [self._ids.get(_hash(feature), 0) for feature in features]


def _hash(feature: str) -> int:
    return zlib.crc32(feature.encode(errors="replace"))


def quantity_features(quantity: Quantity, problem: Problem) -> list[str]:
    """What a quantity is like, next to the others in its problem."""
    value = quantity.value
    others = [other for other in problem.quantities if other is not quantity]
    peers = [other.value for other in others if other.unit == quantity.unit]
    whole = [other.value for other in others if other.kind == "integer" and other.value > 1]
    multiple = any(value % other == 0 for other in whole)
    factor = value > 1 and any(other % value == 0 for other in whole)
    size = str(value) if value in (1, 2, 100) else "part" if value < 1 else "year" if 1950 < value < 2030 else "other"
    return [
        f"kind:{quantity.kind}",
        f"size:{size}",
        f"rank:{min(sum(other.value > value for other in others), 3)}:{any(other.value < value for other in others)}",
        f"peers:{any(peer > value for peer in peers)}:{any(peer < value for peer in peers)}:{value in peers}",
        f"divides:{multiple}:{factor}",
        f"asked:{bool(quantity.unit)}:{quantity.unit == problem.asked_unit}",
    ]


def token_features(problem: Problem) -> list[list[str]]:
    """Up to seven features a token: a word with its characters, or a quantity's traits, and where it recurs."""
    counts, asked = Counter(problem.words), Counter(problem.question)
    rows = []
    for token, word, clause in zip(problem.tokens, problem.words, problem.clauses, strict=True):
        place = f"place:{clause == problem.clauses[-1]}:{word in asked}:{counts[word] > 1}"
        if isinstance(token, Quantity):
            rows.append([*quantity_features(token, problem), place])
        else:
            rows.append([f"word:{word}", *(f"char:{char}" for char in word[:4]), place])
    return rows


def ngrams(words: list[str]) -> list[str]:
    """The words, and each pair of neighbours."""
    return [*words, *map(" ".join, pairwise(words))]


def wording_features(problem: Problem) -> list[str]:
    """The n-grams of the whole text, and apart from them those of the question."""
    return [*ngrams(problem.words), *(f"asks:{gram}" for gram in ngrams(problem.question))]


def slot_features(problem: Problem, slot: int) -> list[str]:
    """A quantity's traits, its neighbours, and its clause."""
    position, words = problem.positions[slot], problem.words
    clause = problem.clause_words(position)
    near = (offset for offset in (-3, -2, -1, 1, 2, 3) if 0 <= position + offset < len(words))
    return [
        *quantity_features(problem.quantities[slot], problem),
        *(f"at{offset}:{words[position + offset]}" for offset in near),
        *(f"clause:{word}" for word in clause),
        f"echo:{_overlap(clause, problem.question)}:{clause[0] in problem.question}",
    ]


def pair_features(problem: Problem, first: int, second: int) -> list[str]:
    """How two quantities compare in kind, unit, size and wording."""
    one, other = problem.quantities[first], problem.quantities[second]
    clauses = [problem.clause_words(problem.positions[slot]) for slot in (first, second)]
    small, large = sorted((one.value, other.value))
    kinds = f"{one.kind}:{other.kind}"
    left, right, asked = (MEASURES.get(unit, [unit])[0] for unit in (one.unit, other.unit, problem.asked_unit))
    return [
        f"units:{kinds}:{left == right}:{left == asked}:{right == asked}",
        f"dimensions:{kinds}:{dimension(one.unit) == dimension(other.unit)}:{dimension(problem.asked_unit)}",
        f"sizes:{kinds}:{one.value > other.value}:{large > 4 * small}:{small > 0 and large % small == 0}",
        f"shared:{_overlap(*clauses)}:{clauses[0] == clauses[1]}:{min(second - first, 3)}",
        *(f"opens:{kinds}:{word}:{clauses[1][0] in clauses[0]}" for word in clauses[1] if word in "比是多少占"),
    ]


def _overlap(one: list[str], other: list[str]) -> int:
    return min(len(set(one) & set(other)), 3)
