"""Problems as JSON records. Solved ones are Math23K, HMWP or CMATH, or in any of their shapes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from gaokao_qa.common.files import read_text
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.json_records import json_entries
from gaokao_qa.solver.expression import Expression, Value, evaluate, parse
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.templates import ground
from gaokao_qa.solver.units import UNIT
from gaokao_qa.solver.values import answers

_DATASET_KEYS = ("text", "original_text", "input")
TEXT_KEYS = (*_DATASET_KEYS, "stem", "question", "题干", "题目")
_EXACT = json.JSONDecoder(parse_float=str, parse_constant=str, strict=False)
_ANSWER_KEYS = ("answer", "ans", "golden")


def json_records(text: str) -> Iterator[tuple[int, Any]]:
    """Each value of a JSON list or stream with its line; a broken one comes as an InputError."""
    return ((entry.line, entry.record) for entry in json_entries(text, _EXACT))


def problem_text(record: Any) -> str:
    """The wording of a record."""
    if isinstance(record, InputError):
        raise record
    text = field(record, TEXT_KEYS)
    if not isinstance(text, str):
        raise InputError('expected an object with a "text" string')
    return text


def field(record: Any, keys: tuple[str, ...]) -> Any:
    """The first of these fields that a record has, whatever its case; else None."""
    fields = {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


@dataclass(frozen=True)
class Example:
    """A problem with its key. `equation` is None where the file gives none, or one that cannot be read."""

    text: str
    problem: Problem
    answers: tuple[Value, ...]
    equation: Expression | None


def read_examples(path: str | Path) -> list[Example]:
    """Reads every solved problem of a file."""
    examples = []
    for line, record in json_records(read_text(path)):
        try:
            examples.append(to_example(record))
        except InputError as error:
            raise InputError.at(path, line, error) from error
    if not examples:
        raise InputError(f"{path}: holds no problems")
    return examples


def to_example(record: Any) -> Example:
    """One JSON record as a solved problem."""
    text, key, written = problem_text(record), field(record, _ANSWER_KEYS), field(record, ("equation",))
    if key is None and written is None:
        raise InputError('a solved problem needs an "answer" or an "equation"')
    problem = Problem.read(text)
    try:
        equation = None if written is None else ground(parse(str(written)), problem)
    except InputError:
        if key is None:
            raise
        equation = None
    if key is None and equation is not None:
        try:
            return Example(text, problem, answers(equation), equation)
        except ArithmeticError as error:
            raise InputError(f"the equation has no answer: {error}") from error
    keys = key if isinstance(key, list) else [key]
    return Example(text, problem, tuple(read_answer(str(item)) for item in keys), equation)


def read_answer(text: str) -> Fraction:
    """Reads `36`, `75%`, `1/2`, `1e-5`, `12千克`, or Math23K's `1((2)/(3))`."""
    if re.fullmatch(r"-?\d(\.\d{1,30})?[eE][-+]?\d\d?", text):
        return Fraction(text)
    try:
        return evaluate(parse(re.sub(rf"\((\d+)\)|(?:{UNIT})$", r"\1", text)))
    except (InputError, ArithmeticError) as error:
        raise InputError(f"the answer {text!r} is not a number") from error


def is_math_file(path: str | Path) -> bool:
    """Whether a file begins with a solved word problem, and not with a multiple-choice question."""
    if Path(path).suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        return False
    try:
        _, record = next(json_records(read_text(path)), (0, None))
    except InputError:
        return False
    solved = isinstance(field(record, _DATASET_KEYS), str) and field(record, (*_ANSWER_KEYS, "equation")) is not None
    return solved and field(record, ("options", "choices", "a")) is None
