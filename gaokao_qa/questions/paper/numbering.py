"""Question numbers that only their place shows: in an unusual form, or in the middle of a line.

They are looked for only above options that would otherwise have no number.
"""

import re
from collections.abc import Iterator

from gaokao_qa.questions.paper.lines import Line, read_line

_HAN_DIGITS = "一二三四五六七八九十"
_UNUSUAL = re.compile(
    r"""(?: (?P<bracketed>[(（\[][ ]?\d{1,4}[ ]?[)）\]])
    | [【\[]?(?:典?例题?|变式(?:训练)?|练习?|习题|题目?|问题|试题|Q|Question|No\.)[ ]?\d{1,4}[】\]]?(?!\d)
    | 第[一二三四五六七八九十]题 | \d{1,3}[ ]?[:：](?!\d)
    | (?P<bare>\d{1,3}(?:[ \u3000,，。]|$|(?=[^\d.%年月日世个万亿]{6}))) )[.．、:：]?\s*""",
    re.VERBOSE,
)


def with_hidden_numbers(lines: list[Line]) -> Iterator[Line]:
    """The lines, with each such number read, on a line of its own."""
    waiting: list[Line] = []  # since the last number or option A
    last: Line | None = None
    is_numbered = False
    for line in lines:
        if line.number is not None and not line.may_be_decimal:
            last, is_numbered = line, True
            yield from waiting
            waiting = []
        elif line.kind == "section":
            last, is_numbered = (last if last and last.mark != "()" else None), False
        waiting.append(line)
        if line.opens_options and not line.comments:
            if not is_numbered and (found := _unusual(waiting, last) or _run_on(waiting, last)):
                last = found
            yield from waiting
            waiting, is_numbered = [], False
    yield from waiting


def _unusual(lines: list[Line], last: Line | None) -> Line | None:
    found = [(line, form) for line in lines if not line.kind and (form := _UNUSUAL.match(line.text))]
    bracketed = sum(bool(form["bracketed"]) for _, form in found)
    for line, form in reversed(found):
        digits = re.search(r"\d+", form[0])
        number = int(digits[0]) if digits else _HAN_DIGITS.index(form[0][1]) + 1
        if form["bracketed"] and (bracketed > 1 or (last and last.mark != "()")):
            continue  # a statement, or a part of a question
        is_spaced = form[0][-1:].isspace() and form.end() < len(line.text)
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
