"""Similar questions: same equation template on Math23K, same knowledge point in history, and problem types."""

import re
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from eval.baidu import baidu_questions, distinct
from eval.bank.data import math23k, tal, timed
from eval.data import data_folder
from gaokao_qa.bank import Similarity
from gaokao_qa.bank.problem_types import ProblemTypes, type_by_rule
from gaokao_qa.bank.similar import MATH_WEIGHTS, fuse
from gaokao_qa.index.locate import open_index
from gaokao_qa.solver.quantities import clean
from gaokao_qa.text import segment

_PLAIN: dict[str, dict[str, Any]] = {
    "words": {"analyzer": segment},
    "characters": {"analyzer": "char", "ngram_range": (1, 2)},
    "characters, numbers masked": {
        "analyzer": "char",
        "ngram_range": (1, 3),
        "preprocessor": lambda text: re.sub(r"\d+", "0", text),
    },
}
# Words in TAL-SCQ5K's knowledge routes, which its authors assigned.
_ROUTES = {
    "行程": "行程",
    "工程问题": "工程",
    "和差倍": "和差",
    "经济问题": "价格",
    "鸡兔同笼": "鸡兔同笼",
    "浓度问题": "浓度",
    "年龄问题": "年龄",
    "盈亏问题": "盈亏",
    "间隔问题": "植树",
    "平均数问题": "平均数",
    "几何模块": "几何",
}


def run() -> dict[str, Any]:
    """All three."""
    return {"math23k": _templates(), "history": _history(), "problem_types": _types()}


def _templates() -> dict[str, Any]:
    """The weights were chosen on training problems alone; the queries here are the validation problems."""
    (bank, known), (queries, wanted) = math23k("train"), math23k("valid")
    templates = np.array(known)

    def precision(scores: Any) -> float:
        return float(
            np.mean([templates[np.argpartition(-row, 5)[:5]] == it for row, it in zip(scores, wanted, strict=True)])
        )

    plain = {}
    for name, settings in _PLAIN.items():
        vectorizer = TfidfVectorizer(sublinear_tf=True, **settings)
        matrix = vectorizer.fit_transform([it.text for it in bank])
        plain[name] = precision((vectorizer.transform([it.text for it in queries]) @ matrix.T).toarray())
    similarity, first = timed(lambda: Similarity(bank))
    found, searching = timed(lambda: [similarity.nearest(query) for query in queries])
    fused = np.mean([templates[match.at] == it for own, it in zip(found, wanted, strict=True) for match in own])
    signals = [
        {name: row.astype(np.float32) for name, row in similarity.signals(query)[0].items()} for query in queries
    ]
    without = {name: precision(fuse(it, MATH_WEIGHTS | {name: 1e-9}) for it in signals) for name in MATH_WEIGHTS}
    return {
        "bank": len(bank),
        "queries": len(queries),
        "plain_tfidf_p5": plain,
        "fused_p5": fused,
        "ratio_to_best_plain": fused / max(plain.values()),
        "fused_p5_without": without,
        "time": {key: first[key] + searching[key] for key in first},
    }


def _history() -> dict[str, Any]:
    history = [it for it in baidu_questions(data_folder()) if it.subject == "history" and it.knowledge_points]
    bank = distinct(history)
    results: dict[str, Any] = {"bank": len(bank), "queries": len(queries := bank[::10])}
    for name, index in (("text_p5", None), ("text_and_concepts_p5", open_index("starter"))):
        similarity = Similarity(bank, index)
        pairs = [(query, bank[match.at]) for query in queries for match in similarity.nearest(query)]
        results[name] = np.mean([bool({*one.knowledge_points} & {*other.knowledge_points}) for one, other in pairs])
    return results


def _types() -> dict[str, Any]:
    questions = tal()
    texts = [clean(question.stem) for question in questions]
    truth = [{name for word, name in _ROUTES.items() if word in " ".join(it.knowledge_points)} for it in questions]
    results: dict[str, Any] = {"typed_questions": sum(map(bool, truth))}
    for method, names in (
        ("rules", list(map(type_by_rule, texts))),
        ("rules_then_classifier", ProblemTypes(texts).of(texts)),
    ):
        hits = [name in true for name, true in zip(names, truth, strict=True) if name and true]
        results[method] = {"precision": np.mean(hits), "recall": sum(hits) / results["typed_questions"]}
    return results
