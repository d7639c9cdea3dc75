"""Parallel papers that meet a blueprint."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from gaokao_qa.bank.blueprint import Blueprint
from gaokao_qa.bank.duplicates import duplicate_groups
from gaokao_qa.bank.goals import Goal, find_goals, find_slots
from gaokao_qa.bank.programme import Programme
from gaokao_qa.bank.terms import Array
from gaokao_qa.bank.traits import difficulty_of
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.questions.passages import together


class Paper(NamedTuple):
    """The questions of each section, easiest first, and the paper's total for each goal."""

    letter: str
    sections: list[list[Question]]
    totals: list[tuple[Goal, float]]

    @property
    def missed(self) -> list[str]:
        """The weighted goals that it does not meet."""
        return [goal.describe(total) for goal, total in self.totals if goal.miss(total)]


def assemble_papers(questions: Sequence[Question], blueprint: Blueprint, seed: int = 0) -> list[Paper]:
    """Papers that share no question or near-duplicate. An impossible blueprint raises InputError, naming the goal.

    A seeded sample of the bank is tried first, and larger ones up to the whole only while a goal is missed.
    """
    groups = duplicate_groups(questions)
    slots = find_slots(questions, blueprint, groups)
    goals = list(find_goals(questions, blueprint, slots))
    programme = Programme(blueprint, slots, groups, goals)

    def paper(letter: str, chosen: Array) -> Paper:
        order = sorted((slots[at] for at in chosen), key=lambda slot: difficulty_of(questions[slot.at]) or 0)
        sections = [
            together(questions[at] for at, own in order if own == part) for part in range(len(blueprint.sections))
        ]
        return Paper(letter, sections, [(goal, float(goal.values[chosen].sum())) for goal in goals])

    weights = blueprint.goal_weights
    papers: list[Paper] = []
    for pool in programme.pools(np.random.default_rng(seed)):
        papers = list(map(paper, ascii_uppercase, programme.solve(pool, weights))) or papers
        if papers and not any(it.missed for it in papers):
            break
    if papers:
        return papers
    strict = [goal.name for goal in goals if goal.name not in weights]
    nearest = programme.solve(pool, dict.fromkeys(strict, 1.0) | dict.fromkeys(weights, 0.0))
    if not nearest:
        message = "sections: together they need more distinct questions than the bank has"
        raise InputError(message, "too_few_questions", advice="各大题加起来，题库里不重复的题不够。请减少题数。")
    worst = [(goal, max((goal.values[chosen].sum() for chosen in nearest), key=goal.miss)) for goal in goals]
    lines = [goal.describe(total) for goal, total in worst if goal.name in strict and goal.miss(total)]
    advice = "Change that goal, widen its tolerance, or give it a weight so that it may be missed."
    raise InputError("\n  ".join(["the blueprint cannot be met; the nearest papers have", *lines]) + f"\n{advice}")
