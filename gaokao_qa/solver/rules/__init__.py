"""Kinds of problem that have a formula. A rule applies only if it accounts for every number in the problem."""

from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.rules import amounts, comparisons, formulas, shapes, times
from gaokao_qa.solver.rules.working import Working

_RULES = (
    amounts.conversion,
    amounts.bare_conversion,
    times.time_between,
    times.time_of_day,
    times.days_between,
    times.weekday,
    times.years,
    times.ages,
    shapes.mensuration,
    formulas.series,
    formulas.digits,
    formulas.by_wording,
    amounts.grouping,
    amounts.tally,
    amounts.spent,
    comparisons.total,
    comparisons.share_of_total,
)


def by_rule(problem: Problem) -> list[Working]:
    """The working for each thing asked, or nothing if no rule applies."""
    return next((workings for rule in _RULES if (workings := rule(problem))), [])
