"""`python -m eval.dense` measures the example retriever, and regenerates the tables of docs/plugins.md.

Install the example first: `pip install examples/dense-retriever`.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from gaokao_dense import Dense
from scipy.stats import sem

from eval import data
from eval.docs import fill
from eval.indexes import WORK, engine_on
from gaokao_qa import Corpus, Engine, Passage, Question, read_questions
from gaokao_qa.evaluation.gold import Gold
from gaokao_qa.evaluation.metrics import accuracy, paired, precision_recall_f
from gaokao_qa.evaluation.run import marks_of
from gaokao_qa.evaluation.tables import with_interval
from gaokao_qa.methods.best import Best
from gaokao_qa.methods.paper import BM25, Texts
from gaokao_qa.questions.logic import analyse
from gaokao_qa.retrieve.gather import is_for_subjects
from gaokao_qa.retrieve.passages import search
from index_build.builder import build

PAGE = "plugins.md"
DENSE = Dense(precision="bfloat16")
TUNING = 300  # GKMC's first questions, on which the fusion is chosen
FUSIONS = [replace(DENSE, weight=weight, damping=damping) for weight in (0.2, 0.3, 0.4, 0.5) for damping in (5, 20, 60)]


@dataclass(frozen=True)
class Added:
    """All that `best` finds by itself, and a retriever's passages too."""

    retriever: Dense

    def retrieve(self, corpus: Corpus, question: Question) -> list[Passage]:
        """Both lists."""
        return [
            *search(corpus, analyse(question), partial(is_for_subjects, corpus, ["history"])),
            *self.retriever.retrieve(corpus, question),
        ]


def _gain(f_scores: list[float], baseline: list[float]) -> dict[str, float]:
    """Mean page F, and its paired gain with the margin of a 95% normal interval."""
    gains = np.subtract(f_scores, baseline)
    figures = {"f": np.mean(f_scores), "gain": gains.mean(), "margin": 1.96 * sem(gains)}
    return {name: round(float(value), 4) for name, value in figures.items()}


def _shown(figures: dict[str, float]) -> list[str]:
    return [f"{figures['f']:.3f}", f"{figures['gain']:+.3f} ± {figures['margin']:.3f}" if figures["margin"] else ""]


def gkmc() -> tuple[Dense, dict[str, Any]]:
    """The fusion that does best on the first questions, and page F at 6 against the human gold."""
    file = data.data_folder() / "questions/gkmc/dataset.json"
    build([file], WORK / "gkmc", starter=False, replace=True, workers=1)
    corpus = Engine.open(WORK / "gkmc").index
    asked = [(Texts(corpus, it), Gold(corpus, it.gold_pages)) for it in read_questions(file)]

    def f_scores(retriever: Dense | None, count: int | None = None) -> list[float]:
        ranked = ((BM25(retriever=retriever).rank(texts), gold) for texts, gold in asked[:count] if gold.pages)
        named = ((gold.name(corpus.page(page).title for page in kept), gold.pages) for kept, gold in ranked)
        return [precision_recall_f(*pair)[2] for pair in named]

    chosen = max(FUSIONS, key=lambda fusion: float(np.mean(f_scores(fusion, TUNING))))
    seen = len(f_scores(None, TUNING))
    runs = {"BM25": f_scores(None), "dense alone": f_scores(replace(DENSE, weight=1)), "fused": f_scores(chosen)}
    figures = {
        name: {"all": _gain(run, runs["BM25"]), "held out": _gain(run[seen:], runs["BM25"][seen:])}
        for name, run in runs.items()
    }
    count = len(runs["BM25"])
    rows = ([name, f"{it['all']['f']:.3f}", *_shown(it["held out"])] for name, it in figures.items())
    fill(PAGE, "gkmc", [["ranking", f"F, all {count}", f"F, last {count - seen}", "gain on those"], *rows])
    return chosen, {"questions": count, "held out": count - seen, "rankings": figures}


def history(fused: Dense) -> dict[str, Any]:
    """Accuracy and page F on the development questions, each against the same method without the retriever."""
    engine, questions = engine_on("starter"), data.development()
    gold = {at: Gold(engine.index, it.gold_pages) for at, it in enumerate(questions) if it.gold_pages}
    groups: list[dict[str, Best | BM25]] = [
        {
            "`best`": Best(),
            "`best`, fused in place of its search": Best(retriever=fused),
            "`best`, 6 dense pages added to its search": Best(retriever=Added(replace(fused, weight=1, pages=6))),
        },
        {"`bm25`": BM25(), "fused, measured as `bm25` is": BM25(retriever=fused)},
    ]
    figures: dict[str, Any] = {}
    for group in groups:
        baseline = None
        for name, method in group.items():
            answers = list(engine.answer_all(questions, method))
            kept = ((it.name(page["title"] for page in answers[at].pages), it.pages) for at, it in gold.items())
            marks, f_scores = marks_of(questions, answers), [precision_recall_f(*pair)[2] for pair in kept]
            baseline = baseline or (marks, f_scores)
            figures[name] = accuracy(marks) | {
                "paired": paired(marks, baseline[0]),
                "pages": _gain(f_scores, baseline[1]),
            }

    def change(it: dict[str, Any]) -> str:
        return f"{it['wins']} won, {it['losses']} lost, p = {it['p']:.2f}" if it["wins"] + it["losses"] else ""

    rows = ([name, with_interval(it), change(it["paired"]), *_shown(it["pages"])] for name, it in figures.items())
    fill(PAGE, "history", [["method", f"accuracy, {len(questions)}", "paired", f"page F, {len(gold)}", "gain"], *rows])
    return figures


def main() -> None:
    """Choose the fusion on geography, and carry it to history unchanged."""
    chosen, geography = gkmc()
    data.save("dense", {"settings": vars(chosen), "gkmc": geography, "history": history(chosen)})


if __name__ == "__main__":
    main()
