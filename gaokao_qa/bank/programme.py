"""The integer programme that picks all the papers at once, solved by HiGHS."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from gaokao_qa.bank.blueprint import Blueprint
from gaokao_qa.bank.goals import Goal, Slot
from gaokao_qa.bank.terms import Array
from gaokao_qa.errors import InputError

_SECONDS = 20  # for each solve
_SPARE = 3  # the first pool holds about this many times the questions needed
_INFEASIBLE = 2


class Programme:
    """One 0/1 variable for each paper and slot; then, for each goal, the worst miss, which keeps papers alike."""

    def __init__(self, blueprint: Blueprint, slots: list[Slot], groups: Array, goals: list[Goal]) -> None:
        self._papers, self._goals = blueprint.papers, goals
        self._counts = np.array([part.count for part in blueprint.sections])
        self._groups, self._sections = groups[[slot.at for slot in slots]], np.array([slot.section for slot in slots])
        self._values = np.array([goal.values for goal in goals]).reshape(len(goals), len(slots))

    def pools(self, random: np.random.Generator) -> Iterator[Array]:
        """Ever larger samples of slots, which take in turn from each kind: alike in section and roughly in values."""
        order = random.permutation(len(self._sections))
        bins = np.ceil(self._values / np.abs(self._values).max(1, keepdims=True, initial=1e-9) * 5)
        seen: Counter[tuple[float, ...]] = Counter()
        turns = []
        for kind in map(tuple, np.vstack([self._sections, bins]).T[order].tolist()):
            turns.append(seen[kind])
            seen[kind] += 1
        order = order[np.argsort(turns, kind="stable")]
        by_section = [order[self._sections[order] == section] for section in range(len(self._counts))]
        for spare in (_SPARE, _SPARE**2, len(order)):
            sizes = self._counts * self._papers * spare
            pool = np.concatenate([own[:size] for own, size in zip(by_section, sizes, strict=True)])
            yield random.permutation(pool)
            if len(pool) == len(order):
                return

    def solve(self, pool: Array, weights: Mapping[str, float]) -> list[Array]:
        """Each paper's slots with the least weighted miss; none if the goals without a weight cannot be met."""
        papers, goals, size = self._papers, self._goals, len(pool)
        each, slack = sparse.eye_array(papers), sparse.vstack([sparse.eye_array(len(goals))] * papers)
        groups = np.unique(self._groups[pool], return_inverse=True)[1]
        once = sparse.coo_array((np.ones(size), (groups, np.arange(size))))
        sections = np.arange(len(self._counts))[:, None] == self._sections[pool]
        totals, counts = sparse.kron(each, self._values[:, pool]), np.tile(self._counts, papers)
        rules = [
            (sparse.hstack([once] * papers), None, 0, 1),
            (sparse.kron(each, sections.astype(float)), None, counts, counts),
            (totals, slack, [goal.low for goal in goals] * papers, np.inf),
            (totals, -slack, -np.inf, [goal.high for goal in goals] * papers),
        ]
        binary = [1] * size * papers
        result = milp(
            [0] * len(binary) + [weights.get(goal.name, 0) / goal.unit for goal in goals],
            integrality=binary + [0] * len(goals),
            bounds=Bounds(0, binary + [np.inf if goal.name in weights else 0 for goal in goals]),
            constraints=[
                LinearConstraint(
                    sparse.hstack([left, sparse.coo_array((left.shape[0], len(goals))) if right is None else right]),
                    low,
                    high,
                )
                for left, right, low, high in rules
            ],
            options={"time_limit": _SECONDS, "node_limit": 500, "mip_rel_gap": 0.02},
        )
        if result.x is not None:
            return [pool[row > 0.5] for row in result.x[: len(binary)].reshape(papers, size)]
        if result.status != _INFEASIBLE:
            message = "no papers were found in time; widen the tolerances, or give the goals weights"
            raise InputError(message, "too_slow", advice="没能在限定时间内组出试卷。请减少要求后再试。")
        return []
