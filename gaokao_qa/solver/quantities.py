"""Finds the quantities in a text, with their exact values and units."""

import html
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from gaokao_qa.common.numerals import CHINESE, NUMBER, read_number
from gaokao_qa.errors import InputError
from gaokao_qa.solver.units import UNIT
from gaokao_qa.text import fold

Kind = Literal["integer", "decimal", "fraction", "percent", "ordinal"]

MAX_NUMBER_LENGTH = 30
_QUANTITY = re.compile(
    r"(?=[\d^(一二两三四五六七八九十零百千万半])"  # rules out most places at once
    rf"(?:(?P<label>(?<=m)\^?[23](?!\d)|\(\d\)(?=班)|{NUMBER}(?=年级|月份))"
    rf"|(?<=第)(?P<ordinal>{NUMBER})"
    rf"|百分之(?P<hundredths>{NUMBER})"
    rf"|(?:(?P<whole>{NUMBER})又)?(?P<under>{NUMBER}|[千万])分之(?P<over>{NUMBER})"
    r"|(?:(?P<mixed>\d+)(?:又| |(?=\()))?(?P<open>\()?(?P<top>\d+)/(?P<bottom>0*[1-9]\d*)(?![\d.]\d)(?(open)\))"
    rf"|(?P<percent>{NUMBER})%"
    rf"|(?P<discount>{NUMBER})折"
    r"|(?P<tenths>[一二两三四五六七八九])成(?P<extra>[一二三四五六七八九])?(?![本人绩])"
    rf"|(?P<half>[一1]半)|(?:(?P<halves>{NUMBER})个)?(?P<half_unit>半)(?=个?小时|分钟)"
    rf"|(?P<plain>{NUMBER}))"
)
_MARKUP = re.compile(
    r"</?[a-z]+\d?(?: [^<>]*)?/?>|\x1b\[[\d;]*m|[①-⑳\0\u200b\ufeff$`]"
    r"|(?<![\dxy) ])\*\*|\*\*(?! ?[-\d(xy])"  # Markdown's bold, but not a power
)
_UNIT = re.compile(f"(?:{UNIT})(?![a-z])")
_COUNTS_PLACES = re.compile(r"[排是到数起]在?第\d|第\d+次相遇|第\d+.{0,12}之间|第\d\d")
# 12,500 and 125,000元 are one number, but 102,103,105 is a list.
_THOUSANDS = re.compile(rf"(?<![\d.])(?<!\d,)(?:\d\d?(?:,\d{{3}})+(?!,?\d)|\d{{3}},\d{{3}}(?= ?(?:{UNIT})))")
_PAIR = re.compile("[地车人城数队种站端班船港边侧头者]")


@dataclass(frozen=True)
class Quantity:
    """A number in a text. `start` and `end` index the cleaned text and leave out the unit."""

    value: Fraction
    kind: Kind
    unit: str
    start: int
    end: int


def clean(text: str) -> str:
    """Folds a text, writes out blanks and simple LaTeX, and removes markup and spaces that part no two numbers."""
    text = _MARKUP.sub("", html.unescape(text).replace("<sup>", "^"))
    text = _THOUSANDS.sub(lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"(\1/\2)", text)
    text = re.sub(r"\\(times|div|(?=%))", lambda match: {"times": "*", "div": "/", "": ""}[match[1]], text)
    text = re.sub(r"(?<=[\dxy)）])(?=[²³])", "^", text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = " ".join(fold(unicodedata.normalize("NFKC", text)).split())
    text = text.replace("。", ".").replace("⁄", "/").replace("−", "-")
    return re.sub(r"\(\)|_+", "多少", re.sub(r"(?<!\d) | (?!\d)", "", text))


def extract_quantities(text: str) -> list[Quantity]:
    """The quantities of a text in order, without labels (第二天, 六年级) and numerals that are part of a word."""
    return quantities_in(clean(text))


def quantities_in(text: str) -> list[Quantity]:
    """The same for a text that is already clean."""
    quantities, counts_places = [], _COUNTS_PLACES.search(text)
    for match in _QUANTITY.finditer(text):
        unit = found[0] if (found := _UNIT.match(text, match.end())) else ""
        if len(match[0]) > MAX_NUMBER_LENGTH:
            raise InputError(f"a number may have at most {MAX_NUMBER_LENGTH} characters")
        is_label = match["label"] or (match["ordinal"] and not (counts_places and match[0].isdigit()))
        if not is_label and not _is_wording(match, unit) and (read := _read(match)):
            quantities.append(Quantity(*read, unit, *match.span()))
    return quantities


def _is_wording(match: re.Match[str], unit: str) -> bool:
    """Whether a Chinese numeral is an article, a pronoun or part of a name: 一辆, 两地, 三角形, 张三."""
    word, before, after = match["plain"], match.string[: match.start()], match.string[match.end() :]
    if not word or not re.fullmatch(CHINESE, word):
        return False
    if word in ("一", "零", "五一", "六一", "十一") and (len(word) == 1 or not unit):
        return True
    if word == "两" and (_PAIR.match(after) or re.search("[a-z甲乙这]$", before)):
        return True
    if re.match("角[形板尺]|班|月", after) or (before.endswith(("星期", "周")) and not unit):
        return True
    return not (unit or len(word) > 1 or re.search("[是为加减乘除以上去比于得]$", before))


def _read(match: re.Match[str]) -> tuple[Fraction, Kind] | None:
    numbers = {
        name: read_number("一" + text if text in "千万" else text)
        for name, text in match.groupdict().items()
        if text and name not in ("open", "half", "half_unit")
    }

    def first(*names: str) -> Fraction:
        return next((numbers[name] for name in names if name in numbers), Fraction(0))

    if match["ordinal"]:
        return numbers["ordinal"], "ordinal"
    if match["hundredths"] or match["percent"]:
        return first("hundredths", "percent") / 100, "percent"
    if match["under"] or match["bottom"]:
        denominator = first("under", "bottom")
        return (first("whole", "mixed") + first("over", "top") / denominator, "fraction") if denominator else None
    if match["discount"]:
        rate = numbers["discount"]
        return rate / (1 if rate < 1 else 10 if rate < 10 else 100), "percent"
    if match["tenths"]:
        return first("tenths") / 10 + first("extra") / 100, "percent"
    if match["half"] or match["half_unit"]:
        return first("halves") + Fraction(1, 2), "fraction" if match["half"] else "decimal"
    return numbers["plain"], "integer" if numbers["plain"].denominator == 1 else "decimal"
