"""Numbers written in digits or Chinese numerals."""

import re
from fractions import Fraction

_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_PLACES = {"十": 10, "百": 100, "千": 1000}
_MYRIADS = {"亿": 10**8, "万": 10**4}

ARABIC = r"\d+(?:\.\d+)?"
# 千 in 千米, and 万 in 万元, belong to the unit, just as they do after digits.
CHINESE = (
    r"[一二两三四五六七八九十零](?:[一二两三四五六七八九十零〇百]|千(?![米克瓦])|[万亿](?=[一二两三四五六七八九零]))*"
    r"(?:点[零一二三四五六七八九]+(?![十刻]))?"
)
NUMBER = f"(?:{ARABIC}|{CHINESE})"


def read_number(text: str) -> Fraction:
    """The value of a string that matches NUMBER."""
    if re.fullmatch(ARABIC, text):
        return Fraction(text)
    whole, _, decimals = text.partition("点")
    return _integer(whole) + Fraction(_integer(decimals), 10 ** len(decimals))


def _integer(text: str) -> int:
    for char, place in (_MYRIADS | dict(reversed(_PLACES.items()))).items():
        high, found, low = text.partition(char)
        if found:
            clipped = place // 10 if low in _DIGITS else 1  # 三百五 is 350
            return (_integer(high) if high else 1) * place + _integer(low) * clipped
    return int("".join(str(_DIGITS[char]) for char in text) or 0)
