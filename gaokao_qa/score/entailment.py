"""The paper's two entailment scores."""

from collections.abc import Sequence

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.vectors import Vector, centroid, cosine


def score_o(index: Corpus, stem: Vector, stem_pages: Sequence[int], options: Sequence[Vector]) -> Floats:
    """ScoreO: the cosine of each option with the stem's pages."""
    meaning = _meaning(index, stem, stem_pages)
    return np.array([cosine(option, meaning) for option in options])


def score_s(index: Corpus, stem: Vector, option_pages: Sequence[Sequence[int]], options: Sequence[Vector]) -> Floats:
    """ScoreS: the cosine of the stem with each option's pages."""
    return np.array([cosine(stem, _meaning(index, *option)) for option in zip(options, option_pages, strict=True)])


def _meaning(index: Corpus, text: Vector, pages: Sequence[int]) -> Vector:
    """The centroid of a text's pages, or with none, its own vector."""
    rows = [index.vectors["words"].row(page) for page in pages] or [text]
    return centroid(rows) if len(rows) > 1 else rows[0]
