"""The public banks as Questions, and a clock."""

import json
import time
from collections.abc import Callable
from typing import Any, TypeVar

from eval.data import data_folder
from gaokao_qa.questions import Question
from gaokao_qa.solver import read_examples
from gaokao_qa.solver.templates import to_template

T = TypeVar("T")


def _records(name: str) -> list[dict[str, Any]]:
    with open(data_folder() / name, encoding="utf-8") as file:
        return list(map(json.loads, file))


def math23k(part: str) -> tuple[list[Question], list[str]]:
    """Problems, and the normal form of each one's equation."""
    examples = read_examples(data_folder() / f"math/math23k-{part}.jsonl")
    solved = [(it.text, to_template(it.equation, it.problem)) for it in examples if it.equation is not None]
    return [Question(text, {}, subject="math") for text, _ in solved], [template for _, template in solved]


def cmath() -> list[Question]:
    """Problems whose difficulty is their grade."""
    return [Question(it["input"], {}, difficulty=it["grade"]) for it in _records("math/cmath-dev.jsonl")]


def tal() -> list[Question]:
    """Competition questions with their difficulty and knowledge routes."""
    return [
        Question(
            it["problem"],
            {option["aoVal"]: option["content"] for (option,) in it["answer_option_list"]},
            difficulty=int(it["difficulty"]),
            knowledge_points=tuple(it["knowledge_point_routes"]),
        )
        for it in _records("banks/tal-scq5k/train.jsonl")
    ]


def timed(work: Callable[[], T]) -> tuple[T, dict[str, float]]:
    """A result, with the wall and CPU seconds that it took."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, {"wall_s": time.perf_counter() - wall, "cpu_s": time.process_time() - cpu}
