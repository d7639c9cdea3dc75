"""A paper's lines, cut into one block for each question."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.questions.paper.layout import BLANK, is_full
from gaokao_qa.questions.paper.lines import Line, classify
from gaokao_qa.questions.passages import cue_in

_LARGEST_GROUP = 4  # of questions on a passage that does not give their numbers
_ONE_KEY = re.compile(r"[A-H]+")
_ENDS_AT_KEY = re.compile(r"[:：】\]\s][A-H]+[。.]?$")
_ROW_LABELS = re.compile(r"A[.．、]\s?A(?:\s|B|$)")  # options that only name the rows of a table above them


@dataclass
class Block:
    """The lines of one question, with its notes."""

    line: int
    number: int | None
    section: str = ""
    passage: str = ""
    in_keys: bool = False  # it stands under a heading such as 参考答案
    lines: list[str] = field(default_factory=list)
    has_options: bool = False
    has_notes: bool = False
    ends_at_key: bool = False


class Cutter:
    """Reads a paper. Plain lines wait in `_loose` until the next number or label shows whose they are."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.blocks: list[Block] = []
        self.titles: list[str] = []
        self.key_lines: list[Line] = []
        self._open: Block | None = None
        self._loose: list[Line] = []
        self._section, self._in_keys = "", False
        self._passage, self._passage_end = "", 0
        self._statement, self._in_notice = 0, False
        for line in classify(lines):
            self._take(line)
        self._close()

    def _take(self, line: Line) -> None:
        block = self._open
        in_stem = block and not block.has_options and line.options_follow
        if line.kind in ("section", "key heading", "notice") and not in_stem:
            self._close()
            self._section, self._passage, self._in_notice = line.text, "", line.kind == "notice"
            self._in_keys = self._in_keys or line.kind == "key heading"
        elif self._in_notice and not line.options_follow:
            pass
        elif line.kind == "keys" and not (self._in_keys and _ONE_KEY.fullmatch(line.rest)):
            self._take_keys(line)
        elif line.kind == "title" and not block:
            self.titles.append(line.text)
            self._loose.clear()
        elif line.number is not None and self._starts_question(line, line.number):
            self._share(self._close(), line.number)
            self._start(line, line.number, [])
        elif line.opens_options and (not block or self._starts_unnumbered(block, line)):
            self._start(line, None, self._close(wanted=line.first_label == 0))
        elif block and (line.has_label or line.has_note or not (block.has_options or block.has_notes or self._loose)):
            self._add(block, line, line.text)
        else:
            self._loose.append(line)

    def _take_keys(self, line: Line) -> None:
        """Set a line of keys aside. An explanation may still follow it, and belongs to the open block."""
        self.key_lines.append(line)
        block = self._open
        self._close()
        if block and block.has_options:
            block.lines.append("【解析】")
            block.has_notes = block.ends_at_key = True
            self._open = block

    def _starts_question(self, line: Line, number: int) -> bool:
        block = self._open
        if block is None or block.number is None or self._in_keys:
            return not line.may_be_decimal or line.options_follow or self._in_keys or (not block and number == 1)
        is_done = block.has_options or block.has_notes
        if line.may_be_decimal:
            return number == block.number + 1 and (is_done or not (line.options_follow and is_full(block.lines[-1])))
        if block.has_options and (line.options_follow or not block.has_notes):
            return True
        if number == self._statement + 1 and (not line.options_follow or (self._statement and not is_done)):
            self._statement = number  # a numbered list inside a stem or an explanation
            return False
        return number > block.number or line.options_follow or line.has_note or not is_done

    def _starts_unnumbered(self, block: Block, line: Line) -> bool:
        if _ROW_LABELS.match(line.text):
            return False
        has_stem = line.first_label > 0 or any(it.text for it in self._loose)
        if block.has_notes and (line.has_verdict or (block.number is not None and not self._asks(line))):
            return False  # an explanation that goes through the options
        return block.has_options and has_stem and (line.first_label == 0 or line.holds_options)

    def _asks(self, line: Line) -> bool:
        return any(BLANK.search(it.text) for it in (*self._loose[-6:], line))

    def _start(self, line: Line, number: int | None, stem: list[Line]) -> None:
        passage = self._passage if number is None or number <= self._passage_end else ""
        self._open = Block(stem[0].at if stem else line.at, number, self._section, passage, self._in_keys)
        self._open.lines = [it.text for it in stem]
        self.blocks.append(self._open)
        self._statement, self._in_notice = 0, False
        self._add(self._open, line, line.text if number is None else line.rest)

    def _add(self, block: Block, line: Line, text: str) -> None:
        block.lines += [*(it.text for it in self._loose), text]
        self._loose.clear()
        block.has_options = block.has_options or line.holds_options or (line.has_label and not line.has_verdict)
        block.has_notes = block.has_notes or line.has_note
        block.ends_at_key = line.has_note and bool(_ENDS_AT_KEY.search(text[-12:]))

    def _close(self, *, wanted: bool = False) -> list[Line]:
        """End the open block, and return the loose lines that are not its own."""
        block, loose = self._open, self._loose
        self._open, self._loose = None, []
        own = _own_lines(block, [line.text for line in loose], wanted) if block else 0
        if block:
            block.lines += [line.text for line in loose[:own]]
        return [line for line in loose[own:] if line.text]

    def _share(self, lines: list[Line], number: int) -> None:
        """Take the lines before a question as the passage of the questions that they name."""
        text = "\n".join(line.text for line in lines)
        if self.blocks and number <= (self.blocks[-1].number or 0):
            self._passage = ""
        if cue := cue_in(text):
            numbers = [int(digits) for digits in re.findall(r"\d{1,6}", cue)]
            span = numbers[-1] - numbers[0] if numbers else _LARGEST_GROUP - 1
            self._passage, self._passage_end = text, numbers[-1] if number in numbers else number + span
        elif self.blocks and text.endswith(tuple("。．”）)]")):
            self._passage, self._passage_end = text, number


def _own_lines(block: Block, loose: list[str], wanted: bool) -> int:
    """How many of the lines after a block's last label or note continue it. `wanted`: a stem must be among them."""
    while loose and not loose[-1]:
        loose.pop()
    gap = loose.index("") if "" in loose else len(loose)
    cue = next((at for at in range(len(loose)) if cue_in("".join(loose[max(at - 1, 0) : at + 1]))), None)
    if block.has_notes and cue is None and not wanted:
        return len(loose)
    if block.has_notes and not block.ends_at_key:
        start = len(loose) - 1 if cue is None else cue
        while start > 0 and (is_full(loose[start - 1]) or loose[start].startswith(("①", "据此", FIGURE, "完成"))):
            start -= 1
        return gap if gap < start and wanted else start
    if not gap or block.has_notes:
        return 0
    wraps = is_full(block.lines[-1])
    if (wanted and gap == len(loose)) or (cue is not None and cue < gap):
        return int(wraps and len(loose[0]) < 20 and (len(loose) - 1 if cue is None else cue) > 0)
    return gap if len(loose[0]) < (len(block.lines[-1]) + 10 if wraps else 20) and loose[0] != FIGURE else 0
