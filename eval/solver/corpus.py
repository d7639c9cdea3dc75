"""The training and selection sets, free of near-duplicates of anything they are scored on."""

import os
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from gaokao_qa.solver.datasets import Example, read_examples
from gaokao_qa.text import HAN, han_runs

from .classics import classic_examples

EVALUATION_FILES = ("math23k-valid.jsonl", "hmwp-valid.json", "cmath-dev.jsonl")
SELECTION_SIZES = {"math23k-train.jsonl": 800, "hmwp-train.json": 150}


def data_file(name: str) -> Path:
    """A file of the math folder under GAOKAO_QA_DATA."""
    if "GAOKAO_QA_DATA" not in os.environ:
        raise SystemExit("set GAOKAO_QA_DATA to the folder that holds math/")
    return Path(os.environ["GAOKAO_QA_DATA"]) / "math" / name


def _shingles(example: Example) -> set[str]:
    text = example.problem.text
    return han_runs(text) or {"".join(re.findall(f"[{HAN}]", text))}


def without_near_duplicates(examples: Sequence[Example], held_out: Sequence[Example]) -> list[Example]:
    """Drops each example that shares half or more of its 6-character sequences with one held-out problem."""
    owners = defaultdict(list)
    for index, example in enumerate(held_out):
        for shingle in _shingles(example):
            owners[shingle].append(index)

    def is_fresh(shingles: set[str]) -> bool:
        shared = Counter(index for shingle in shingles for index in owners.get(shingle, ()))
        return 2 * max(shared.values(), default=0) < len(shingles)

    return [example for example in examples if is_fresh(_shingles(example))]


def evaluation_examples() -> list[Example]:
    """Every problem that results are reported on."""
    return [example for name in EVALUATION_FILES for example in read_examples(data_file(name))]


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
