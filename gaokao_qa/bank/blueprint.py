"""What a paper should hold, read from TOML."""

import re
import tomllib
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from gaokao_qa.common.files import read_text
from gaokao_qa.errors import InputError
from gaokao_qa.questions.values import number_of

_RANDOM_INDEX = {3: 0.58, 4: 0.90}  # Saaty's mean inconsistency of random matrices, by size
_MAX_RATIO = 0.1
_HALF_WIDTH = dict.fromkeys("“”‘’「」『』＂＇", '"') | dict(zip("＝，、【】［］＃．", "=,,[][]#.", strict=True))
_STRING_OR_COMMENT = re.compile(r"""("|').*?\1|#.*""")
_FENCE = re.compile(r"(?m)^```\w*$")  # around text that was copied from Markdown
GoalName = Literal["topics", "difficulty", "minutes", "theme"]
Number = Annotated[float, BeforeValidator(lambda value: number_of(value) or value if isinstance(value, str) else value)]
Positive = Annotated[Number, Field(gt=0, le=10_000)]
Amount = Annotated[Number, Field(ge=0, le=10_000)]
Share = Annotated[Number, Field(ge=0, le=1)]


def ahp_weights(comparisons: Sequence[tuple[str, str, float]]) -> dict[str, float]:
    """Weights from pairwise comparisons, by the analytic hierarchy process.

    They are the principal eigenvector of the matrix in which (a, b, x) says that a matters x times as much as b.
    """
    names = sorted({name for comparison in comparisons for name in comparison[:2]})
    if sorted(tuple(sorted(comparison[:2])) for comparison in comparisons) != list(combinations(names, 2)):
        raise ValueError(f"comparisons: give each pair of {', '.join(names)} exactly once")
    matrix = np.ones((size := len(names), size))
    for first, second, times in comparisons:
        row, column = names.index(first), names.index(second)
        matrix[row, column], matrix[column, row] = times, 1 / times
    values, vectors = np.linalg.eig(matrix)
    ratio = (values.real.max() - size) / (size - 1) / _RANDOM_INDEX[size] if size > 2 else 0
    if ratio > _MAX_RATIO:
        raise ValueError(f"comparisons: they contradict each other (consistency ratio {ratio:.2f}, over {_MAX_RATIO})")
    principal = vectors[:, values.real.argmax()].real
    return dict(zip(names, (principal / principal.sum()).tolist(), strict=True))


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, str_min_length=1)


class Part(_Table):
    """`count` questions of one type, or of any, each worth `points`. `minutes` is for those with no time given."""

    type: str | None = None
    count: int = Field(gt=0, le=1000)
    points: Positive
    minutes: Positive | None = None


class Theme(_Table):
    """At least `share` of the points go to questions that mention one of the words."""

    words: list[str] = Field(min_length=1)
    share: Share


class Tolerance(_Table):
    """How far a paper may be from each goal and still meet it."""

    topics: Share = 0.05
    difficulty: Amount = 0.05
    minutes: Amount = 5


class Blueprint(_Table):
    """Every goal must be met, except those given a weight: these are met as nearly as they can be."""

    title: str = "试卷"
    papers: int = Field(1, gt=0, le=26)
    subject: str | None = None
    sections: list[Part] = Field(min_length=1)
    topics: dict[str, Amount] = {}
    difficulty: Amount | None = None
    minutes: Positive | None = None
    theme: Theme | None = None
    tolerance: Tolerance = Tolerance()
    weights: dict[GoalName, Positive] = {}
    comparisons: list[tuple[GoalName, GoalName, Positive]] = []

    @property
    def points(self) -> float:
        """The full marks of one paper."""
        return sum(part.count * part.points for part in self.sections)

    @property
    def topic_shares(self) -> dict[str, float]:
        """Each topic's share of the points."""
        return {topic: amount / sum(self.topics.values()) for topic, amount in self.topics.items()}

    @property
    def goal_weights(self) -> dict[str, float]:
        """The weights of the goals that may be missed, summing to 1."""
        if self.comparisons:
            return ahp_weights(self.comparisons)
        return {name: weight / sum(self.weights.values()) for name, weight in self.weights.items()}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.weights and self.comparisons:
            raise ValueError("give weights or comparisons, not both")
        if unset := [name for name in self.goal_weights if getattr(self, name) in (None, {})]:
            raise ValueError(f"{unset[0]} has a weight but no goal")
        total = sum(self.topics.values())
        if self.topics and all(abs(total / whole - 1) > 0.02 for whole in (1, 100, self.points)):
            raise ValueError(f"topics: the shares add up to {total:g}, not to 1, 100 or the {self.points:g} points")
        return self


def _full_width_mark(text: str, error: tomllib.TOMLDecodeError) -> tuple[int, str] | None:
    """The line that TOML stopped at, and a mark in it, outside strings and comments, that a Chinese keyboard typed."""
    lines, place = text.split("\n"), re.search(r"at line (\d+)", str(error))
    number = int(place[1]) if place else len(lines)
    bare = _STRING_OR_COMMENT.sub("", lines[number - 1])
    return next(((number, mark) for mark in bare if mark in _HALF_WIDTH), None)


def read_blueprint(path: str | Path) -> Blueprint:
    """The blueprint in a TOML file."""
    text = _FENCE.sub("", read_text(path).replace("\xa0", " "))
    try:
        return Blueprint.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        if found := _full_width_mark(text, error):
            line, mark = found
            kind = "a Chinese quotation mark" if _HALF_WIDTH[mark] == '"' else "full-width punctuation"
            remedy = f"switch the keyboard to English and type {_HALF_WIDTH[mark]} in its place"
            raise InputError(f"{path}: line {line}: {mark} is {kind}; {remedy}") from None
        hint = 'put Chinese names in straight quotes, as in "古代史" = 40, and use half-width punctuation'
        raise InputError(f"{path}: not valid TOML: {error}; {hint}") from None
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
            reason = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
            lines.append(": ".join(filter(None, [str(path), place, reason.removeprefix("Value error, ")])))
        raise InputError("\n".join(lines)) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: not usable TOML: nested too deeply, or a number is too long") from None
