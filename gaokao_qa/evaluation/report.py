"""Writes an evaluation as files: one HTML page, the figures, each prediction, and TREC runs."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from pathlib import Path

import jinja2
import orjson

from gaokao_qa.common.outputs import Output
from gaokao_qa.evaluation.outside import token, topics
from gaokao_qa.evaluation.plots import plots
from gaokao_qa.evaluation.run import Evaluation, unused
from gaokao_qa.evaluation.tables import tables

MAX_MISSES = 1000  # a method, on the page; predictions.jsonl has them all
MAX_FILE_STEM = 60  # characters
REPORT_FILES = ["results.json", "predictions.jsonl", "report.html"]


def write_report(evaluation: Evaluation, folder: Path | Output) -> Path:
    """Write the files in place of an earlier report's, and return the page's path."""
    pairs = {name: list(zip(evaluation.questions, found, strict=True)) for name, found in evaluation.answers.items()}
    misses = {name: [(it, answer) for it, answer in some if answer.answer != it.answer] for name, some in pairs.items()}
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    page = pages.get_template("report.html").render(
        figures=evaluation.figures,
        tables=tables(evaluation.figures),
        plots={caption: b64encode(svg).decode() for caption, svg in plots(evaluation.figures).items()},
        misses=misses,
        limit=MAX_MISSES,
    )
    files = {
        "results.json": orjson.dumps(evaluation.figures, option=orjson.OPT_INDENT_2),
        "predictions.jsonl": b"".join(_predictions(evaluation)),
        "report.html": page.encode(),
        **{name: "".join(lines).encode() for name, lines in _trec_files(evaluation)},
    }
    output = Output.of(folder, "eval")
    output.write_folder(files)
    return output.path / "report.html"


def _predictions(evaluation: Evaluation) -> Iterator[bytes]:
    """Each answer with its key; and with its name in the TREC files, where questions share an id."""
    names = topics(evaluation.questions)
    for method, answers in evaluation.answers.items():
        is_stated = "calibration" in evaluation.figures["methods"][method]
        for question, answer, topic in zip(evaluation.questions, answers, names, strict=True):
            record = answer.to_json() | {"key": question.answer, "correct": answer.answer == question.answer}
            if topic != token(question.id):
                record["topic"] = topic
            if not is_stated:
                record |= {"confidence": None, "scores": {}}
            yield orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _trec_files(evaluation: Evaluation) -> Iterator[tuple[str, list[str]]]:
    """A run file for each column that has pages, and the gold pages as qrels: each one's name and lines."""
    names, gold = topics(evaluation.questions), evaluation.gold
    files = _run_files([*evaluation.answers, *evaluation.figures.get("runs", ())])
    for name, rankings in evaluation.rankings.items():
        lines = [
            f"{topic} Q0 {title} {rank} {1 / rank:.9f} {token(name)}\n"
            for topic, titles in zip(names, rankings, strict=True)
            for rank, title in enumerate(titles, 1)
        ]
        yield files[name], lines
    if gold:
        yield "gold.qrels", [f"{names[at]} 0 {title} 1\n" for at, it in gold.items() for title in sorted(it.pages)]


def _run_files(columns: Iterable[str]) -> dict[str, str]:
    """A file name of its own for each column."""
    stems: dict[str, str] = {}
    for name in columns:
        stems[name] = unused(re.sub(r"[\W_]+", "-", name.lower())[:MAX_FILE_STEM], stems.values())
    return {name: f"{stem}.trec" for name, stem in stems.items()}
