"""Writes an evaluation as files: one HTML page, the figures, each prediction, and TREC runs."""

import re
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import jinja2
import orjson

from gaokao_qa.evaluation.outside import token, topics
from gaokao_qa.evaluation.plots import plots
from gaokao_qa.evaluation.run import Evaluation, unused
from gaokao_qa.evaluation.tables import tables

MAX_MISSES = 1000  # a method, on the page; predictions.jsonl has them all
MAX_FILE_STEM = 60  # characters


def write_report(evaluation: Evaluation, folder: Path) -> Path:
    """Write the files, and return the page's path."""
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(OSError, ValueError, KeyError, TypeError):  # an earlier report's runs, and nobody else's
        earlier = orjson.loads((folder / "results.json").read_bytes())
        for stale in ["gold.qrels", *_run_files([*earlier["methods"], *earlier.get("runs", ())]).values()]:
            (folder / stale).unlink(missing_ok=True)
    (folder / "results.json").write_bytes(orjson.dumps(evaluation.figures, option=orjson.OPT_INDENT_2))
    pairs = {name: list(zip(evaluation.questions, found, strict=True)) for name, found in evaluation.answers.items()}
    _write_predictions(evaluation, folder)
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


def _write_predictions(evaluation: Evaluation, folder: Path) -> None:
    """Each answer with its key; and with its name in the TREC files, where questions share an id."""
    names = topics(evaluation.questions)
    with open(folder / "predictions.jsonl", "wb") as file:
        for method, answers in evaluation.answers.items():
            is_stated = "calibration" in evaluation.figures["methods"][method]
            for question, answer, topic in zip(evaluation.questions, answers, names, strict=True):
                record = answer.to_json() | {"key": question.answer, "correct": answer.answer == question.answer}
                if topic != token(question.id):
                    record["topic"] = topic
                if not is_stated:
                    record |= {"confidence": None, "scores": {}}
                file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


def _write_trec(evaluation: Evaluation, folder: Path) -> None:
    """A run file for each column that has pages, and the gold pages as qrels."""
    names, gold = topics(evaluation.questions), evaluation.gold
    files = _run_files([*evaluation.answers, *evaluation.figures.get("runs", ())])
    for name, rankings in evaluation.rankings.items():
        lines = [
            f"{topic} Q0 {title} {rank} {1 / rank:.9f} {token(name)}\n"
            for topic, titles in zip(names, rankings, strict=True)
            for rank, title in enumerate(titles, 1)
        ]
        (folder / files[name]).write_text("".join(lines), "utf-8")
    if gold:
        lines = [f"{names[at]} 0 {title} 1\n" for at, it in gold.items() for title in sorted(it.pages)]
        (folder / "gold.qrels").write_text("".join(lines), "utf-8")


def _run_files(columns: Iterable[str]) -> dict[str, str]:
    """A file name of its own for each column."""
    stems: dict[str, str] = {}
    for name in columns:
        stems[name] = unused(re.sub(r"[\W_]+", "-", name.lower())[:MAX_FILE_STEM], stems.values())
    return {name: f"{stem}.trec" for name, stem in stems.items()}
