"""A paper's lines, cut into one block for each question."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from gaokao_qa.questions.cues import is_open_type, needs_figure
from gaokao_qa.questions.formats.document import MARK
from gaokao_qa.questions.labels import labels, option_labels
from gaokao_qa.questions.paper.context import classify
from gaokao_qa.questions.paper.keys import BARE_KEYS
from gaokao_qa.questions.paper.layout import BLANK, NARROWEST, is_broken, is_full, is_unfinished, width_of
from gaokao_qa.questions.paper.lines import Line, is_typed_section, read_line
from gaokao_qa.questions.paper.notes import first_note
from gaokao_qa.questions.paper.parts import ESSAY_WORDING, PART
from gaokao_qa.questions.passages import cue_in
from gaokao_qa.questions.values import split_key

_SECTION_NAME = 16  # characters of a section's heading that name its type; the rest are instructions
_OPTIONS_READ = 2000  # characters at the end of a block in which its options are sought
_LARGEST_GROUP = 4  # of questions on a passage that does not give their numbers
_ONE_KEY = re.compile(r"[A-H]+")
_ENDS_AT_KEY = re.compile(r"[:：】\]\s][A-H]+[。.]?$")
_LABELLING = re.compile(r"【(?:难度|难度系数|知识点|题型|来源|分值|专题)】.")  # notes of one line
_ROW_LABELS = re.compile(r"A[.．、]\s?A(?:\s|B|$)")  # options that only name the rows of a table above them
_FIRST_POINT = re.compile(r"[】：:]\s*1\s?([.．、])(?!\d)")  # of a list that starts on the line of its tag
_PICTURES = re.compile(rf"(?:{MARK.pattern}\s*|图\s?[\d甲乙丙丁]{{1,2}}\s*)+")
_BARE_LABEL = re.compile(r"[(（]?[A-H][.．、)）]?")
_EXPLAINING = re.compile(r"(?:分析|点拨|点评|点睛|思路|解释|提示|理由)[:：]|本题(?:主要)?考查")
_SENTENCE_END = tuple("。．”）)]")
_PASSAGE_START = ("材料", "阅读", "【材料", "读", "下图", "如图", "[图")


@dataclass
class Block:
    """The lines of one question, with its notes."""

    line: int
    number: int | None
    section: str = ""
    passage: str = ""
    in_keys: bool = False  # it stands under a heading such as 参考答案
    mark: str = ""  # what closes its number
    lines: list[str] = field(default_factory=list)
    has_options: bool = False
    has_notes: bool = False
    ends_at_key: bool = False
    has_parts: bool = False  # "（1）" stands above its options
    notes_at: int = 0  # the paragraph of its last note
    parts_go_on: bool = False  # so further options are its own
    options_at: tuple[int, int] | None = None  # option A's line, and how far from that line's end it starts

    def add_to_stem(self, text: str) -> None:
        """Put text that was typed below the options above them."""
        at, tail = self.options_at or (0, 0)
        cut = len(self.lines[at]) - tail
        self.lines[at] = f"{self.lines[at][:cut]}\n{text}\n{self.lines[at][cut:]}"

    def stem_and_options(self) -> tuple[str, str]:
        """Its text before and from option A."""
        at, tail = self.options_at or (0, 0)
        cut = len(self.lines[at]) - tail
        stem, options = [*self.lines[:at], self.lines[at][:cut]], [self.lines[at][cut:], *self.lines[at + 1 :]]
        return "\n".join(stem), "\n".join(options)


class Cutter:
    """Reads a paper. Plain lines wait in `_loose` until the next number or label shows whose they are."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.blocks: list[Block] = []
        self.titles: list[str] = []
        self.key_lines: list[Line] = []
        self.left_out: list[Line] = []
        self._open: Block | None = None
        self._loose: list[Line] = []
        self._section, self._in_keys, self._section_is_new = "", False, False
        self._passage, self._passage_end = "", 0
        self._point, self._point_mark = 0, ""  # how far a numbered list inside the open block has come
        self._notice_at: int | None = None  # the same, within 注意事项
        lines, self._edge = classify(texts)
        self._at = 0  # the paragraph that is being taken
        for line in lines:
            self._at = line.at
            self._take(line)
        self._at = 0
        self._leave_out(self._close())

    def _take(self, line: Line) -> None:
        block = self._open
        if line.kind and self._takes_heading(line):
            pass
        elif self._notice_at is not None and self._is_notice(line, self._notice_at):
            self._notice_at = line.number or self._notice_at
        elif line.kind == "keys" and not (self._in_keys and _ONE_KEY.fullmatch(line.rest)):
            self._take_keys(line)
        elif self._in_keys and not block and BARE_KEYS.fullmatch(line.text):
            self.key_lines.append(line)
        elif block and line.starts_part and _ONE_KEY.fullmatch(line.text) and self._awaits_key(block):
            self._add(block, read_line(line.at, f"答案：{line.text}"), f"答案：{line.text}")
        elif line.number is not None and self._starts_question(line, line.number):
            self._share(self._close(following=line.text), line.number)
            self._start(line, line.number, [])
        elif line.opens_options and (not block or self._starts_unnumbered(block, line)):
            self._start(line, None, self._close(wanted=line.first_label == 0))
        elif block and self._belongs(block, line):
            self._add(block, line, line.text)
        else:
            self._loose.append(line)

    def _takes_heading(self, line: Line) -> bool:
        """Take a line that looks like a heading as one, unless it stands inside a question or a passage."""
        block = self._open
        is_done = not block or block.has_options or block.has_notes
        in_passage = line.cue_follows and any(it.text.endswith(("：", ":", "。")) for it in self._loose[-1:])
        in_stem = not is_done and line.options_follow
        if line.kind == "keys" or ((in_stem or in_passage) and not is_typed_section(line)):
            return False
        if line.kind in ("title", "heading", "rubric"):
            is_past_options = block and block.has_options and not block.has_notes and not block.parts_go_on
            if block and not line.starts_part and not (is_done and line.cue_follows) and not is_past_options:
                return False
            if block and is_past_options and not self._loose and self._continues(block, line, surely=True):
                return False
        self._leave_out(self._close())
        self._passage = ""
        if line.kind == "rubric" and self._section_is_new:
            self._section += line.text
        elif line.kind in ("title", "heading") or (line.kind == "key heading" and not self.blocks):
            self.titles += [] if self.blocks or self._section else [line.text]
        else:
            self._section, self._section_is_new = line.text, line.kind != "notice"
            self._notice_at = 0 if line.kind == "notice" else None
            self._in_keys = self._in_keys or line.kind == "key heading"
        return True

    def _awaits_key(self, block: Block) -> bool:
        """Whether a letter alone on a line is the key, and not the rest of an option such as "维生素"."""
        last = block.lines[-1]
        is_whole = not _BARE_LABEL.fullmatch(last) and not (self._edge and width_of(last) >= self._edge)
        return block.has_options and not block.has_notes and is_whole

    def _is_notice(self, line: Line, reached: int) -> bool:
        counts_again = line.number is not None and not line.may_be_decimal and line.number <= reached
        return not (line.options_follow or counts_again or (line.cue_follows and line.number is None))

    def _take_keys(self, line: Line) -> None:
        """Set a line of keys aside. An explanation may still follow it, and belongs to the open block."""
        self.key_lines.append(line)
        block = self._open
        self._leave_out(self._close())
        if block and block.has_options:
            block.lines.append("【解析】")
            block.has_notes = block.ends_at_key = True
            self._open = block

    def _starts_question(self, line: Line, number: int) -> bool:
        block = self._open
        if block is None or block.number is None:
            return not line.may_be_decimal or line.options_follow or self._in_keys or (not block and number == 1)
        if self._is_point(block, block.number, line, number):
            self._point, self._point_mark = number, line.mark
            return False
        if self._in_keys:
            return number == block.number + 1 or not line.may_be_decimal
        is_done = block.has_options or block.has_notes
        if line.may_be_decimal:
            return number == block.number + 1 and (is_done or not (line.options_follow and is_full(block.lines[-1])))
        if block.has_options and (line.options_follow or not block.has_notes):
            return True
        return number > block.number or line.options_follow or line.has_note or not is_done

    def _is_point(self, block: Block, current: int, line: Line, number: int) -> bool:
        """Whether a number is that of a point in a stem or an explanation, or of a table's row."""
        if line.has_note and first_note(line.rest) == 0:
            return False  # "1.答案：C"
        goes_on = number == self._point + 1 and (not self._point or line.mark == self._point_mark)
        if self._in_keys:
            is_key = line.note_at is not None or split_key(line.rest)[0]
            is_apart = number <= current or line.mark != block.mark
            return (goes_on or number == 1) and is_apart and block.has_notes and not (is_key or line.options_follow)
        if not (block.has_options or block.has_notes):
            if not line.options_follow or line.may_be_decimal:
                return goes_on or (line.next_choice == current + 1 and not line.options_follow)
            is_next = number == current + 1 and (line.next_choice or 0) > number
            return goes_on and self._point > 0 and not is_next
        if line.options_follow or not block.has_notes:
            return block.has_notes and goes_on and line.mark != block.mark and line.next_choice == current + 1
        return goes_on or number == 1 or line.next_choice == current + 1

    def _starts_unnumbered(self, block: Block, line: Line) -> bool:
        if _ROW_LABELS.match(line.text) or (block.parts_go_on and block.number is not None):
            return False
        has_stem = line.first_label > 0 or any(it.text for it in self._loose)
        if block.has_notes and (line.comments or (block.number is not None and not self._asks(line))):
            return False  # an explanation that goes through the options
        return block.has_options and has_stem and (line.first_label == 0 or line.holds_options)

    def _asks(self, line: Line) -> bool:
        return any(BLANK.search(it.text) for it in (*self._loose[-6:], line))

    def _belongs(self, block: Block, line: Line) -> bool:
        if line.has_label or line.has_note or not (block.has_options or block.has_notes or self._loose):
            return True
        return block.has_parts and not block.has_notes and bool(PART.match(line.text))

    def _start(self, line: Line, number: int | None, stem: list[Line]) -> None:
        passage = self._passage if number is None or number <= self._passage_end else ""
        self._open = Block(stem[0].at if stem else line.at, number, self._section, passage, self._in_keys, line.mark)
        self._open.lines = [it.text for it in stem]
        self.blocks.append(self._open)
        self._point, self._notice_at, self._section_is_new = 0, None, False
        self._add(self._open, line, line.text if number is None else line.rest)

    def _add(self, block: Block, line: Line, text: str) -> None:
        if line.has_note and block.has_options and not (block.has_notes or line.has_label or block.parts_go_on):
            self._end_options(block)
            if line.note_at or _explains(self._loose):  # an explanation without a tag
                block.lines.append("【解析】")
        block.lines += [*(it.text for it in self._loose), text]
        self._loose.clear()
        if not block.has_notes and PART.match(text):
            block.parts_go_on = block.parts_go_on or (block.has_parts and block.has_options)
            block.has_parts = block.has_parts or not block.has_options
        if line.opens_options and not block.options_at and not block.has_notes:
            block.options_at = len(block.lines) - 1, min(len(line.text) - line.first_label, len(text))
            is_essay = is_open_type(block.section[:_SECTION_NAME]) or ESSAY_WORDING.search("".join(block.lines))
            block.parts_go_on = block.has_parts and bool(is_essay)
        block.has_options = block.has_options or line.holds_options or (line.has_label and not line.has_verdict)
        block.ends_at_key = line.has_note and bool(_ENDS_AT_KEY.search(text[-12:]) or _LABELLING.match(text))
        if line.has_note:
            block.notes_at = line.at
            block.has_notes, point = True, _FIRST_POINT.search(text[:200])
            self._point, self._point_mark = (1, point[1].replace("．", ".")) if point else (0, "")

    def _finish_paragraph(self, block: Block) -> None:
        """The rest of a note's own paragraph is no passage, unless it ends by naming the next questions."""
        rest = [line.text for line in self._loose if line.at == block.notes_at]
        if any(map(cue_in, [text for text in rest if text and not _PICTURES.fullmatch(text)][-1:])):
            return
        block.lines += rest
        self._loose = [line for line in self._loose if line.at != block.notes_at]

    def _close(self, *, wanted: bool = False, following: str = "") -> list[Line]:
        """End the open block, and return the loose lines that are not its own. `wanted`: a stem must be among them."""
        block = self._open
        if block and self._loose and block.notes_at != self._at:
            self._finish_paragraph(block)
        if block and self._loose:
            while self._loose and not self._loose[-1].text:
                self._loose.pop()
            if block.has_notes or block.parts_go_on or not _is_choice(block):
                own = _own_lines(block, [line.text for line in self._loose], wanted)
                block.lines += [line.text for line in self._loose[:own]]
                del self._loose[:own]
            else:
                self._end_options(block, wanted, following)
                if not wanted and _explains(self._loose) and not self._loose[0].cue_follows:
                    block.lines += ["【解析】", *(it.text for it in self._loose)]
                    self._loose = []
        loose, self._open, self._loose = self._loose, None, []
        return [line for line in loose if line.text]

    def _end_options(self, block: Block, wanted: bool = False, following: str = "") -> None:
        """Give a block the loose lines that finish its last option, and those that its stem lacks."""
        loose = self._loose
        while len(loose) > wanted and loose[0].text and self._continues(block, loose[0], wanted=wanted):
            block.lines.append(loose.pop(0).text)
        if not loose or not block.options_at:
            return
        stem, options = block.stem_and_options()
        lacks_statements = "①" in options and "①" not in stem
        lacks_figure = needs_figure(stem, {}) and not MARK.search(stem)
        is_next_figure = loose[0].cue_follows or wanted or needs_figure(following, {})
        while len(loose) > wanted:
            text = loose[0].text
            is_statement = lacks_statements and "①" <= text[:1] <= "⑳"
            is_figure = _PICTURES.fullmatch(text) and (lacks_figure or not is_next_figure)
            if text and not (is_statement or is_figure or (lacks_figure and "\t" in text)):
                break
            if loose.pop(0).text:
                block.add_to_stem(text)

    def _continues(self, block: Block, line: Line, *, wanted: bool = False, surely: bool = False) -> bool:
        """Whether a line is the rest of the last option. Options are written to about one length."""
        last, text = block.lines[-1], line.text
        if _BARE_LABEL.fullmatch(last) or is_unfinished(last, text):
            return True
        if surely or (_PICTURES.fullmatch(text) and not MARK.search(last)) or cue_in(text) or _explains([line]):
            return False
        options = block.stem_and_options()[1][-_OPTIONS_READ:]
        marks = [it for it in labels(options) if it.is_likely]
        lengths = [len(options[one.end : other.start].strip()) for one, other in pairwise(marks)]
        reached = len(options[marks[-1].end :].strip()) if marks else 0
        usual = sum(lengths) / len(lengths) if lengths else reached
        may_be_wrapped = width_of(last) >= max(NARROWEST, self._edge) or len(text) < 5
        fits = may_be_wrapped and abs(reached + len(text) - usual) <= abs(reached - usual)
        is_alone = sum(it.is_likely for it in labels(last)) < 2
        is_open = is_broken(last.replace("\t", " "))  # tabs between options make no table
        at_edge = is_open and (width_of(last) >= self._edge if self._edge else is_alone and is_full(last))
        if wanted or line.cue_follows:
            return (fits and not wanted) or (at_edge and len(text) < 20)
        is_scrap = len(text) < 3 and not text.isdigit() and is_open
        return fits or is_scrap or (at_edge and len(text) < len(last) + 10) or (line.is_cut and len(text) < 20)

    def _share(self, lines: list[Line], number: int) -> None:
        """Take the lines before a question as the passage of the questions that they name."""
        if self.blocks and number <= (self.blocks[-1].number or 0):
            self._passage = ""
        if not lines:
            return
        is_first = not self.blocks and not self.titles and len(lines) > 1
        if is_first and _may_be_title(lines[0].text) and not is_full(lines[0].text):
            self.titles.append(lines.pop(0).text)
        text = "\n".join(line.text for line in lines)
        if cue := cue_in(text):
            numbers = [int(digits) for digits in re.findall(r"\d{1,6}", cue)]
            span = numbers[-1] - numbers[0] if numbers else _LARGEST_GROUP - 1
            self._passage, self._passage_end = text, numbers[-1] if number in numbers else number + span
        elif (
            text.endswith(_SENTENCE_END)
            and not _may_be_title(text)
            and (self.blocks or text.startswith(_PASSAGE_START))
        ):
            self._passage, self._passage_end = text, number
        else:
            self._leave_out(lines)

    def _leave_out(self, lines: list[Line]) -> None:
        lines = lines if self.blocks else [line for line in lines if not _PICTURES.fullmatch(line.text)]  # logos
        if lines and not (self.blocks or self.titles or self._section) and _may_be_title(lines[0].text):
            self.titles.append(lines.pop(0).text)
        self.left_out += [line for line in lines if not line.text.replace(" ", "").isdigit()]  # or a page number


def _explains(lines: list[Line]) -> bool:
    return any(line.has_verdict or _EXPLAINING.match(line.text) for line in lines)


def _is_choice(block: Block) -> bool:
    """An essay question may have capitals that look like labels."""
    if not is_open_type(block.section[:_SECTION_NAME]):
        return block.has_options
    return len(option_labels("\n".join(block.lines)[-_OPTIONS_READ:])) > 3


def _may_be_title(text: str) -> bool:
    return len(text) < 40 and not re.search("[，。？：；\t\n①]", text) and not text.startswith(_PASSAGE_START)


def _own_lines(block: Block, loose: list[str], wanted: bool) -> int:
    """How many of the lines after a block's last note or part continue it."""
    gap = loose.index("") if "" in loose else len(loose)
    cue = next((at for at in range(len(loose)) if cue_in("".join(loose[max(at - 1, 0) : at + 1]))), None)
    if cue is None and not wanted:
        return 0 if block.ends_at_key and len(loose) == 1 and _may_be_title(loose[0]) else len(loose)
    if block.ends_at_key:
        return 0
    start = len(loose) - 1 if cue is None else cue
    while start > 0 and (
        is_full(loose[start - 1]) or loose[start].startswith(("①", "据此", "[图", "完成", "读图", "（"))
    ):
        start -= 1
    return gap if gap < start and (wanted or loose.count("") == 1) else start
