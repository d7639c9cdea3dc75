"""Finds the choice and the reasons in a model's reply. A reply that names no single option is not guessed at."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gaokao_qa.score.readers.llm.completion import ReplyError
from gaokao_qa.score.readers.llm.excerpts import excerpt

_HALF_WIDTH = {point: point - 0xFEE0 for point in (*range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B))}
_THOUGHT_END = re.compile(r"(?is).*(?:</(?:think|thinking|thought|reasoning)>|\[/think\])")
_THOUGHT_START = re.compile(r"(?i)<(?:think|thinking|thought|reasoning)>|\[think\]|\Z")
_GAP = r"""(?:[\s*_`"'“”「」$:：(（\[【<>{】\]]|\\text(?:bf)?|选项|(?i:option)){0,12}+"""
_CLOSE = r"""[*_`"'”」$)）\]】>}]{0,6}+"""
_ALONE = r"(?![A-Za-z0-9])"
_LETTER = rf"(?P<letter>[A-Z]{_ALONE}|[A-Z](?=[A-H]+{_ALONE})|[a-h](?=[^\w ]|$))"
_MORE = rf"(?P<more>[A-H]+|{_CLOSE}项? ?(?:(?:[、/和或与]|或者|or|and) ?[A-H]{_ALONE}|[,， ] ?\"?[A-H](?=[\"。\n]|$)))?"
_CHOICE = _GAP + _LETTER + _MORE
_NOT_REJECTED = rf"(?!{_GAP}[A-Z]{_CLOSE}(?:选?项)?是?(?:错|不|有误|的话|则| is (?:wrong|incorrect|not)))"
_LABEL = r"(?<!错误)(?<!错误的)(?<!不正确的)(?:答案|正确的?选项|(?i:\b(?:answer|choice)))"
_IS = r"""[*"' ]{0,3}(?:(?:应该?|应当|就|只能)?(?:[是为為]|选择?)|[:：】\]>\n]|is\b)"""
_SO = r"(?:故|所以|因此|因而|综上|本题|此题|(?<!不)应该?|我)[，, ]?(?:应该?|应当)?[选選][择擇]?[是为]?"
# Surest first. The last statement wins, as a model may correct itself; hints count only if they agree.
_JSON_FIELD = re.compile(rf'"(?i:answer|choice|答案)" ?:{_CHOICE}')
_STATED = re.compile(rf"(?:{_LABEL}(?:{_IS}|{_NOT_REJECTED})|{_SO}|\\boxed){_CHOICE}")
_LEADING = re.compile(rf"\A\s*{_GAP}{_LETTER}{_MORE}{_CLOSE}(?:\s*\Z|[.。．\n]|(?<=[)）]) ?|[，,] ?(?=因为|because))")
_PICKED = re.compile(rf"(?:\A|[\s，。；,])选择?(?!项){_NOT_REJECTED}{_CHOICE}")
_PRAISE = "正确|最?(?:符合|切合|合乎)题意|最(?:恰当|合适|准确)"
_RIGHT = rf"(?:的(?:说法|表述|叙述))?[才就]?(?:是?(?:{_PRAISE})|是对的|对(?!\w))"
_AFFIRMED = re.compile(rf"(?<![A-Za-z、和与或]){_LETTER}{_MORE}{_CLOSE}(?:选?项)?{_RIGHT}(?!的?[吗？?])")
_LISTED = re.compile(r"(?m)^\W{0,4}([A-H])[.．。)）]")
_HEADING = re.compile(
    rf"(?i)\A[\s*#【]*(?:{_LABEL}{_IS}{_GAP}[A-Z]{_CLOSE}[.。]?(?!\w))?[\s*【，,]*(?:(?:理由|解析)[*】:：]+)?"
)


@dataclass(frozen=True)
class Reply:
    """`position` is where the reply has the letter, if it does."""

    choice: str
    position: int | None
    explanation: str


def parse_reply(reply: str, options: Mapping[str, str], negative: bool = False) -> Reply:
    """Read a reply. Where the question is `negative`, calling an option correct does not choose it."""
    start, text = without_thoughts(reply)
    found = _find_letter(text.translate(_HALF_WIDTH), negative)
    if found and not found["more"] and (choice := found["letter"].upper()) in options:
        return Reply(choice, start + found.start("letter"), _reasons(text))
    said = re.sub(rf"\A{_LABEL}{_IS}", "", text.strip().partition("\n")[0]).strip(" *:：。")
    if not found and len(named := [letter for letter, option in options.items() if said and option == said]) == 1:
        return Reply(named[0], None, _reasons(text))
    raise ReplyError(f"the reply names no single option: {excerpt(text) or '(empty)'}")


def without_thoughts(reply: str) -> tuple[int, str]:
    """Where the reply proper begins, and its text."""
    start = thought.end() if (thought := _THOUGHT_END.match(reply)) else 0
    return start, _THOUGHT_START.split(reply[start:], maxsplit=1)[0]


def _find_letter(text: str, negative: bool) -> re.Match[str] | None:
    if stated := list(_JSON_FIELD.finditer(text)) or list(_STATED.finditer(text)):
        return stated[-1]
    hints = [*_PICKED.finditer(text), *([] if negative else _AFFIRMED.finditer(text))]
    if len(set(_LISTED.findall(text))) < 2:  # else it goes through the options
        hints = [*_LEADING.finditer(text), *hints]
    return hints[0] if len({hint["letter"].upper() for hint in hints}) == 1 else None


def _reasons(text: str) -> str:
    with suppress(ValueError, RecursionError):
        record = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
        if record:
            reasons = _field(record, "explanation", "reason", "reasoning", "理由", "解析")
            cited = _field(record, "citations", "evidence", "引用", "证据")
            numbers = re.findall(r"\d+", str(cited)) if not re.search(r"[^\W\d]", str(cited)) else []
            said = str(reasons).encode(errors="replace").decode()  # JSON can spell half a character
            return said + "".join(f"[{number}]" for number in numbers if f"[{number}]" not in said)
    return _HEADING.sub("", text).strip()


def _field(record: dict[str, Any], *names: str) -> Any:
    return next((value for name, value in record.items() if name.lower() in names and value), "")
