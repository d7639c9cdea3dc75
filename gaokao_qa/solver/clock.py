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
_NOON = 12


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
    times = []
    for it in found:
        hour, period = int(read_number(it["hour"])), it["period"] or ""
        is_ratio = re.search("比(?!赛)", text) and not period
        if hour > 24 or not (not is_ratio if it["digits"] else is_about_time) or it[0] == "一点":
            continue
        minute = 30 if it["half"] else read_number(it["digits"] or it["minute"] or it["quarters"] or "0")
        is_late = (hour < _NOON and re.search("下午|晚|夜", period)) or (period == "中午" and hour < 3)
        hour += _NOON * bool(is_late) + 24 * bool(it["next_day"])
        times.append(Clock(hour, int(minute) * (15 if it["quarters"] else 1), *it.span(), bool(period) or hour > _NOON))
    return times


def minutes_between(first: Clock, second: Clock) -> Expression:
    """The minutes from one time to the next occurrence of another."""
    while evaluate(second.minutes) <= evaluate(first.minutes):
        second = second._replace(hour=second.hour + (24 if second.is_certain else _NOON))
    if first.hour == second.hour:
        return Node("-", Fraction(second.minute), Fraction(first.minute))
    return Node("-", second.minutes, first.minutes)
