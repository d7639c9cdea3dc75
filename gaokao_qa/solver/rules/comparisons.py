"""Amounts that make up a total: added up, or found from the total and their ratio."""

import re

from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.rules.working import Working, formula

_NOT_A_PLAIN_SUM = re.compile(
    "每|各|倍|比|平均|同样|一样|相等|半|剩|其中|两|既|都|也|又|还|再|少[了#]|第|行|排|列|[长宽]#.*宽|往返|路线|[前后]面|这样|周"
)
_ASKS_TOTAL = re.compile("(?:一共|总共|共|合计)[^,#]*(?:多少|几)")
_TIMES = re.compile(r"(?:其中|已知)?([^,.;#]+?)(?:正好|恰好)?[是为]([^,.;#]+?)的?#倍")
_RATIO = re.compile(r"(?:其中|已知)?([^,.;#]+?)[与和、]([^,.;#]+?)(?:之|的)?比[是为]#:#")
_MEASURE_WORD = re.compile("的|.数|数量|[质重]量|年龄|单价|价[钱格]")


def total(problem: Problem) -> list[Working]:
    """Amounts in one unit, each in a clause of its own, and how much they are in all."""
    *facts, question = re.split("[,.;]", problem.sketch)
    units = {quantity.unit for quantity in problem.quantities}
    if len(problem.values) < 2 or units != {problem.asked_unit} or "" in units or not _ASKS_TOTAL.search(question):
        return []
    if (
        any(not re.search(f"#{problem.asked_unit}", clause) or clause.count("#") > 1 for clause in facts)
        or "#" in question
    ):
        return []
    if _NOT_A_PLAIN_SUM.search(problem.sketch) or re.search("共|一[^共年班]|走|去|掉|[吃用卖借]了.*#", "".join(facts)):
        return []
    subject = question.split("共")[0].removesuffix("一").removesuffix("总")
    if (len(problem.values) > 2 and subject) or _is_new(question.split(problem.asked_unit)[-1], facts):
        return []
    return [Working(formula("+".join("{}" for _ in problem.values), *problem.values))]


def _is_new(thing: str, facts: list[str]) -> bool:
    """Whether the thing asked for is missing from one of the facts, like 腿 after hens and rabbits."""
    return bool(thing) and not all(set(thing) & set(fact) for fact in facts)


def share_of_total(problem: Problem) -> list[Working]:
    """One of two amounts, from their sum and either their ratio or how many times one is the other."""
    clauses = re.split("[,.;]", problem.sketch)
    counted = [clause for clause in clauses if "#" in clause]
    if (
        len(counted) != 2
        or counted[0].count("#") != 1
        or not re.search("共|之?和是", counted[0])
        or clauses[-1] in counted
    ):
        return []
    if found := _TIMES.fullmatch(counted[1]):
        templates = ("{0}/({1}+1)*{1}", "{0}/({1}+1)")
    elif found := _RATIO.fullmatch(counted[1]):
        templates = ("{0}*{1}/({1}+{2})", "{0}*{2}/({1}+{2})")
    else:
        return []
    names = [_MEASURE_WORD.sub("", name) for name in found.groups()]
    is_asked = [bool(name) and name in clauses[-1] for name in names]
    is_their_sum = all(name in counted[0] for name in names) and not re.search("各|分别|比|共|每", clauses[-1])
    if sum(is_asked) != 1 or not is_their_sum or problem.asks_share or problem.quantities[0].unit != problem.asked_unit:
        return []
    return [Working(formula(templates[is_asked.index(True)], *problem.values))]
