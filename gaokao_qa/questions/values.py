"""The values of fields, as people type them."""

import math
import re
import unicodedata
from contextlib import suppress
from typing import Any

import orjson

from gaokao_qa.errors import InputError
from gaokao_qa.text import fold

_DIFFICULTIES = {
    0.1: "容易 易 简单 很容易 基础 低 easy",
    0.3: "较易 较容易 偏易 较简单",
    0.5: "一般 中等 中 适中 中档 普通 medium normal",
    0.7: "较难 偏难 较困难 中难",
    0.9: "困难 难 很难 极难 高 hard difficult",
}
_DIFFICULTY = {word: level for level, words in _DIFFICULTIES.items() for word in words.split()}
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+"
_NUMBER = re.compile(rf"({_GROUPED}|[-+]?(?:\d++[.,]?\d*+|\.\d+)(?:e[-+]?\d+)?) ?(%|分钟?|人次?|次|级|星|min)?")
_KEY = re.compile(
    r"(?:故?选项?|答案?为?是?)?[:\s(\[【]*+([A-J](?:[\s,、;/|和]*+[A-J])*+)(?![A-Za-z])[\s)\]】.。,;:、项]*+(.*)", re.S
)
_CONTROL = re.compile(r"\x1b\[[\d;]*+m|[\0-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_HALF_WIDTH = {point: point - 0xFEE0 for point in range(0xFF01, 0xFF5F)}
_SEPARATORS = [re.compile(it) for it in (r"\$[;|]\$|[|#@;&~^]{2,}|<br ?/?>", *"\n\t｜", r"\|", *"；;#，,、/ ")]
_QUOTED = r"'[^'\\]*+'|\"[^\"\\]*+\""
_PRINTED_LIST = re.compile(rf"\[(?:\s*+(?:{_QUOTED})\s*+,?)++\]")
_USUAL_OPTIONS = 4  # a separator that also occurs within sentences is believed only if it gives this many
_TRUTHS = dict.fromkeys(["对", "正确", "是", "√", "✓", "✔", "t", "true", "y", "yes"], True)
_TRUTHS |= dict.fromkeys(["错", "错误", "否", "×", "✗", "✘", "x", "f", "false", "n", "no"], False)
_BLANKS = frozenset(["-", "—", "/", "无", "略", "暂无", "n/a", "#n/a", "na", "null", "none", "nan", "?"])


def text_of(value: Any) -> str:
    """A value as text; the items of a list go on separate lines."""
    if isinstance(value, str):
        return (value if value.isprintable() else _CONTROL.sub("", value).replace("\xa0", " ")).strip()
    if isinstance(value, list | tuple):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):
        raise InputError("an object stands where text is expected", "bad_record")
    return "" if value is None else str(value)


def json_in(value: Any, opening: str) -> Any:
    """The list or object in a cell that holds JSON with this opening; any other value as it is."""
    if isinstance(value, str) and value.startswith(opening):
        with suppress(ValueError):
            return orjson.loads(value)
    return value


def items_of(value: Any, separators: str) -> tuple[str, ...]:
    """The items of a list, or of a cell that holds several."""
    value = json_in(value, '["')
    items = value if isinstance(value, list | tuple) else re.split(f"[{separators}]", text_of(value))
    return tuple(filter(None, map(text_of, items)))


def options_of(text: str) -> list[str]:
    """The options in a cell that lists them without labels: as a program prints a list, or between separators."""
    if isinstance(listed := json_in(text, "["), list):
        return list(map(text_of, listed))
    if _PRINTED_LIST.fullmatch(text):
        return [quoted[1:-1].strip() for quoted in re.findall(_QUOTED, text)]
    separator = next((found[0] for pattern in _SEPARATORS if (found := pattern.search(text))), "\n")
    options = [option for piece in text.split(separator) if (option := text_of(piece))]
    return options if separator not in ",，、/ " or len(options) == _USUAL_OPTIONS else [text]


def is_blank(value: Any) -> bool:
    """Whether a value is a way of writing that there is none."""
    return isinstance(value, str) and (not value.strip() or value.strip().lower() in _BLANKS)


def _plain(value: Any) -> str:
    return unicodedata.normalize("NFKC", text_of(value))


def number_of(value: Any) -> float | None:
    """A number, with or without a unit, a per cent sign or a decimal comma."""
    match = _NUMBER.fullmatch(_plain(value).lower().lstrip("'"))
    if not match:
        return None
    is_grouped = re.fullmatch(_GROUPED, match[1])
    number = float(match[1].replace(",", "" if is_grouped else "."))
    return (number / 100 if match[2] == "%" else number) if math.isfinite(number) else None


def amount_of(value: Any) -> Any:
    """Points, minutes or a count as a number, where it is one."""
    number = number_of(value)
    return value if number is None else int(number) if number.is_integer() else number


def count_of(value: Any) -> Any:
    """A count as a number, however its thousands are marked."""
    return amount_of(re.sub(r"(?<=\d)[ .](?=\d{3}(?!\d))", "", _plain(value)))


def rate_of(value: Any) -> float | None:
    """A share from 0 to 1, given as 0.65, 65% or 65."""
    number = number_of(value)
    if number is None and _plain(value).lower() in _BLANKS:
        return None
    if number is None or not 0 <= number <= 100:
        raise InputError(
            f"the correct rate {value!r} is not a share such as 0.65 or 65%",
            "bad_correct_rate",
            advice="正确率应写成 0.65 或 65% 这样的比例。",
        )
    return number / 100 if number > 1 else number


def difficulty_of(value: Any) -> float | None:
    """A number as it is; words and one to five stars on a scale from 0.1 to 0.9."""
    text = _plain(value).lower()
    if stars := len(re.findall("[★⭐*]", text)) or text.count("☆"):
        return round(min(stars, 5) * 0.2 - 0.1, 1)
    return _DIFFICULTY.get(text.partition("(")[0].strip().removesuffix("题")) or number_of(text)


def flag_of(value: Any) -> bool:
    """A yes or no."""
    return _plain(value).lower() in ("true", "1", "yes", "y", "是", "t", "对", "正确", "√", "✓", "✔")


def truth_of(text: str) -> bool | None:
    """What 对, ×, T and the like say."""
    return _TRUTHS.get(fold(text).strip("。. "))


def split_key(text: str) -> tuple[str, str]:
    """The letters that a key such as "A、C" or "B 因为…" starts with, and what follows them."""
    plain = text.translate(_HALF_WIDTH)
    match = _KEY.match(plain.upper() if len(plain) < 12 and plain.isascii() else plain)
    return (
        ("".join(sorted(set(filter(str.isalpha, match[1])) - {"和"})), text[match.start(2) :]) if match else ("", text)
    )


def key_of(value: Any, options: dict[str, str]) -> str | None:
    """The letters of the right options, from letters or from the text of one; without options, the text."""
    text = text_of(value)
    if text in options or not options:
        return text or None
    if spelt := spelt_out(text, options):
        return spelt
    if not text or text.lower() in _BLANKS:
        return None
    letters, rest = split_key(text)
    if not letters or re.match("或者? ?[A-J]", rest) or not options.keys() >= set(letters):
        raise InputError(
            f"the key {text[:20]!r} is not among the options {', '.join(options)}; give its letter",
            "bad_key",
            key=text[:20],
        )
    return letters


def spelt_out(text: str, options: dict[str, str]) -> str:
    """The letters of a key that gives its options' texts, or says √ where an option says 正确."""
    letter_of = {option: letter for letter, option in reversed(options.items())}
    if text in letter_of:
        return letter_of[text]
    if len(options) == 2:
        by_truth = {truth_of(option): letter for letter, option in options.items()}
        if by_truth.keys() == {True, False} and (truth := truth_of(text)) is not None:
            return by_truth[truth]
    parts = [part.strip() for part in re.split("[┋|｜;；,，、\n]", text)]
    are_texts = all(part in letter_of and part not in options for part in parts)
    return "".join(sorted({letter_of[part] for part in parts})) if are_texts else ""
