"""Where the public data sets are, and which questions play which part."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question, read_questions

RESULTS = Path(__file__).parent / "results"
SETS = Path(__file__).parent / "sets"


def data_folder() -> Path:
    """The folder that GAOKAO_QA_DATA names."""
    return Path(os.environ.get("GAOKAO_QA_DATA") or sys.exit("Set GAOKAO_QA_DATA to the data folder."))


def gkhmc(file: Path | None = None) -> list[Question]:
    """All 744 GKHMC questions, from the public Gaokao744.xml."""
    return read_questions(file or data_folder() / "questions/gkhmc/Gaokao744.xml")


def development(file: Path | None = None) -> list[Question]:
    """The 299 GKHMC questions on which settings may be chosen, with their model-labelled sets and gold titles."""
    labels = [orjson.loads(line) for line in (SETS / "development.jsonl").read_bytes().splitlines()]
    questions = _with_ids([label["id"] for label in labels], file)
    return [
        replace(question, set=label["set"], gold_pages=tuple(label["gold_pages"]))
        for question, label in zip(questions, labels, strict=True)
    ]


def test(file: Path | None = None) -> list[Question]:
    """The 445 GKHMC questions that are not for development."""
    return _with_ids((SETS / "test.txt").read_text("utf-8").split(), file)


def _with_ids(ids: list[str], file: Path | None) -> list[Question]:
    questions = {question.id: question for question in gkhmc(file)}
    if absent := [it for it in ids if it not in questions]:
        raise InputError(f"{file or data_folder()}: no question {absent[0]}; use Gaokao744.xml of IACASNLPIR/GKHMC")
    return [questions[it] for it in ids]


def evaluation_questions() -> list[Question]:
    """Every question that any figure is measured on."""
    files = sorted((data_folder() / "questions").rglob("*"))
    return [it for path in files if path.suffix in (".json", ".jsonl", ".csv", ".xml") for it in read_questions(path)]


def saved(name: str) -> dict[str, Any]:
    """What results/NAME.json holds, if it is there."""
    path = RESULTS / f"{name}.json"
    return dict(orjson.loads(path.read_bytes())) if path.exists() else {}


def save(name: str, results: Any) -> None:
    """Write results/NAME.json."""
    RESULTS.mkdir(exist_ok=True)
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    (RESULTS / f"{name}.json").write_bytes(orjson.dumps(results, option=options))
