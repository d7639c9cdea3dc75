"""Answers a multiple-choice word problem whose options are numbers."""

import re
from dataclasses import dataclass
from functools import cache

from gaokao_qa.errors import InputError
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.quantities import Quantity, clean, extract_quantities
from gaokao_qa.solver.restating import restate
from gaokao_qa.solver.solution import Solution
from gaokao_qa.solver.solver import Solver, calculate, solve_by_rule
from gaokao_qa.solver.units import conversion
from gaokao_qa.solver.values import same_values

MIN_CONFIDENCE = 0.05
MAX_OPTION_LENGTH = 40
# Questions on a figure, and geography and biology questions whose numbers follow from knowledge, not from the text.
_NOT_A_WORD_PROBLEM = re.compile(
    r"[如下右左上读]图|图[中示\d]|[下右]表"
    "|°|[经纬][度线]|海拔|时区|区时|北京时间|地方时|太阳高度|人口容量"
    "|基因|染色体|碱基|氨基酸|细胞|遗传|种群|营养级|[杂自测]交|交配"
)
# History and politics, whose counts are remembered and not worked out. Only the years between two dates can be.
_HUMANITIES = re.compile(
    "公元|世纪|[秦汉晋隋唐宋辽元明清王][朝代初末]|[东西][周汉晋]|[南北]宋|春秋|战国|民国|皇帝|贵族|封[地建]|赋税|科举|年间|年号"
    "|条约|战争|战役|革命|起义|变法|改革(?!开放)|殖民|帝国|王国|红军|抗[日战]|[一二]战|苏联|历史上|史[料载]|当时的"
    "|联合国|安理会|[成会]员国|欧盟|宪法|法律|法[令案典]|[议国]会|议[员席]|选举权|人大|政协|共产党|国民党|政府规定"
    "|劳动生产率|价值[总量]|必要劳动|汇率|[贬升]值|通货|货币|恩格尔"
)
_YEAR = re.compile(r"(?:1[0-8]\d|19[0-7])\d年|公元前?\d")


@dataclass(frozen=True)
class Choice:
    """The option that an equation gives, and the solver's confidence in it."""

    label: str
    confidence: float
    equation: str


def choose_option(stem: str, options: dict[str, str]) -> Choice | None:
    """The option that solves the stem. None if this is no word problem with numeric options, or no equation fits one.

    No weights are loaded until the question has passed as a word problem.
    """
    try:
        numbers = {label: number for label, text in options.items() if (number := _number(text))}
        if len(numbers) != len(options) or len(options) < 2:
            return None
        problem = Problem.read(_with_unit(stem, {number.unit for number in numbers.values()}))
    except InputError:
        return None
    for solution in _solutions(problem):
        for label, number in numbers.items():
            fits = same_values(solution.values, [number.value * conversion(number.unit, problem.asked_unit)])
            if fits and solution.equation and solution.confidence >= MIN_CONFIDENCE:
                return Choice(label, solution.confidence, solution.equation)
    return None


def _solutions(problem: Problem) -> list[Solution]:
    if _NOT_A_WORD_PROBLEM.search(problem.text):
        return []
    if _HUMANITIES.search(problem.text) or _YEAR.search(problem.text):
        is_span = len(_YEAR.findall(problem.text)) == 2 and problem.asked_unit == "年"
        exact = solve_by_rule(problem, restate(problem)) if is_span else None
        return [exact] if exact else []
    if exact := calculate(problem) or solve_by_rule(problem, restate(problem)):
        return [exact]
    return _solver().rank(problem) if sum(not _is_year(quantity) for quantity in problem.quantities) > 1 else []


@cache
def _solver() -> Solver:
    return Solver()


def _number(option: str) -> Quantity | None:
    """The quantity of an option that holds nothing else but its unit, and is not a year."""
    match extract_quantities(option[:MAX_OPTION_LENGTH]):
        case [quantity] if quantity.start == 0 and not _is_year(quantity):
            rest = clean(option)[quantity.end :].removeprefix(quantity.unit).rstrip(".;")
            return quantity if re.fullmatch(r"[^\d纪代]?|/\D{1,2}", rest) else None
    return None


def _is_year(quantity: Quantity) -> bool:
    return quantity.unit == "年" and quantity.value > 200


def _with_unit(stem: str, units: set[str]) -> str:
    """Makes a question of a stem that ends in a blank or breaks off: 还剩( ) becomes 还剩多少千克."""
    if re.search("多少|几|[(（]\\s*[)）]|_", body := stem.rstrip("（()） \u3000\t\n_。．.?？")):
        return stem
    return f"{body}多少{min(units) if len(units) == 1 else ''}"
