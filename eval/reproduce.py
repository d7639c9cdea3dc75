"""`python -m eval.reproduce Gaokao744.xml` writes the question sets and measures the README's table afresh."""

import argparse
import hashlib
import sys
from pathlib import Path
from typing import NamedTuple

import orjson

from eval import data
from eval.llm.kept import RESULTS, KeptReader
from gaokao_qa.cli.readers import reader_named
from gaokao_qa.cli.terminal import say, say_table
from gaokao_qa.common.files import read_bytes
from gaokao_qa.engine import Engine
from gaokao_qa.errors import InputError
from gaokao_qa.evaluation import evaluate
from gaokao_qa.evaluation.tables import with_interval
from gaokao_qa.questions import Question
from gaokao_qa.questions.records import to_record

GKHMC_SHA256 = "8d182bf67db3a0a5661f234fd8d4f1618f0a73b9af261fd24775cfc9bc5592da"


class Row(NamedTuple):
    """A row of the headline table: a method, and the reader that follows it."""

    label: str
    method: str
    reader: str | None = None


ROWS = [
    Row("best, the default", "best"),
    Row("best with SmolLM3-3B, from its kept outputs", "best", "local"),
    Row("best with the optional BERT reader", "best", "encoder"),
    Row("The options' wording alone", "best:evidence=off"),
    Row("The paper's method", "paper"),
]


def write_sets(file: Path, folder: Path) -> None:
    """Write qs-a.jsonl, qs-b.jsonl and test.jsonl."""
    development = data.development(file)
    sets = {name.lower(): [it for it in development if it.set == name] for name in ("QS-A", "QS-B")}
    folder.mkdir(parents=True, exist_ok=True)
    for name, questions in (sets | {"test": data.test(file)}).items():
        lines = (orjson.dumps(to_record(it), option=orjson.OPT_APPEND_NEWLINE) for it in questions)
        (folder / f"{name}.jsonl").write_bytes(b"".join(lines))
        say(f"{folder / name}.jsonl: {len(questions)} questions")


def measure(engine: Engine, questions: list[Question], row: Row, with_readers: bool) -> str:
    """A row's accuracy, or why it is left out."""
    if row.reader == "encoder" and not with_readers:
        return "left out: --no-readers"
    try:
        reader = KeptReader() if row.reader == "local" else reader_named(row.reader, None, None)
    except InputError as error:
        return f"left out: {error}"
    readers = [reader] if reader else []
    figures = evaluate(engine, questions, [row.method], readers=readers, progress=sys.stderr.isatty()).figures
    return with_interval(list(figures["methods"].values())[-1])


def published(row: Row) -> str:
    """A row's accuracy as eval.accuracy or eval.llm last recorded it."""
    if row.reader == "local":
        return f"{100 * data.saved(RESULTS)['test']['answers']['mixed']['accuracy']:.1f}"
    methods = orjson.loads((data.RESULTS / "accuracy.json").read_bytes())["test"]["methods"]
    name = f"{row.method}+{row.reader}" if row.reader else row.method
    return f"{100 * methods[name]['accuracy']:.1f}" if name in methods else "none"


def main() -> None:
    """Write the sets, then print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="Gaokao744.xml, from the GitHub repository IACASNLPIR/GKHMC")
    parser.add_argument("--out", type=Path, default=Path("build/sets"), help="where the sets go (%(default)s)")
    parser.add_argument("--no-readers", action="store_true", help="leave out the rows that run a neural model")
    given = parser.parse_args()
    try:
        if hashlib.sha256(read_bytes(given.file)).hexdigest() != GKHMC_SHA256:
            say(f"warning: {given.file} is not byte for byte the file that we measured on", err=True)
        write_sets(given.file, given.out)
        engine, questions = Engine.open("starter"), data.test(given.file)
        rows = [[row.label, published(row), measure(engine, questions, row, not given.no_readers)] for row in ROWS]
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    say_table([["method", "published", "measured now"], *rows], f"\nAccuracy on {len(questions)} test questions, %")


if __name__ == "__main__":
    main()
