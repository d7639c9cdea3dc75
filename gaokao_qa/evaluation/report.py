"""Writes an evaluation as files: one HTML page, the figures, each prediction, and TREC runs."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import jinja2
import orjson

from gaokao_qa.evaluation.plots import plots
from gaokao_qa.evaluation.run import Evaluation
from gaokao_qa.evaluation.tables import tables
from gaokao_qa.questions import Question
from gaokao_qa.text import fold

MAX_MISSES = 1000  # a method, on the page; predictions.jsonl has them all


def write_report(evaluation: Evaluation, folder: Path) -> Path:
    """Write the files, and return the page's path."""
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(OSError, ValueError, KeyError, TypeError):  # an earlier report's runs, and nobody else's
        for stale in ["gold.qrels", *map(_run_file, orjson.loads((folder / "results.json").read_bytes())["methods"])]:
            (folder / stale).unlink(missing_ok=True)
    (folder / "results.json").write_bytes(orjson.dumps(evaluation.figures, option=orjson.OPT_INDENT_2))
    pairs = {name: list(zip(evaluation.questions, found, strict=True)) for name, found in evaluation.answers.items()}
    with open(folder / "predictions.jsonl", "wb") as file:
        for question, answer in (pair for some in pairs.values() for pair in some):
            marked = {"key": question.answer, "correct": answer.answer == question.answer}
            file.write(orjson.dumps(answer.to_json() | marked, option=orjson.OPT_APPEND_NEWLINE))
    _write_trec(evaluation, folder)
    misses = {name: [(it, answer) for it, answer in some if answer.answer != it.answer] for name, some in pairs.items()}
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    page = pages.get_template("report.html").render(
        figures=evaluation.figures,
        tables=tables(evaluation.figures),
        plots={caption: b64encode(svg).decode() for caption, svg in plots(evaluation.figures).items()},
        misses=misses,
        limit=MAX_MISSES,
    )
    (folder / "report.html").write_text(page, "utf-8")
    return folder / "report.html"


def _write_trec(evaluation: Evaluation, folder: Path) -> None:
    """A run file for each method, and the gold pages as qrels."""
    topics, gold = _topics(evaluation.questions), evaluation.gold
    for name, answers in evaluation.answers.items():
        lines = []
        for at, answer in enumerate(answers):
            titles = [page["title"] for page in answer.pages]
            ranked = enumerate(gold[at].name(titles) if at in gold else dict.fromkeys(map(fold, titles)), 1)
            lines += [
                f"{topics[at]} Q0 {_token(title)} {rank} {1 / rank:.6f} {_token(name)}\n" for rank, title in ranked
            ]
        (folder / _run_file(name)).write_text("".join(lines), "utf-8")
    if gold:
        lines = [f"{topics[at]} 0 {_token(title)} 1\n" for at, it in gold.items() for title in sorted(it.pages)]
        (folder / "gold.qrels").write_text("".join(lines), "utf-8")


def _run_file(method: str) -> str:
    return re.sub("[^a-z0-9]+", "-", method) + ".trec"


def _topics(questions: Sequence[Question]) -> list[str]:
    """The questions' ids; one that several files use gets its question's position too."""
    counts = Counter(ids := [_token(str(question.id)) for question in questions])
    return [name if counts[name] == 1 else f"{name}#{at}" for at, name in enumerate(ids, 1)]


def _token(text: str) -> str:
    return "_".join(text.split()) or "_"
