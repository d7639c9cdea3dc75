"""Times of day: 8:15, 下午3点半, 7时40分."""

import re
from fractions import Fraction
from typing import NamedTuple

from gaokao_qa.common.numerals import read_number
from gaokao_qa.solver.expression import Expression, Node, evaluate

_COUNT = r"(?:\d\d?|[一二两三四五六七八九十零]{1,3})"
_CLOCK = re.compile(
    r"(?P<next_day>第二天|次日|明天)?(?P<period>凌晨|早[上晨]|上午|中午|下午|傍晚|晚上?|夜[里间])?"
    rf"(?<![\d.:/])(?P<hour>{_COUNT})(?::(?P<digits>[0-5]\d)(?![\d:.]\d|\d)分?"
    rf"|[时点](?![间候速])(?:(?P<half>半)|(?P<quarters>[一三])刻|(?P<minute>{_COUNT})分?|整|钟)?)"
)
_TIME_OF_DAY = re.compile("[上中下]午|早[上晨]|晚|凌晨|几点|几时几分|什么时[候间刻]|时刻|开始|结束")
_NOON, _DAY = 12, 24
_DAWN, _END_OF_MIDDAY = 5, 3  # as hours on a clock face


class Clock(NamedTuple):
    """A time of day on the 24-hour clock, and where the text gives it."""

    hour: int
    minute: int
    start: int
    end: int
    is_certain: bool  # False if it may as well be twelve hours later

    @property
    def minutes(self) -> Expression:
        """The minutes since midnight."""
        hours = Node("*", Fraction(self.hour), Fraction(60))
        return Node("+", hours, Fraction(self.minute)) if self.minute else hours


def clocks(text: str) -> list[Clock]:
    """The times of day in a cleaned text. 3:20 may be a ratio and 3时 three hours, so the wording must agree."""
    found = list(_CLOCK.finditer(text))
    is_about_time = _TIME_OF_DAY.search(text) or (re.search(r"\d时\d*分?[到至从出发开]|\d点", text) and len(found) > 1)
    has_ratio = re.search("比(?!赛)", text)
    times = []
    for it in found:
        hour, period = int(read_number(it["hour"])), it["period"] or ""
        is_time = (period or not has_ratio) if it["digits"] else is_about_time
        if is_time and hour <= _DAY and it[0] != "一点":
            hour = _hour_of_day(hour, period) + (_DAY if it["next_day"] else 0)
            times.append(Clock(hour, _minute(it), *it.span(), is_certain=bool(period) or hour > _NOON))
    return times


def _hour_of_day(hour: int, period: str) -> int:
    """On the 24-hour clock. A night runs on past midnight: 晚上12点 is 24, and 夜里2点 is 2."""
    if period.startswith(("晚", "夜")):
        return hour + _NOON if _DAWN <= hour <= _NOON else hour
    if period == "凌晨" and hour == _NOON:
        return 0
    is_afternoon = hour < _NOON if period in ("下午", "傍晚") else period == "中午" and hour < _END_OF_MIDDAY
    return hour + _NOON if is_afternoon else hour


def _minute(time: re.Match[str]) -> int:
    if time["half"]:
        return 30
    if time["quarters"]:
        return 15 * int(read_number(time["quarters"]))
    return int(read_number(time["digits"] or time["minute"] or "0"))


def minutes_between(first: Clock, second: Clock) -> Expression:
    """The minutes from one time to the next occurrence of another."""
    while evaluate(second.minutes) <= evaluate(first.minutes):
        second = second._replace(hour=second.hour + (_DAY if second.is_certain else _NOON))
    if first.hour == second.hour:
        return Node("-", Fraction(second.minute), Fraction(first.minute))
    return Node("-", second.minutes, first.minutes)
