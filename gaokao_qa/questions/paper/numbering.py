"""Question numbers that only their place shows: in an unusual form, or in the middle of a line.

They are looked for only above options that would otherwise have no number.
"""

import re
from collections.abc import Iterator

from gaokao_qa.questions.paper.lines import Line, is_typed_section, read_line

_HAN_DIGITS = "一二三四五六七八九十"
_AMOUNT = re.compile(r"\d+[.．]\d+(?!\d| ?[月年号日])")
_UNUSUAL_MARKS = ("", "()")
_UNUSUAL = re.compile(
    r"""(?: (?P<bracketed>[(（\[][ ]?\d{1,4}[ ]?[)）\]])
    | [【\[]?(?:典?例题?|变式(?:训练)?|练习?|习题|题目?|问题|试题|Q|Question|No\.)[ ]?\d{1,4}[】\]]?(?!\d)
    | 第[一二三四五六七八九十]题 | \d{1,3}[ ]?[:：](?!\d)
    | (?P<bare>\d{1,3}(?:[ \u3000,，。：:]|$|(?=[^\d.%年月日世个万亿]{6}))) )[.．、:：]?\s*""",
    re.VERBOSE,
)


def keep_lone_decimal(lines: list[Line]) -> None:
    """With no other number to count on from, 1.5吨 is an amount. Taking it for question 1 would change the question."""
    numbered = [line for line in lines if line.number is not None]
    if len(numbered) == 1 and numbered[0].may_be_decimal and _AMOUNT.match(numbered[0].text):
        numbered[0].number, numbered[0].rest, numbered[0].mark = None, "", ""


def with_hidden_numbers(lines: list[Line]) -> Iterator[Line]:
    """The lines, with each such number read, on a line of its own."""
    waiting: list[Line] = []  # since the last option A or section
    last: Line | None = None  # the number above those options
    for line in lines:
        if is_typed_section(line):
            yield from waiting
            waiting, last = [], last if last and last.mark not in _UNUSUAL_MARKS else None
        waiting.append(line)
        if line.opens_options and not line.comments:
            last = _number_among(waiting, last) or last
            yield from waiting
            waiting = []
    yield from waiting


def _number_among(lines: list[Line], last: Line | None) -> Line | None:
    """The number of the question whose options end these lines. Others may number the points of an explanation."""
    numbered = [line for line in lines if line.number is not None]
    sure = [line for line in numbered if not line.may_be_decimal]
    if not last or last.number is None:
        return sure[-1] if sure else _unusual(lines, None)
    if last.mark in _UNUSUAL_MARKS and (found := _unusual(lines, last)):
        return found
    if due := [line for line in sure if line.number == last.number + 1]:
        return due[-1]
    if sure and numbered[-1].number == last.number + 1 and numbered[-1].mark == last.mark:
        numbered[-1].may_be_decimal = False
        return numbered[-1]
    return sure[-1] if sure else _unusual(lines, last) or _run_on(lines, last)


def _unusual(lines: list[Line], last: Line | None) -> Line | None:
    found = [(line, form) for line in lines if not line.kind and (form := _UNUSUAL.match(line.text))]
    bracketed = sum(bool(form["bracketed"]) for _, form in found)
    for line, form in reversed(found):
        digits = re.search(r"\d+", form[0])
        number = int(digits[0]) if digits else _HAN_DIGITS.index(form[0][1]) + 1
        if form["bracketed"] and (bracketed > 1 or (last and last.mark != "()")):
            continue  # a statement, or a part of a question
        is_spaced = form[0][-1] in " \u3000：" and form.end() < len(line.text)
        if form["bare"] and (number != (last.number or 0) + 1 if last else number > 1 or not is_spaced):
            continue
        if line.number is None and not (form["bare"] and form.end() == len(line.text) and last and last.mark):
            line.number, line.rest, line.mark = number, line.text[form.end() :], "()" if form["bracketed"] else ""
            return line
    return None


def _run_on(lines: list[Line], last: Line | None) -> Line | None:
    if last is None or last.number is None or not last.mark:
        return None
    marks = "[.．]" if last.mark == "." else re.escape(last.mark)
    digits = " {0,3}".join(str(last.number + 1))
    expected = re.compile(rf"(?<![图表]){digits} *{marks}(?!\d(?:[^\d 世]|$))")
    for place, line in reversed(list(enumerate(lines))):
        if (found := expected.search(line.text)) and line.number is None:
            before = read_line(line.at, line.text[: found.start()].strip())
            after = read_line(line.at, f"{last.number + 1}{last.mark} {line.text[found.end() :].strip()}")
            before.is_cut = True
            lines[place : place + 1] = [before, after] if before.text else [after]
            return after
    return None
