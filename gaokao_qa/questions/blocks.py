"""A paper's lines, cut into one block for each question."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from gaokao_qa.questions.layout import is_full
from gaokao_qa.questions.lines import CUE, Line, classify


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


class Cutter:
    """Reads a paper. Plain lines wait in `_loose` until the next number or label shows whose they are."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.blocks: list[Block] = []
        self.titles: list[str] = []
        self.key_lines: list[Line] = []
        self._open: Block | None = None
        self._loose: list[Line] = []
        self._section, self._in_keys = "", False
        self._passage, self._passage_end = "", 0.0
        self._statement = 0
        for line in classify(lines):
            self._take(line)
        self._close()

    def _take(self, line: Line) -> None:
        block = self._open
        if line.kind in ("section", "key heading"):
            self._close()
            self._section, self._passage = line.text, ""
            self._in_keys = self._in_keys or line.kind == "key heading"
        elif line.kind == "keys" and not (block and block.has_notes and not line.text[0].isdigit()):
            self._close()
            self.key_lines.append(line)
        elif line.kind == "title" and not block:
            self.titles.append(line.text)
            self._loose.clear()
        elif line.number is not None and self._starts_question(line, line.number):
            self._share(self._close(), line.number)
            self._start(line, line.number, [])
        elif line.opens_options and (not block or self._starts_unnumbered(block, line)):
            self._start(line, None, self._close(wanted=line.first_label == 0))
        elif block and (line.has_label or line.has_note or not (block.has_options or block.has_notes or self._loose)):
            self._add(block, line)
        else:
            self._loose.append(line)

    def _starts_question(self, line: Line, number: int) -> bool:
        block = self._open
        if block is None or block.number is None or self._in_keys:
            return not line.may_be_decimal or line.options_follow or self._in_keys or (not block and number == 1)
        is_done = block.has_options or block.has_notes
        if line.may_be_decimal:
            return number == block.number + 1 and (is_done or not (line.options_follow and is_full(block.lines[-1])))
        if is_done:
            return number > block.number or (line.options_follow and not line.has_note) or not block.has_notes
        if number == self._statement + 1 and (self._statement or not line.options_follow):
            self._statement = number  # a numbered list inside the stem
            return False
        return True

    def _starts_unnumbered(self, block: Block, line: Line) -> bool:
        has_stem = line.first_label > 0 or any(it.text for it in self._loose)
        if block.has_notes:
            return block.has_options and has_stem and not line.has_verdict
        return block.has_options and has_stem and (line.first_label == 0 or line.holds_options)

    def _start(self, line: Line, number: int | None, stem: list[Line]) -> None:
        passage = self._passage if number is None or number <= self._passage_end else ""
        self._open = Block(stem[0].at if stem else line.at, number, self._section, passage, self._in_keys)
        self._open.lines = [it.text for it in stem]
        self.blocks.append(self._open)
        self._statement = 0
        self._add(self._open, line, line.text if number is None else line.rest)

    def _add(self, block: Block, line: Line, text: str | None = None) -> None:
        if not block.has_options and not line.has_label and CUE.search(line.text) and text is None and block.has_notes:
            self._loose.append(line)
            return
        block.lines += [*(it.text for it in self._loose), line.text if text is None else text]
        self._loose.clear()
        block.has_options = block.has_options or (line.has_label and not block.has_notes) or line.holds_options
        block.has_notes = block.has_notes or line.has_note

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
        if cue := CUE.search(text.replace("\n", "")):
            numbers = [int(digits) for digits in re.findall(r"\d{1,6}", cue[0])]
            span = numbers[-1] - numbers[0] if numbers else float("inf")
            self._passage, self._passage_end = text, numbers[-1] if number in numbers else number + span
        elif self.blocks and text.endswith(tuple("。．”）)]")):
            self._passage, self._passage_end = text, number


def _own_lines(block: Block, loose: list[str], wanted: bool) -> int:
    """How many of the lines after a block's last label or note continue it. `wanted`: a stem must be among them."""
    while loose and not loose[-1]:
        loose.pop()
    gap = loose.index("") if "" in loose else len(loose)
    cue = next((at for at in range(len(loose)) if CUE.search("".join(loose[max(at - 1, 0) : at + 1]))), None)
    if block.has_notes and not re.search(r"[:：】\]\s][A-H]+[。.]?$", block.lines[-1]):
        if cue is None and not wanted:
            return len(loose)
        start = len(loose) - 1 if cue is None else cue
        while start > 0 and (is_full(loose[start - 1]) or loose[start].startswith(("①", "据此", "[图]", "完成"))):
            start -= 1
        return gap if gap < start and wanted else start
    if not gap or block.has_notes:
        return 0
    wraps = is_full(block.lines[-1])
    if (wanted and gap == len(loose)) or (cue is not None and cue < gap):
        return int(wraps and len(loose[0]) < 20 and (len(loose) - 1 if cue is None else cue) > 0)
    return gap if len(loose[0]) < (len(block.lines[-1]) + 10 if wraps else 20) and loose[0] != "[图]" else 0
