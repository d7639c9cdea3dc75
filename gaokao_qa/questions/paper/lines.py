"""What each line of a paper looks like, taken by itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gaokao_qa.questions.labels import labels, option_labels
from gaokao_qa.questions.paper.headings import GLUED_SECTION, kind_of
from gaokao_qa.questions.paper.keys import is_key_line
from gaokao_qa.questions.paper.notes import NUMBER, first_note
from gaokao_qa.questions.paper.spelling import respelt
from gaokao_qa.questions.passages import cue_in
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS

_NUMBER = re.compile(rf"(?P<key>[(（]\s*+[A-H√×对错]*+\s*+[)）]|_{{2,}}+[A-H]*+_*+)?\s?{NUMBER}\s*+")
_SURELY_NUMBER = re.compile(r"\D|$|\d{3,4} ?(?:年|[-~～—])|\d\d? ?世纪")
_RUN_ON = re.compile(
    rf"(?=\d)(?<=[^\da-zA-Z.])(?<![A-H][.．、]\s)(?<![A-H\d][．、])(?<!^\d )"
    rf"\d{{1,3}}[.．、](?={_SURELY_NUMBER.pattern})"
)
_POINTS = re.compile(r"\s?[(（]\s?\d+\s?分")
_ASKS = re.compile(r"(?![A-H]\b)(?:(?!\s\d+[.．、]\D).){6,400}?[(（]\s*+[)）]\s*+(?:A[.．、]|$)")
_LONGEST_KEY_HEADING = 12
_VERDICT = re.compile(r"[A-H] *(?:选?项)?(?:错误?|正确|不符合)|(?:错误|正确|符合题意|排除)[；;。]|故选")
_PLAIN_OPTION = re.compile(
    r"([A-H])[.．、] ?[^A-JＡ-Ｊa-h【\[〖答解选难题分考识详错正排符章]++"
)  # no other sign is on it


@dataclass(slots=True)
class Line:
    """A line of a paper, and the signs that it carries."""

    at: int
    text: str
    kind: str = ""
    number: int | None = None
    mark: str = ""  # what closes the number
    rest: str = ""  # what follows the number
    may_be_decimal: bool = False  # or otherwise no question number: "3.5万人", or a cell of a table
    has_label: bool = False
    first_label: int = -1  # where option A starts
    holds_options: bool = False  # both A and B are on it
    note_at: int | None = None
    has_verdict: bool = False  # "A错误", as in an explanation that goes through the options
    is_cut: bool = False  # the next question ran on from it
    # What the lines after it show:
    comments: bool = False  # its label opens a verdict, not an option
    options_follow: bool = False  # option A comes before the next number
    cue_follows: bool = False  # so does "完成1～3题"
    starts_part: bool = False  # the next line is a numbered question or another heading
    next_choice: int | None = None  # the number of the section's next question with options

    @property
    def opens_options(self) -> bool:
        """Whether option A is on it."""
        return self.first_label >= 0

    @property
    def has_note(self) -> bool:
        """Whether a key, an explanation or another note starts on it."""
        return self.note_at is not None

    @property
    def is_plain(self) -> bool:
        """Whether it is text with no sign at all."""
        return bool(self.text) and not (self.kind or self.has_label or self.has_note) and self.number is None


def is_typed_section(line: Line) -> bool:
    """Whether a line heads a section and names its type, as no line of a stem would."""
    return line.kind == "section" and bool(re.search("题|选择|[单多]选|卷", line.text[:16]))


def lines_in(at: int, text: str) -> Iterator[Line]:
    """A paragraph's lines. Questions and headings that run together get a line each."""
    for part in respelt(text).split("\n"):
        if option := _PLAIN_OPTION.fullmatch(part) if not _RUN_ON.search(part) else None:
            yield Line(at, part.strip(), has_label=True, first_label=0 if option[1] == "A" else -1)
            continue
        for piece in _pieces(part):
            line = read_line(at, piece.strip())
            if line.is_plain and piece.startswith("\t") and "\t" in line.text:
                line.text = f"\t{line.text}"  # a table's empty corner
            yield line


def _pieces(text: str) -> Iterator[str]:
    """A line, cut before a section's heading that is glued to it, and before each question that runs on."""
    if "题" in text and (glued := GLUED_SECTION.search(text)) and not kind_of(text[:200].strip()):
        yield from _run_on_pieces(text[: glued.start()])
        text = text[glued.start() :]
    yield from _run_on_pieces(text)


def _run_on_pieces(text: str) -> Iterator[str]:
    """A line, cut before each number that follows options, a heading or a passage's "据此完成1～3题"."""
    start = seen = 0
    is_due = in_notes = False
    for number in _RUN_ON.finditer(text):
        before, seen = text[seen : number.start()], number.start()
        in_notes = in_notes or first_note(before) is not None
        if (in_notes or _VERDICT.search(before)) and before[-1] in " 。" and _ASKS.match(text, number.end()):
            yield text[start:seen]
            start, is_due, in_notes = seen, False, False
            continue
        if in_notes:
            continue
        follows_heading = len(before) == seen and kind_of(before[:200].strip()) in ("section", "rubric", "key heading")
        is_due = is_due or bool(cue_in(before)) or any(it.rank > 1 and it.is_likely for it in labels(before))
        if (
            _POINTS.match(text, number.end())
            or (
                follows_heading
                and before[-1] in "。．)）:： \u3000题"
                and text[number.end() : number.end() + 1] != "第"
            )
            or (is_due and _opens_question(text, number))
        ):
            yield text[start:seen]
            start, is_due = seen, False
    yield text[start:]


def _opens_question(text: str, number: re.Match[str]) -> bool:
    after = text[number.end() : number.end() + 200]
    label = next((label for label in labels(after) if label.is_likely), None)
    return (
        label.rank == 0 and label.start > 2 if label else len(after) > 5 and text[number.start() - 1] in " \t\u3000。．"
    )


def read_line(at: int, text: str) -> Line:
    """The signs on one line."""
    line = Line(at, text)
    if not text:
        return line
    head = text[:MAX_QUESTION_CHARACTERS]
    if number := _NUMBER.match(head):
        line.may_be_decimal = (number[0].strip().isdigit() and "\t" in number[0]) or (
            number[0][-1] in ".．、" and not _SURELY_NUMBER.match(head, number.end())
        )
        if not (number["key"] and line.may_be_decimal):
            line.number = int(number["named"] or number["bracketed"] or number["number"])
            line.rest = (number["key"] or "") + text[number.end() :]
            line.mark = re.sub(r".*\d *", "", number[0].rstrip()).replace("．", ".")
    if is_key_line(head):
        line.kind = "keys"
        return line
    line.note_at = note = first_note(head)
    if note != 0:
        _read_labels(line, head[:note])
    if note == 0 and len(head) > _LONGEST_KEY_HEADING:
        return line
    if line.number is None or line.may_be_decimal or "答" in head or "试" in head or "笔" in head:
        line.kind = kind_of(head[:200])
    if line.kind in ("section", "rubric", "heading") and not line.holds_options and not line.has_verdict:
        line.has_label, line.first_label = False, -1
    elif line.has_label:
        line.kind = ""
    is_numbered = line.number is not None and not line.may_be_decimal
    if (is_numbered and line.kind != "instruction") or (note == 0 and line.kind != "key heading"):
        line.kind = ""
    return line


def _read_labels(line: Line, text: str) -> None:
    found = labels(text)
    line.has_verdict = bool(_VERDICT.search(text))
    run = option_labels(text) if len(found) > 1 else []
    line.holds_options = bool(run)
    for label in run or found:
        leads = label.start == 0 and label.is_likely and bool(label.style or text[1:2].isspace() or len(text) < 24)
        if leads or run or (label.is_sure and label.style not in ("()", "、")):
            line.has_label = True
            if label.rank == 0 and line.first_label < 0:
                line.first_label = label.start
