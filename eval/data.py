"""Where the public data sets are, and which questions play which part."""

import os
import sys
from pathlib import Path
from typing import Any

import orjson

from gaokao_qa.questions import Question, read_questions

RESULTS = Path(__file__).parent / "results"


def data_folder() -> Path:
    """The folder that GAOKAO_QA_DATA names."""
    return Path(os.environ.get("GAOKAO_QA_DATA") or sys.exit("Set GAOKAO_QA_DATA to the data folder."))


def development() -> list[Question]:
    """The 299 GKHMC questions on which settings may be chosen."""
    return [it for name in ("qs-a", "qs-b") for it in read_questions(data_folder() / f"questions/{name}.jsonl")]


def gkhmc() -> list[Question]:
    """All 744 GKHMC questions."""
    return read_questions(data_folder() / "questions/gkhmc/Gaokao744.xml")


def test() -> list[Question]:
    """The 445 GKHMC questions that are not for development."""
    seen = {question.id for question in development()}
    return [question for question in gkhmc() if question.id not in seen]


def evaluation_questions() -> list[Question]:
    """Every question that any figure is measured on."""
    files = sorted((data_folder() / "questions").rglob("*"))
    return [it for path in files if path.suffix in (".json", ".jsonl", ".csv", ".xml") for it in read_questions(path)]


def save(name: str, results: Any) -> None:
    """Write results/NAME.json."""
    RESULTS.mkdir(exist_ok=True)
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    (RESULTS / f"{name}.json").write_bytes(orjson.dumps(results, option=options))
