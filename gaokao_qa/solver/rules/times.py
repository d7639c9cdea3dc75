"""Clock times, dates, years and ages."""

import calendar
import re
from fractions import Fraction

from gaokao_qa.common.numerals import NUMBER, read_number
from gaokao_qa.solver.clock import Clock, clocks, minutes_between
from gaokao_qa.solver.expression import Expression, Node, evaluate
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.quantities import Quantity
from gaokao_qa.solver.restating import scaled
from gaokao_qa.solver.rules.working import Working, formula, in_two_units
from gaokao_qa.solver.units import ratio

_ASKS_SPAN = re.compile(r"(?:多少|几)个?(小时|时|分钟|分)(?:零?(?:多少|几)(分))?|多[长少]时间|多久")
_NOT_A_PLAIN_SPAN = re.compile("追|相遇|[时分秒]针|提前|晚点|迟到|一周|星期|[快慢]")
_ASKS_CLOCK = re.compile(r"几点|几时|什么时[候间刻]|时刻|多少时多少分")
_ENDS = "到|结束|下课|放学|散场|完|关门|下班|醒|起床"
_DATE = re.compile(rf"(?:(?P<year>\d{{4}})年)?(?:(?P<month>{NUMBER})月)?(?P<day>{NUMBER})[日号]")
_WEEKDAYS = "一二三四五六日"
_FIRST_YEAR = 500  # A smaller number of years is a duration, unless it follows 公元.
_COMMON_YEAR = 2023


def _others(problem: Problem, times: list[Clock]) -> list[Quantity]:
    return [it for it in problem.quantities if not any(time.start <= it.start < time.end for time in times)]


def time_between(problem: Problem) -> list[Working]:
    """How long it is from one clock time to another, less any rest; or the sum of two such spans."""
    times, asked = clocks(problem.text), _ASKS_SPAN.search(problem.text)
    if len(times) not in (2, 4) or not asked or _NOT_A_PLAIN_SPAN.search(problem.text):
        return []
    first_part, second_part = problem.text[: times[1].start], problem.text[times[1].start : asked.start()]
    tells_the_end_first = re.search("到[校达]|结束", first_part) and re.search("出发|开始", second_part)
    if tells_the_end_first and len(times) == 2:
        times.reverse()
    span = minutes_between(*times[:2])
    if len(times) == 4:
        span = Node("+", span, minutes_between(*times[2:]))
    for other in _others(problem, times):
        minutes, is_rest = ratio(other.unit, "分钟"), re.search("(?:休息|停留?|午休)了?$", problem.text[: other.start])
        if not (minutes and is_rest):
            return []
        span = Node("-", span, scaled(other.value, minutes))
    if asked[2]:
        return in_two_units(span, "小时", "分")
    in_hours = "时" in asked[1] if asked[1] else evaluate(span) % 60 == 0
    return [Working(Node("/", span, Fraction(60)), "小时") if in_hours else Working(span, "分钟")]


def time_of_day(problem: Problem) -> list[Working]:
    """The hour and minute at which something ends or began."""
    times, asked = clocks(problem.text), _ASKS_CLOCK.search(problem.text)
    others = _others(problem, times)
    if len(times) != 1 or len(others) != 1 or not asked or not (minutes := ratio(others[0].unit, "分钟")):
        return []
    if re.search("每隔|[时分]针|[快慢]", problem.text):
        return []
    question = re.split("[,.;]", problem.text.rstrip(".?"))[-1]
    is_earlier = re.search("提前|[钟时分]前", problem.text) or (
        re.search("开始|出发|开[出演]|起飞|离|最[晚迟]|睡|上[课班]", question)
        and not re.search(f"{_ENDS}|推迟|晚点", question)
    )
    moment: Expression = Node("-" if is_earlier else "+", times[0].minutes, scaled(others[0].value, minutes))
    if not 0 <= evaluate(moment) < 24 * 60:
        moment = formula("mod({0}, 24*60)", moment)
    return in_two_units(moment, "时", "分")


def days_between(problem: Problem) -> list[Working]:
    """The days from one date to another. Both ends count if they are asked for in all, as for a holiday."""
    dates = list(_DATE.finditer(problem.text))
    has_other_numbers = re.search(r"\d", _DATE.sub("", problem.text))
    if len(dates) != 2 or problem.asked_unit != "天" or not dates[0]["month"] or has_other_numbers:
        return []
    start, end = dates
    first, last = (int(read_number(date["month"] or start["month"])) for date in dates)
    months = range(first, last)
    may_be_leap = 2 in months and not start["year"]
    if not 1 <= first <= last <= 12 or may_be_leap or end["year"] not in (None, start["year"]):
        return []
    terms = [calendar.monthrange(int(start["year"] or _COMMON_YEAR), month)[1] for month in months]
    days = "+".join(map(str, [*terms, read_number(end["day"])])) + f"-{read_number(start['day'])}"
    is_exclusive = re.search("相[隔差距]|经过|还有|再过|开学|[早晚大小](?:多少|几)", problem.text)
    return [Working(formula(days if is_exclusive else f"{days}+1"))]


def weekday(problem: Problem) -> list[Working]:
    """The day of the week so many days on, from 1 for Monday."""
    found = re.fullmatch(
        r"今天是?(?:星期|周)([一二三四五六日天]),(?:再?过了?#天后?|#天[以之]?后),?是(?:星期|周)几", problem.sketch
    )
    if not found:
        return []
    today = Fraction(_WEEKDAYS.index(found[1].replace("天", "日")) + 1)
    return [Working(formula("mod({0}+{1}-1, 7)+1", today, *problem.values), "")]


def years(problem: Problem) -> list[Working]:
    """The years between two years, or the year some time before or after one. There was no year 0."""
    text = problem.text
    numbers = [it for it in problem.quantities if not re.match("[月日号]", text[it.end :])]
    dated = [
        it
        for it in numbers
        if it.unit == "年" and (it.value >= _FIRST_YEAR or re.search("公元前?$|[到至—~-]前$", text[: it.start]))
    ]
    if len(numbers) != 2 or not dated or re.search("闰|平年|每|倍|世纪", text):
        return []
    if len(dated) == 2 and re.search("(?:多少|几)(?:年|周年|周?岁)|多大|多久", text):
        is_bc = [text[: it.start].endswith("前") for it in dated]
        early, late = sorted(it.value for it in dated)
        return [Working(formula("{1}+{0}-1" if is_bc[0] != is_bc[1] else "{1}-{0}", early, late))]
    if len(dated) == 1 and re.search("哪一?年|几几年|是(?:公元)?多少年", text) and "公元前" not in text:
        (span,) = (it for it in numbers if it not in dated)
        if span.unit in ("年", "岁", "周"):
            is_dated_start = re.search("出生|生于|成立|建[成立于]|开始|爆发", problem.sketch.split(",")[0])
            is_earlier = "年前" in text or (
                re.search("出生|成立|建[成立]|开始", "".join(problem.question)) and not is_dated_start
            )
            is_earlier = is_earlier or bool(re.search("哪一?年(?:出生|成立|建|开始)|[生立]于哪|早", text))
            return [Working(Node("-" if is_earlier else "+", dated[0].value, span.value), "年")]
    return []


def ages(problem: Problem) -> list[Working]:
    """When one of two people is some times as old as the other, and that their difference never changes."""
    units = [quantity.unit for quantity in problem.quantities]
    if units[:2] != ["岁", "岁"] or len(units) != 3 or re.search("和是|[和共]#|[大小差]#|孙.*孙.*孙", problem.sketch):
        return []
    young, old = sorted(problem.values[:2])
    question = "".join(problem.question)
    equation: Expression | None = None
    if units[2] == "倍" and re.search("(?:多少|几)年[以之]?前", problem.text):
        equation = formula("{0}-({1}-{0})/({2}-1)", young, old, problem.values[2])
    elif units[2] == "倍" and re.search("(?:多少|几)年", problem.text):
        equation = formula("({1}-{0})/({2}-1)-{0}", young, old, problem.values[2])
    elif units[2] == "岁" and (when := re.search(r"(\w\w)(?:长?到)?#岁(?:时|的时候|那年)", problem.sketch)):
        own, other = problem.values[:2] if when[1] in problem.sketch.split("#")[0] else problem.values[1::-1]
        equation = None if "比" in question else formula("{0}+({1}-{2})", other, problem.values[2], own)
    elif units[2] == "年" and re.search("比.*[大小]|相差", question):
        equation = Node("-", old, young)
    elif units[2] == "岁" and re.search("(?:多少|几)年[以之]?后.*(?:和|共)", problem.text):
        equation = formula("({2}-{1}-{0})/2", young, old, problem.values[2])
    return [] if equation is None else [Working(equation)]
