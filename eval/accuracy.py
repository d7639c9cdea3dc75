"""`python -m eval.accuracy [--encoder]` regenerates docs/results.md, but for its ablation."""

import sys
from collections.abc import Sequence
from typing import Any

from eval import data
from eval.docs import DOCS, fill
from eval.indexes import WORK, engine_on
from gaokao_qa.engine import Engine
from gaokao_qa.evaluation import evaluate
from gaokao_qa.evaluation.plots import plots
from gaokao_qa.evaluation.tables import Table, signed_interval, tables, with_interval
from gaokao_qa.plugins import Reader
from gaokao_qa.questions import Question, read_questions
from index_build.builder import build

PAGE = "results.md"
METHODS = ["best", "best:evidence=off", "best:wording=off", "paper", "bm25"]
CORPORA = ["starter", "wiki", "starter+wiki", "starter+wiki+large", "starter+bank"]
OTHER_SETS = {
    "GAOKAO-Bench geography": "gaokao-bench/2010-2022_Geography_MCQs.json",
    "GAOKAO-Bench politics": "gaokao-bench/2010-2022_Political_Science_MCQs.json",
    "GAOKAO-Bench biology": "gaokao-bench/2010-2022_Biology_MCQs.json",
    "AGIEval geography": "agieval/gaokao-geography.jsonl",
    "CMMLU world history": "cmmlu/world_history.csv",
}


def _figures(corpus: str, questions: list[Question], methods: list[str], readers: Sequence[Reader] = ()) -> Any:
    return evaluate(engine_on(corpus), questions, methods, readers=readers, workers=None, progress=True).figures


def _table(figures: dict[str, Any], caption: str) -> Table:
    return next(rows for title, rows in tables(figures).items() if title.startswith(caption))


def _side_by_side(heading: str, runs: dict[str, Any]) -> Table:
    """A row for each run and a column for each method."""
    names = list(next(iter(runs.values()))["methods"])
    rows = (
        [row, str(it["questions"]), *(with_interval(it["methods"][name]) for name in names)] for row, it in runs.items()
    )
    return [[heading, "n", *names], *rows]


def held_out(readers: Sequence[Reader]) -> dict[str, Any]:
    """The test questions, and all of GKHMC."""
    test, whole = _figures("starter", data.test(), METHODS, readers), _figures("starter", data.gkhmc(), METHODS)
    on_all = {name: with_interval(it) for name, it in whole["methods"].items()}
    both = ([name, with_interval(it), on_all.get(name, "")] for name, it in test["methods"].items())
    fill(PAGE, "test", [["method", f"test, {test['questions']}", f"all {whole['questions']}, partly seen"], *both])
    header, *pairs = _table(test, "Paired")
    fill(PAGE, "paired", [header, *(row for row in pairs if row[0] == "best")])
    fill(
        PAGE, "confidence", [row for row in _table(test, "Confidence") if row[0] in ("method", "best", "best+encoder")]
    )
    (DOCS / "coverage.svg").write_bytes(plots(test)["Accuracy on the most confident share of questions"])
    by_corpus = {corpus: _figures(corpus, data.test(), ["best", "paper", "bm25"]) for corpus in CORPORA}
    fill(PAGE, "corpora", _side_by_side("corpus", by_corpus))
    return {"test": test, "all": whole, "test by corpus": by_corpus}


def replication() -> dict[str, Any]:
    """The paper's experiments, on the development questions."""
    runs = {corpus: _figures(corpus, data.development(), ["paper", "bm25", "best"]) for corpus in CORPORA[:3]}
    rows = [
        [corpus, name, *map(with_interval, it["by_set"].values())]
        for corpus, run in runs.items()
        for name, it in run["methods"].items()
    ]
    fill(PAGE, "development", [["corpus", "method", "QS-A", "QS-B"], *rows])
    gold = {
        corpus: (run["gold"]["titles"] - run["gold"]["missing"], run["gold"]["titles"]) for corpus, run in runs.items()
    }
    fill(
        PAGE,
        "gold",
        [["corpus", "gold titles present"], *([it, f"{a} of {b} ({a / b:.0%})"] for it, (a, b) in gold.items())],
    )
    for name, caption in {
        "retrieval": "Page retrieval",
        "filters": "Page F at k",
        "scores": "The paper's scores",
    }.items():
        fill(PAGE, name, _table(runs["starter"], caption))
    return runs


def other_sets() -> dict[str, Any]:
    """Other subjects, and other history questions."""
    files = {name: read_questions(data.data_folder() / "questions" / file) for name, file in OTHER_SETS.items()}
    runs = {name: _figures("starter", it, ["best", "best:evidence=off", "paper"]) for name, it in files.items()}
    header, *rows = _side_by_side("questions", runs)
    gains = [signed_interval(run["comparisons"][0]) for run in runs.values()]
    rows = [[*row, gain] for row, gain in zip(rows, gains, strict=True)]
    fill(PAGE, "other", [[*header, "gain from evidence"], *rows])
    return runs


def gkmc() -> dict[str, Any]:
    """Evidence retrieval against human gold, with GKMC's paragraphs as the corpus."""
    file = data.data_folder() / "questions/gkmc/dataset.json"
    build([file], WORK / "gkmc", starter=False, replace=True)
    questions = read_questions(file)
    methods = ["best", "best:evidence=off", "paper", "bm25"]
    figures = evaluate(Engine.open(WORK / "gkmc"), questions, methods, workers=None, progress=True).figures
    rows = (
        [name, with_interval(it), *(f"{x:.3f}" for x in it["retrieval"].values())]
        for name, it in figures["methods"].items()
    )
    fill(PAGE, "gkmc", [["method", "accuracy", "P", "R", "F"], *rows])
    return figures | {"index": "gkmc"}


def _brief(value: Any) -> Any:
    """Without the data sets' own titles, and with curves on one line each."""
    if isinstance(value, dict):
        return {name: _brief(part) for name, part in value.items() if name not in ("missing_titles", "coverage")}
    return " ".join(map(str, value)) if isinstance(value, list) and value and isinstance(value[0], float) else value


def main() -> None:
    """Run everything."""
    readers: list[Reader] = []
    if "--encoder" in sys.argv:
        from gaokao_qa.score.readers.encoder import EncoderReader

        readers.append(EncoderReader())
    results = held_out(readers) | {"development": replication(), "other": other_sets(), "gkmc": gkmc()}
    data.save("accuracy", _brief(results))


if __name__ == "__main__":
    main()
