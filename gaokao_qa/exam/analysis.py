"""A class's marked scripts, seen by student, by question and by lesson."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

from gaokao_qa.answer import Answer
from gaokao_qa.common.probability import Floats
from gaokao_qa.exam.marking import Kind, Script, earned, kind_of, points_of
from gaokao_qa.exam.statistics import Model, better_key, correlation, fit_item_response, kr20, ranks
from gaokao_qa.questions import Question
from gaokao_qa.syllabus import lessons

MIN_FOR_SUSPICION = 10  # students
MIN_FOR_MODEL: dict[Model, int] = {"2pl": 300, "rasch": 50}
_MIN_MODELLED_ITEMS = 4
_EXTREME_SHARE = 0.27  # of the class, in its top group and in its bottom one


@dataclass
class StudentResult:
    """`mastery` is the share of each lesson's points that the student earned."""

    id: str
    name: str
    score: float
    rank: int
    points: list[float | None]
    mastery: dict[str, float]
    ability: float | None = None


@dataclass
class OptionShare:
    """The share that chose an option: of the class, of its top group and of its bottom one."""

    all: float
    top: float
    bottom: float


@dataclass
class ItemResult:
    """`correct_rate` is the share with full marks, and `score_rate` the share of the points that were earned."""

    id: str | int
    kind: Kind
    key: str | None
    points: float
    lesson: str | None
    correct_rate: float | None
    score_rate: float | None
    discrimination: float | None
    suspect_key: str | None
    blank_rate: float
    unmarked: int
    options: dict[str, OptionShare]
    seconds: float | None  # the median
    slope: float | None = None
    intercept: float | None = None
    engine_answer: str | None = None
    engine_confidence: float | None = None

    @property
    def shown_correct_rate(self) -> float | None:
        """None for an essay, which is neither right nor wrong, and on which hardly anyone has full marks."""
        return None if self.kind == "essay" else self.correct_rate


@dataclass
class Analysis:
    """`reliability` is KR-20, and `model` the item response model that there were enough students for."""

    students: list[StudentResult]
    items: list[ItemResult]
    reliability: float | None
    full_marks: float
    mastery: dict[str, float]
    model: Model | None = None

    def to_json(self) -> dict[str, Any]:
        """What `mark --json` prints."""
        items = [vars(it) | {"options": {label: vars(own) for label, own in it.options.items()}} for it in self.items]
        return vars(self) | {"students": list(map(vars, self.students)), "items": items}


def analyse_scripts(
    questions: Sequence[Question], scripts: Sequence[Script], answers: Sequence[Answer] = ()
) -> Analysis:
    """Mark and analyse. The engine's `answers` give its opinion of each key, and any lessons that questions lack."""
    marks = [earned(questions, script) for script in scripts]
    points = np.array(marks, float).reshape(len(scripts), len(questions))  # NaN where unmarked
    worth, totals = np.array([points_of(question) for question in questions]), np.nansum(points, 1).round(4)
    items = [_item(question, at, scripts, points[:, at], totals) for at, question in enumerate(questions)]
    for item, answer in zip(items, answers, strict=False):
        item.engine_answer, item.engine_confidence = answer.answer, answer.confidence if answer.answer else None
        item.lesson = item.lesson or (answer.lesson.id if answer.lesson else None)
    taught, gained, possible = _points_by_lesson(items, points, worth)
    masteries = (_mastery(taught, *own) for own in zip(gained, possible, strict=True))
    results = zip(totals.tolist(), ranks(totals.tolist()), marks, masteries, strict=True)
    students = [StudentResult(script.id, script.name, *own) for script, own in zip(scripts, results, strict=True)]
    objective = [at for at, it in enumerate(items) if it.kind != "essay" and it.key and it.points]
    right = (points[:, objective] >= worth[objective]).astype(float)
    mastery = _mastery(taught, gained.sum(0), possible.sum(0))
    analysis = Analysis(students, items, _rounded(kr20(right)), float(worth.sum()), mastery)
    _add_model(analysis, right, objective)
    return analysis


def _item(question: Question, at: int, scripts: Sequence[Script], points: Floats, totals: Floats) -> ItemResult:
    responses, worth, is_marked = [script.responses[at] for script in scripts], points_of(question), ~np.isnan(points)
    rest, kind = totals - np.nan_to_num(points), kind_of(question)
    is_rated = bool(is_marked.any() and worth and (question.answer or kind == "essay"))
    is_right = (points[is_marked] >= worth).astype(float)
    measured = points[is_marked] if kind == "essay" else is_right
    seconds = [script.seconds[at] for script in scripts if at in script.seconds]
    is_blank = [not text.strip() and at not in it.awarded for text, it in zip(responses, scripts, strict=True)]
    return ItemResult(
        question.id,
        kind,
        question.answer,
        worth,
        question.lesson,
        correct_rate=_rounded(is_right.mean()) if is_rated else None,
        score_rate=_rounded(points[is_marked].mean() / worth) if is_rated else None,
        discrimination=_rounded(correlation(measured, rest[is_marked])) if is_rated else None,
        suspect_key=_suspect_key(question, responses, rest) if kind == "single" else None,
        blank_rate=round(sum(is_blank) / max(len(scripts), 1), 4),
        unmarked=int((~is_marked).sum()),
        options=_option_shares(question, responses, totals),
        seconds=round(median(seconds), 1) if seconds else None,
    )


def _suspect_key(question: Question, responses: Sequence[str], rest: Floats) -> str | None:
    if len(responses) < MIN_FOR_SUSPICION or question.answer not in question.options:
        return None
    chosen = np.array([[response == label for label in question.options] for response in responses])
    better = better_key(chosen, question.key_place, rest)
    return None if better is None else list(question.options)[better]


def _option_shares(question: Question, responses: Sequence[str], totals: Floats) -> dict[str, OptionShare]:
    order, size = np.argsort(-totals, kind="stable"), max(round(_EXTREME_SHARE * len(totals)), 1)
    found = {}
    for label in question.options if responses else ():
        chose = np.array([label in response for response in responses])[order]
        found[label] = OptionShare(*(round(float(part.mean()), 4) for part in (chose, chose[:size], chose[-size:])))
    return found


def _points_by_lesson(items: Sequence[ItemResult], points: Floats, worth: Floats) -> tuple[list[str], Floats, Floats]:
    """The lessons in the syllabus's order; and for each student and lesson, the marked points earned and possible."""
    places = {lesson: place for place, lesson in enumerate(lessons())}
    taught = sorted({it.lesson for it in items if it.lesson}, key=lambda it: (places.get(it, len(places)), it))
    counted = [[it.lesson == lesson and it.score_rate is not None for lesson in taught] for it in items]
    counts_for = np.array(counted, float).reshape(len(items), len(taught))
    return taught, np.nan_to_num(points) @ counts_for, (~np.isnan(points) * worth) @ counts_for


def _mastery(taught: Sequence[str], gained: Floats, possible: Floats) -> dict[str, float]:
    shares = zip(taught, gained.tolist(), possible.tolist(), strict=True)
    return {lesson: round(own / most, 4) for lesson, own, most in shares if most}


def _add_model(analysis: Analysis, right: Floats, places: Sequence[int]) -> None:
    """An item that everyone gets right, or wrong, has no finite estimate and is left out."""
    model = next((model for model, least in MIN_FOR_MODEL.items() if len(right) >= least), None)
    if not model or len(varying := np.flatnonzero(right.var(0))) < _MIN_MODELLED_ITEMS:
        return
    analysis.model, fit = model, fit_item_response(right[:, varying], model)
    for column, slope, intercept in zip(varying.tolist(), fit.slopes, fit.intercepts, strict=True):
        item = analysis.items[places[column]]
        item.slope, item.intercept = _rounded(slope), _rounded(intercept)
    for student, ability in zip(analysis.students, fit.abilities, strict=True):
        student.ability = _rounded(ability)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 4)
