"""What a paper should hold, read from TOML."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from gaokao_qa.bank.ahp import ahp_weights
from gaokao_qa.common.files import read_text
from gaokao_qa.errors import InputError
from gaokao_qa.questions.values import number_of

GoalName = Literal["topics", "difficulty", "minutes", "theme"]
Number = Annotated[float, BeforeValidator(lambda value: number_of(value) or value if isinstance(value, str) else value)]
Positive = Annotated[Number, Field(gt=0, le=10_000)]
Amount = Annotated[Number, Field(ge=0, le=10_000)]
Share = Annotated[Number, Field(ge=0, le=1)]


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


def read_blueprint(path: str | Path) -> Blueprint:
    """The blueprint in a TOML file."""
    try:
        return Blueprint.model_validate(tomllib.loads(read_text(path).replace("\xa0", " ")))
    except tomllib.TOMLDecodeError as error:
        hint = 'put Chinese names in straight quotes, as in "古代史" = 40, and use half-width punctuation'
        raise InputError(f"{path}: not valid TOML: {error}; {hint}") from None
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
            reason = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
            lines.append(": ".join(filter(None, [str(path), place, reason.removeprefix("Value error, ")])))
        raise InputError("\n".join(lines)) from None
