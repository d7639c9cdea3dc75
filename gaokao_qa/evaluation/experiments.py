"""The paper's experiments: each kind of retrieval, each filter at each k, and each score."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gaokao_qa.engine import Engine
from gaokao_qa.evaluation.gold import Gold
from gaokao_qa.evaluation.metrics import accuracy, precision_recall_f
from gaokao_qa.methods.paper import BM25, Paper, Texts
from gaokao_qa.questions import Question
from gaokao_qa.retrieve.filters import combine

MAX_K = 40
RETRIEVALS = {"concepts": Paper(quotes=False), "quotes": Paper(concepts=False), "combined": Paper()}
FILTERS = {
    "no filter": Paper(domain=False, centrality="off", relevance=False),
    "domain": Paper(centrality="off", relevance=False),
    "centrality (words)": Paper(domain=False, relevance=False),
    "centrality (links)": Paper(domain=False, centrality="links", relevance=False),
    "centrality (categories)": Paper(domain=False, centrality="categories", relevance=False),
    "relevance": Paper(domain=False, centrality="off"),
    "domain + centrality": Paper(relevance=False),
    "domain + relevance": Paper(centrality="off"),
    "centrality + relevance": Paper(domain=False),
    "all three": Paper(),
}


class Trial(NamedTuple):
    """One question's part in each experiment; without gold pages, only in the last."""

    retrieval: dict[str, tuple[float, float, float]]
    f_by_k: dict[str, list[float]]
    marks: dict[str, bool]


def trial(engine: Engine, question: Question) -> Trial:
    """Run every experiment on one question."""
    if not question.is_single_choice:
        return Trial({}, {}, dict.fromkeys(["ScoreO", "ScoreS", "both"], False))
    index, texts, paper = engine.index, Texts(engine.index, question), Paper()
    retrieved, _ = paper.retrieve(texts)
    scores = paper.entail(texts, retrieved, list(paper.rank(texts, retrieved))[: paper.k])
    scores["both"] = combine(list(scores.values()), len(question.options))
    marks = {name: list(question.options)[part.round(9).argmax()] == question.answer for name, part in scores.items()}
    if not question.gold_pages:
        return Trial({}, {}, marks)
    gold = Gold(index, question.gold_pages)
    pools = {
        name: [page for pages in method.retrieve(texts)[0] for page in pages] for name, method in RETRIEVALS.items()
    }
    rankings = {name: list(method.rank(texts, retrieved)) for name, method in FILTERS.items()}
    rankings["BM25"] = BM25(2 * MAX_K).rank(texts)
    titles = {name: gold.name(index.page(page).title for page in pages) for name, pages in (pools | rankings).items()}
    return Trial(
        {name: precision_recall_f(titles[name], gold.pages) for name in pools},
        {name: [precision_recall_f(titles[name][:k], gold.pages)[2] for k in range(1, MAX_K + 1)] for name in rankings},
        marks,
    )


def mean_prf(rows: Sequence[tuple[float, float, float]]) -> dict[str, float]:
    """Precision, recall and F, each averaged over questions."""
    return dict(zip(["precision", "recall", "f"], np.mean(rows, 0).round(4).tolist(), strict=True))


def summarise(trials: Sequence[Trial]) -> dict[str, Any]:
    """Averages over the questions."""
    found: dict[str, Any] = {"scores": {name: accuracy([it.marks[name] for it in trials]) for name in trials[0].marks}}
    if judged := [it for it in trials if it.retrieval]:
        found["retrieval"] = {name: mean_prf([it.retrieval[name] for it in judged]) for name in RETRIEVALS}
        curves = {name: np.mean([it.f_by_k[name] for it in judged], 0) for name in judged[0].f_by_k}
        found["f_by_k"] = {name: curve.round(4).tolist() for name, curve in curves.items()}
    return found
