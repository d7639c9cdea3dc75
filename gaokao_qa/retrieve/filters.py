"""The domain, centrality and relevance filters."""

from collections.abc import Collection, Sequence

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.common.subjects import DEFAULT_SUBJECT, SUBJECT_WORDS
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.vectors import Vector, centralities, cosine


def within_domain(index: Corpus, pages: list[int], subject: str | None) -> list[int]:
    """The pages in the subject's categories or their near descendants. A subject without a domain keeps all."""
    subject = subject or DEFAULT_SUBJECT
    return [page for page in pages if subject not in SUBJECT_WORDS or index.in_domain(page, subject)]


def centrality(index: Corpus, pages: Sequence[int], kind: str) -> Floats:
    """The cosine of each page's vector with the centroid of them all."""
    return centralities([index.vectors[kind].row(page) for page in pages]) if pages else np.zeros(0)


def relevance(
    index: Corpus,
    pages: Sequence[int],
    by_stem: Collection[int],
    by_option: Collection[int],
    stem: Vector,
    options: Vector,
) -> Floats:
    """[retrieved by the stem] cos(page, options) + [retrieved by an option] cos(page, stem)."""
    rows = [(page, index.vectors["words"].row(page)) for page in pages]
    return np.array(
        [(page in by_stem and cosine(options, row)) + (page in by_option and cosine(stem, row)) for page, row in rows],
        float,
    )


def combine(parts: Sequence[Floats], size: int) -> Floats:
    """The sum of several scores, each scaled to its maximum."""
    return sum((part / (part.max(initial=0) or 1) for part in parts), np.zeros(size))
