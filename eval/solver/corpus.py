"""The training and selection sets, free of near-duplicates of anything they are scored on."""

import json
import os
import random
import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Literal

from gaokao_qa.questions.leakage import repeats
from gaokao_qa.solver.datasets import Example, read_examples
from gaokao_qa.solver.problem import Problem
from gaokao_qa.text import HAN, han_runs

from .classics import classic_examples

EVALUATION_FILES = ("math23k-valid.jsonl", "hmwp-valid.json", "cmath-dev.jsonl")
SELECTION_SIZES = {"math23k-train.jsonl": 800, "hmwp-train.json": 150}


def data_file(name: str) -> Path:
    """A file of the math folder under GAOKAO_QA_DATA."""
    if "GAOKAO_QA_DATA" not in os.environ:
        raise SystemExit("set GAOKAO_QA_DATA to the folder that holds math/")
    return Path(os.environ["GAOKAO_QA_DATA"]) / "math" / name


def _sequences(text: str) -> set[str]:
    """A problem with too few Han characters for one sequence counts them all as one."""
    return han_runs(text) or {"".join(re.findall(f"[{HAN}]", text))}


def without_near_duplicates(examples: Sequence[Example], held_out: Sequence[Example]) -> list[Example]:
    """Drops each example that shares half or more of its 6-character sequences with one held-out problem."""
    mine, theirs = [it.problem.text for it in examples], [it.problem.text for it in held_out]
    overlaps = repeats(mine, theirs, _sequences).sum(1)
    return [example for example, count in zip(examples, overlaps, strict=True) if not count]


def evaluation_examples() -> list[Example]:
    """Every problem that results are reported on."""
    return [example for name in EVALUATION_FILES for example in read_examples(data_file(name))]


def cmath(half: Literal["tuning", "test"]) -> list[Example]:
    """Every other problem of CMATH, which is sorted by grade. The first is for tuning."""
    return read_examples(data_file("cmath-dev.jsonl"))[half == "test" :: 2]


def unusual(half: Literal["tuning", "test"]) -> list[Example]:
    """Model-written problems of kinds that the training sets lack. One without answers should be declined."""
    examples = []
    for line in Path(__file__).with_name(f"unusual-{half}.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line, parse_float=Fraction)
        key = record["answer"]
        keys = key if isinstance(key, list) else [] if key is None else [key]
        examples.append(Example(record["text"], Problem.read(record["text"]), tuple(map(Fraction, keys)), None))
    return examples


def generated() -> list[Example]:
    """The generated problems that the trained methods also learn from."""
    return without_near_duplicates(classic_examples(), evaluation_examples())


def split() -> tuple[list[Example], list[Example]]:
    """The training set and the selection slice, both from the training files."""
    evaluation = evaluation_examples()
    training, selection = [], []
    for name, size in SELECTION_SIZES.items():
        examples = without_near_duplicates(read_examples(data_file(name)), evaluation)
        random.Random(0).shuffle(examples)
        selection += examples[:size]
        training += examples[size:]
    return [example for example in without_near_duplicates(training, selection) if example.equation], selection
