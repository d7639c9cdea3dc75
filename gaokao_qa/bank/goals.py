"""A blueprint and a bank as numbers: which question may go in which section, and what each adds to each goal."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaokao_qa.bank.blueprint import Blueprint, Part
from gaokao_qa.bank.terms import Array
from gaokao_qa.bank.traits import difficulty_of, lacks_figure, number_in, type_of
from gaokao_qa.common.subjects import subject_in
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.text import fold

_TYPE_NAMES = {"单项选择": "单选", "多项选择": "多选"}


class Slot(NamedTuple):
    """A question, by its place in the bank, in a section that it may fill."""

    at: int
    section: int


class Goal(NamedTuple):
    """The `values` of a paper's slots should add up to between `low` and `high`."""

    name: str
    topic: str
    values: Array
    target: float
    low: float
    high: float
    unit: float  # a miss this large costs the goal's whole weight

    def miss(self, total: float) -> float:
        """How far a total lies outside the bounds."""
        return round(max(self.low - total, total - self.high, 0), 5)

    def describe(self, total: float) -> str:
        """The goal beside a paper's total."""
        style = ".0%" if self.name in ("topics", "theme") else ".3g"
        wanted = (
            f"at least {self.low:{style}}" if self.high == math.inf else f"{self.low:{style}} to {self.high:{style}}"
        )
        return f"{self.name} {self.topic}".strip() + f": {total:{style}}, wanted {wanted}"


def find_slots(questions: Sequence[Question], blueprint: Blueprint, groups: Array) -> list[Slot]:
    """Every usable question in each section of its type. A section that the bank cannot fill is an error."""
    slots = []
    for section, part in enumerate(blueprint.sections):
        faults = [_fault(question, part, blueprint) for question in questions]
        usable = [at for at, fault in enumerate(faults) if not fault]
        needed, distinct = part.count * blueprint.papers, len(set(groups[usable]))
        if distinct < needed:
            reasons = Counter(filter(None, faults)) + Counter({"near-duplicate": len(usable) - distinct})
            left_out = ", ".join(f"{reason} ({count})" for reason, count in reasons.most_common(8)) or "none"
            raise InputError(
                f"section {section + 1} ({part.type or 'any type'}) needs {needed} questions for {blueprint.papers} "
                f"paper(s), and the bank has {distinct}; left out: {left_out}",
                "too_few_questions",
                advice=f"第 {section + 1} 大题（{part.type or '不限题型'}）需要 {needed} 道题，符合条件又不重复的只有 "
                f"{distinct} 道。请减少题数，或放宽范围。",
            )
        slots += [Slot(at, section) for at in usable]
    return slots


def find_goals(questions: Sequence[Question], blueprint: Blueprint, slots: Sequence[Slot]) -> Iterator[Goal]:
    """Shares and mean difficulty count by points."""
    placed = [(questions[at], blueprint.sections[section]) for at, section in slots]
    shares, slack = np.array([part.points for _, part in placed]) / blueprint.points, blueprint.tolerance

    def near(name: str, values: Array, target: float, unit: float, topic: str = "") -> Goal:
        margin = getattr(slack, name) if target or not topic else 0
        return Goal(name, topic, values, target, max(target - margin, 0), target + margin, unit)

    topics = np.array([question.topic or "" for question, _ in placed])
    for topic, share in blueprint.topic_shares.items():
        if share and topic not in topics:
            known = ", ".join(sorted({question.topic for question in questions if question.topic})[:30]) or "none"
            message = f"topics: no usable question has the topic {topic}; the bank's topics: {known}"
            raise InputError(message, "no_topic", advice=f"符合条件的题里没有“{topic}”专题的。")
        yield near("topics", shares * (topics == topic), share, 2, topic)
    if blueprint.difficulty is not None:
        levels = np.array([difficulty_of(question) for question, _ in placed])
        yield near("difficulty", shares * levels, blueprint.difficulty, np.ptp(levels) or 1)
    if blueprint.minutes:
        times = np.array([number_in(question, "minutes") or part.minutes for question, part in placed])
        yield near("minutes", times, blueprint.minutes, blueprint.minutes)
    if theme := blueprint.theme:
        words = list(map(fold, theme.words))
        texts = (fold(" ".join([it.text, str(it.extra.get("theme", "")), *it.knowledge_points])) for it, _ in placed)
        fits = np.array([any(word in text for word in words) for text in texts])
        yield Goal("theme", "", shares * fits, theme.share, theme.share, math.inf, 1)


def _fault(question: Question, part: Part, blueprint: Blueprint) -> str:
    """Why a question cannot go in a section, or an empty string."""
    if part.type and _type_name(part.type) not in _types_of(question):
        return f"type {type_of(question)}"
    if blueprint.subject and question.subject != (subject_in(blueprint.subject) or blueprint.subject):
        return f"subject {question.subject or 'not given'}"
    if blueprint.topics and question.topic not in blueprint.topics:
        return f"topic {question.topic or 'not given'}"
    if lacks_figure(question):
        return "needs a figure"
    if blueprint.difficulty is not None and difficulty_of(question) is None:
        return "no difficulty"
    if blueprint.minutes and not (number_in(question, "minutes") or part.minutes):
        return "no minutes, on the question or the section"
    return ""


def _types_of(question: Question) -> set[str]:
    """The types of section that it may go in: its own, and the broader or narrower one that its options show."""
    own = _type_name(type_of(question))
    if not question.options:
        return {own, "非选择"}
    return {own, "选择", _type_name(type_of(replace(question, type=None))) if own == "选择" else own}


def _type_name(name: str) -> str:
    name = name.removesuffix("题")
    return _TYPE_NAMES.get(name, name)
