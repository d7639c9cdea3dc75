"""A whole paper as records: its blocks, each joined to its passage and to its key wherever that is listed."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gaokao_qa.questions.cues import is_open_type
from gaokao_qa.questions.labels import labels, option_labels
from gaokao_qa.questions.paper.answer_sheet import AnswerSheet
from gaokao_qa.questions.paper.blocks import Block, Cutter
from gaokao_qa.questions.paper.layout import tidy, unwrap
from gaokao_qa.questions.paper.notes import concluded_key, split_notes
from gaokao_qa.questions.passages import cue_in
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS
from gaokao_qa.questions.reading import Entry

_TYPE = re.compile(r"[^\s、.．()（）:：，,]{1,8}?题|不定项选择|[单多双]项?选择?")
_SEVERAL = re.compile(r"有多项|有两[项个]|多个选项|至少有[一两]|一项或多项")
_CHOICE_STEM = re.compile(r"[(（]\s*+[A-H]?\s*+[)）][。．]?\s*+(?:$|①)|下列[^。]{0,40}的是")
_PARTS = re.compile(r"(?m)^[(（][12][)）]|_{3}")
_ASKS = re.compile(r"[？?]|多少|_{3}|[(（]\s*+[)）]")


def paper_entries(lines: Sequence[str]) -> Iterator[Entry]:
    """The records of a paper, in order. Where nothing is numbered or has options, each line that asks is one."""
    paper = Cutter(lines)
    title = " ".join(paper.titles[:5])
    blocks = paper.blocks or [Block(at, None, lines=[line]) for at, line in enumerate(lines, 1) if _ASKS.search(line)]
    entries: list[Entry] = []
    sheet = AnswerSheet()
    for block in blocks:
        text = "\n".join(block.lines).strip()
        body, notes = split_notes(text) if len(text) < 10 * MAX_QUESTION_CHARACTERS else (text, {})
        if block.number is not None and sheet.takes(block, block.number, body.strip(), notes):
            continue
        if "answer" not in notes and (key := concluded_key(notes.get("explanation", ""))):
            notes["answer"] = key
        passage = tidy(unwrap(block.passage)) if len(block.passage) <= MAX_QUESTION_CHARACTERS else block.passage
        if passage and cue_in(body):
            passage = ""
        record = {"stem": body.strip(), **_section_type(block.section), **notes, "passage": passage}
        entries.append(Entry(block.line, record, title, is_open=not _is_choice(block, body, notes), from_paper=True))
        sheet.add(entries[-1], len(entries) if block.number is None else block.number)
    errors = list(sheet.fill((line.at, line.text) for line in paper.key_lines))
    yield from entries
    yield from errors


def _section_type(heading: str) -> dict[str, str]:
    kind = _TYPE.search(heading)
    if _SEVERAL.search(heading) and "只有一" not in heading:
        return {"type": "多选题"}
    return {"type": kind[0]} if kind else {}


def _is_choice(block: Block, body: str, notes: dict[str, Any]) -> bool:
    """Whether a block is meant as a choice question, so that it is an error if it cannot be read as one."""
    if len(body) > MAX_QUESTION_CHARACTERS:
        return not is_open_type(block.section[:16])
    run, has_parts = option_labels(body), _PARTS.search(body)
    if is_open_type(block.section[:16]):
        return len(run) > 2 and not has_parts
    if run or sum(label.is_sure for label in labels(body)) > (1 if has_parts else 0):
        return True
    says_so = re.search("选择|[单多双]选", block.section[:16]) or re.fullmatch("[A-H]+", notes.get("answer", ""))
    return not has_parts and bool(says_so or _CHOICE_STEM.search(body))
