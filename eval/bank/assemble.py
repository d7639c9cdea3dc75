"""Three papers of 50 from 10,000 real questions, against random draws of the same sizes."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from eval.baidu import baidu_questions
from eval.bank.data import timed
from eval.data import data_folder
from gaokao_qa.bank import Blueprint, assemble_papers
from gaokao_qa.bank.duplicates import duplicate_groups
from gaokao_qa.bank.goals import find_goals, find_slots

_TYPES = ("甲类", "乙类", "丙类")
_SEEDS, _DRAWS = 10, 1000


def run() -> dict[str, Any]:
    """Every goal is strict. The bank has one type and no times, so types are dealt out and minutes follow length."""
    random, real = np.random.default_rng(0), baidu_questions(data_folder())
    bank = [
        replace(real[at], type=_TYPES[at % 3], extra={"minutes": round(0.5 + len(real[at].text) / 100, 1)})
        for at in random.permutation(len(real))[:10_000]
    ]
    topics, counts = np.unique([str(question.topic) for question in bank], return_counts=True)
    blueprint = Blueprint.model_validate(
        {
            "papers": 3,
            "sections": [
                {"type": name, "count": count, "points": points}
                for name, count, points in zip(_TYPES, (30, 15, 5), (1, 3, 5), strict=True)
            ],
            "topics": dict(zip(topics.tolist(), (counts / counts.sum()).tolist(), strict=True)),
            "difficulty": 1.8,
            "minutes": 90,
            "theme": {"words": ["环境", "生态"], "share": 0.1},
            "tolerance": {"topics": 0.03},
        }
    )
    groups = duplicate_groups(bank)
    slots = find_slots(bank, blueprint, groups)
    goals = list(find_goals(bank, blueprint, slots))
    slot_of = {bank[slot.at].id: at for at, slot in enumerate(slots)}

    def judge(sets: list[list[list[int]]]) -> dict[str, Any]:
        papers = [paper for own in sets for paper in own]
        missed = [{goal.name for goal in goals if goal.miss(goal.values[paper].sum())} for paper in papers]
        met = {goal.name: np.mean([goal.name not in it for it in missed]) for goal in goals}
        distinct = [len({groups[slots[at].at] for paper in own for at in paper}) == 150 for own in sets]
        return {
            "papers_meeting": met | {"all": np.mean([not it for it in missed])},
            "sets_without_near_duplicates": np.mean(distinct),
        }

    runs = [timed(partial(assemble_papers, bank, blueprint, seed)) for seed in range(_SEEDS)]
    solved = [[[slot_of[it.id] for own in paper.sections for it in own] for paper in papers] for papers, _ in runs]
    sections = np.array([slot.section for slot in slots])
    drawn = [
        np.hstack(
            [
                random.choice(np.flatnonzero(sections == at), (3, part.count), replace=False)
                for at, part in enumerate(blueprint.sections)
            ]
        ).tolist()
        for _ in range(_DRAWS)
    ]
    times = {key: {"median": np.median(own := [time[key] for _, time in runs]), "max": max(own)} for key in runs[0][1]}
    return {
        "topics": len(topics),
        "seeds": _SEEDS,
        "draws": _DRAWS,
        "time": times,
        "solver": judge(solved),
        "random": judge(drawn),
    }
