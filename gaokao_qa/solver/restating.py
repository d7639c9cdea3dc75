"""Restates a problem in the terms that the methods know: plain numbers, and one unit for each thing measured."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from gaokao_qa.common.numerals import NUMBER, read_number
from gaokao_qa.solver.clock import clocks, minutes_between
from gaokao_qa.solver.expression import Expression, Node, evaluate, format_number, substitute
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.units import MEASURES, UNIT, ratio

Edit = tuple[int, int, Expression | None, str]  # From where to where; the number to write there; the words after it.

_POWERS = {"area": 2, "volume": 3}
_MEASURE = "|".join(sorted(MEASURES, key=len, reverse=True))
_PER_UNIT = re.compile(rf"(?:每|/|(?<![十百千第零])一)个?({_MEASURE}|分(?![米钟之])|时)(?![a-z])")
_ASKED_MEASURE = re.compile(rf"(?:多少|几)个?({_MEASURE})")
_SOLID = re.compile("[长正立]方|圆[柱锥]|棱长|底面|[深高宽][是为]?\\d")
_MYRIADS = {"千": 1000, "万": 10**4, "亿": 10**8}
_IN_MYRIADS = re.compile(
    rf"({NUMBER}|多少|几)([万亿]|千(?![米克瓦]))?(?:(?<=万)(\d{{4}}|\d千))?(?![万亿])(?=({UNIT}|[册字票]|))"
)
_PLACES = re.compile(
    r"[,(]?(?:得数|结果|答案)?(?:保留|精确到)(?:(?P<places>[一二两三123])位小数|(?P<zeros>0\.0*)1(?!%)|整[^,.)?]{1,4}|个位)\)?"
)
_SPELLED = re.compile(rf"(?<![第每同这])({NUMBER})(?=楼|[边角]形的?(?:内角|对角))|(?<=对折)一(?=次)")
_ONE_MORE = re.compile("(?<=[了去来走掉他她])一(?=(.)(?![,.]?[每各]))")
_AND_A_HALF = re.compile(rf"({NUMBER})([米斤吨天年岁元升]|千[米克]|公[斤里]|小时|分钟)半(?![径圆小天])")
_COMPOUND = re.compile(rf"(?<![\d./第十百千])(?=({NUMBER})个?({UNIT})[零又]?({NUMBER})个?({UNIT}|(?=[,.;?])))")


@dataclass(frozen=True)
class Restated:
    """A problem in plainer terms, and the way back from an equation for it to one for the problem as written."""

    problem: Problem
    origins: dict[Fraction, Expression] = field(default_factory=dict)  # how each new number was worked out
    factor: Fraction = Fraction(1)  # turns the answer into the unit asked for
    places: int | None = None  # the decimal places asked for

    def edited(self, edits: Iterable[Edit]) -> "Restated":
        """With parts of the text replaced."""
        text, origins = self.problem.text, dict(self.origins)
        for start, end, number, words in sorted(edits, key=lambda edit: -edit[0]):
            if isinstance(number, Node):
                origins[evaluate(number)] = self.traced(number)
            text = text[:start] + ("" if number is None else format_number(evaluate(number))) + words + text[end:]
        return self if text == self.problem.text else replace(self, problem=Problem.of(text), origins=origins)

    def traced(self, equation: Expression) -> Expression:
        """An equation with each new number replaced by its working."""
        return substitute(equation, lambda leaf: self.origins.get(leaf, leaf) if isinstance(leaf, Fraction) else leaf)

    def finished(self, answer: Expression) -> Expression:
        """An answer in the unit and to the places asked for."""
        answer = scaled(answer, self.factor)
        return answer if self.places is None else Node("round", answer, Fraction(self.places))


def scaled(number: Expression, factor: Fraction) -> Expression:
    """The product, written as a multiplication or division by a number above 1."""
    return number if factor == 1 else Node("*", number, factor) if factor > 1 else Node("/", number, 1 / factor)


def restate(problem: Problem) -> Restated:
    """The problem itself where there is nothing to restate."""
    restated = Restated(problem)
    for step in (_note_places, _spell_digits, _add_halves, _expand_myriads, _join_compounds, _time_spans, _unify_units):
        restated = step(restated)
    return restated


def _note_places(given: Restated) -> Restated:
    """Takes out 得数保留两位小数."""
    if not (found := _PLACES.search(given.problem.text)) or re.search("百分|%|四舍五入|近似", given.problem.text):
        return given
    places = int(read_number(found["places"])) if found["places"] else len(found["zeros"] or "0") - 1
    return replace(given.edited([(*found.span(), None, "")]), places=places)


def _spell_digits(given: Restated) -> Restated:
    """Writes in digits the numerals that count here, though mostly they do not: 三楼, 飞走一只."""
    problem = given.problem
    found = list(_SPELLED.finditer(problem.text))
    if len(problem.values) == 1 and problem.quantities[0].unit == problem.asked_unit:
        found += [
            it for it in _ONE_MORE.finditer(problem.text, problem.quantities[0].end) if it[1] == problem.asked_unit
        ]
    return given.edited((*it.span(), read_number(it[0]), "") for it in found)


def _add_halves(given: Restated) -> Restated:
    """三米半 becomes 3.5米."""
    found = _AND_A_HALF.finditer(given.problem.text)
    return given.edited((*it.span(), read_number(it[1]) + Fraction(1, 2), it[2]) for it in found)


def _expand_myriads(given: Restated) -> Restated:
    """1.2万人 becomes 12000人, unless every number of 人 is in 万."""
    found = list(_IN_MYRIADS.finditer(given.problem.text))
    edits: list[Edit] = []
    factor = given.factor
    for it in found:
        scales = {other[2] for other in found if other[4] == it[4]}
        if not it[2] or (len(scales) == 1 and not it[3]) or not (it[4] or None not in scales):
            continue
        if it[1] in ("多少", "几"):
            factor /= _MYRIADS[it[2]]
            edits.append((*it.span(2), None, ""))
        else:
            number = scaled(read_number(it[1]), Fraction(_MYRIADS[it[2]]))
            rest = Fraction((it[3] or "0").replace("千", "000"))
            edits.append((*it.span(), Node("+", number, rest) if rest else number, ""))
    return replace(given.edited(edits), factor=factor)


def _join_compounds(given: Restated) -> Restated:
    """3米5厘米 becomes 305厘米, and 1米35 becomes 135厘米."""
    text = given.problem.text
    times = [range(clock.start, clock.end) for clock in clocks(text)]
    for found in _COMPOUND.finditer(text):
        large, small = found[2], found[4] or ("厘米" if found[2] == "米" and len(found[3]) == 2 else "")
        step, is_date = ratio(large, small), small in ("月", "日") and text[found.end(3)] != "个"
        if (
            step
            and step > 1
            and not is_date
            and read_number(found[3]) < step
            and not any(found.start() in time for time in times)
        ):
            number = Node("+", scaled(read_number(found[1]), step), read_number(found[3]))
            name = "分钟" if small == "分" and "时" in large else "个月" if small == "月" else small
            return _join_compounds(given.edited([(found.start(), found.end(4), number, name)]))
    return given


def _time_spans(given: Restated) -> Restated:
    """Two clock times, among other numbers, become the time between them."""
    text = given.problem.text
    times = clocks(text)
    if len(times) != 2 or not re.search("每小?时|每分|/小?时|速度", text):
        return given
    first, second = times
    span, unit = minutes_between(first, second), "分钟"
    if "每分" not in text:
        span, unit = Node("/", span, Fraction(60)), "小时"
    if text[first.end : second.start] in ("到", "至", "-", "~"):
        return given.edited([(first.start - text[: first.start].endswith("从"), second.end, span, unit)])
    return given.edited([(first.start, first.end, None, ""), (second.start, second.end, span, f"{unit}后")])


def _unify_units(given: Restated) -> Restated:
    """Puts all lengths, areas and volumes on one scale, and likewise masses, times and money."""
    for family in ("length", "mass", "time", "money", "volume"):
        given = _unify(given, family)
    return given


def _unify(given: Restated, family: str) -> Restated:
    text = given.problem.text
    kinds = {family} if family != "length" else {"length", "area", *(["volume"] if _SOLID.search(text) else [])}
    powers = {
        unit: _POWERS.get(kind, 1) if family == "length" else 1 for unit, (kind, _) in MEASURES.items() if kind in kinds
    }
    sizes = {unit: _side(unit) if family == "length" else MEASURES[unit][1] for unit in powers}
    amounts = [quantity for quantity in given.problem.quantities if quantity.unit in sizes]
    asked = [found for found in _ASKED_MEASURE.finditer(text) if found[1] in sizes]
    named = ({"分": "分钟", "时": "小时"}.get(unit, unit) for unit in _PER_UNIT.findall(text))
    fixed = {sizes[unit] for unit in named if unit in sizes}  # 每千克 has no number to convert
    stated = {sizes[quantity.unit] for quantity in amounts}
    if len(fixed) > 1 or len(asked) > 1 or not stated or len(stated | fixed | {sizes[it[1]] for it in asked}) == 1:
        return given
    size = min(fixed or stated)

    def name(unit: str) -> str:
        """A unit of the chosen size. None is 100 metres long, but the methods need only the same name throughout."""
        alike = [other for other in sizes if powers[other] == powers[unit]]
        return next((other for other in alike if sizes[other] == size), alike[0])

    def factor(unit: str) -> Fraction:
        return (sizes[unit] / size) ** powers[unit]

    edits: list[Edit] = [
        (it.start, it.end + len(it.unit), scaled(it.value, factor(it.unit)), name(it.unit))
        for it in amounts
        if factor(it.unit) != 1
    ]
    edits += [(*it.span(1), None, name(it[1])) for it in asked if factor(it[1]) != 1]
    return replace(given.edited(edits), factor=given.factor / (factor(asked[0][1]) if asked else 1))


def _side(unit: str) -> Fraction:
    """In metres, the length of a unit or the side of its square or cube."""
    kind, size = MEASURES[unit]
    power = _POWERS.get(kind, 1)
    in_metres = size / (MEASURES["立方米"][1] if kind == "volume" else 1)
    return next(side for side in (Fraction(10) ** n for n in range(-3, 4)) if side**power == in_metres)
