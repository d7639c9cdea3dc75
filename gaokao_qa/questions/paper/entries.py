"""A whole paper as records: its blocks, each joined to its passage and to its key wherever that is listed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from gaokao_qa.questions.cues import is_open_type
from gaokao_qa.questions.labels import labels, option_labels
from gaokao_qa.questions.paper.answer_sheet import AnswerSheet
from gaokao_qa.questions.paper.blocks import Block, Cutter
from gaokao_qa.questions.paper.headings import points_under, title_among, type_under
from gaokao_qa.questions.paper.keys import miscounted
from gaokao_qa.questions.paper.layout import tidy, unwrap
from gaokao_qa.questions.paper.lines import Line
from gaokao_qa.questions.paper.notes import concluded_key, split_notes, split_prefixes, split_typed_truth, typed_points
from gaokao_qa.questions.paper.parts import PART, choice_parts, is_essay, part_texts
from gaokao_qa.questions.passages import ADDED_CUE, cue_in
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS
from gaokao_qa.questions.reading import Entry
from gaokao_qa.questions.values import split_key

_CHOICE_STEM = re.compile(r"[(（]\s*+[A-H]?\s*+[)）][。．]?\s*+(?:$|①)|下列[^。]{0,40}的是")
_PARTS = re.compile(r"(?m)^[(（][12][)）]|_{3}")
_LONGEST_FOOTER = 40
_OPTION_A = re.compile(r"\sA[.．]")
_ASKS = re.compile(r"[？?]|多少|_{3}|[(（]\s*+[)）]")


def paper_entries(lines: Sequence[str]) -> Iterator[Entry]:
    """The records of a paper, in order. Where nothing is numbered or has options, each line that asks is one."""
    paper = Cutter(lines)
    title, shown_title = " ".join(paper.titles[:5]), title_among(paper.titles)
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
        passage = _passage(block.passage) if block.passage and not cue_in(body) else ""
        body = body.strip()
        prefixes = split_prefixes(body, numbered=False)[1]
        is_open = not _is_choice(block, body, prefixes | notes)
        if is_open and "answer" not in notes:
            body, truth = split_typed_truth(body)
            notes |= {"answer": truth} if truth else {}
        stated = {
            "type": type_under(block.section, block.number),
            "points": typed_points(body) or points_under(block.section, block.number),
        }
        stated = {name: value for name, value in stated.items() if value}
        record = {"stem": body, **stated, **prefixes, **notes, "passage": passage}
        entries.append(Entry(block.line, record, title, shown_title=shown_title, is_open=is_open, from_paper=True))
        sheet.add(entries[-1], len(entries) if block.number is None else block.number)
    sheet.fill((line.at, line.text) for line in paper.key_lines)
    for entry in entries:
        may_be_group = entry.is_open and not is_open_type(entry.record.get("type"))
        passage, parts = choice_parts(entry.record["stem"][:MAX_QUESTION_CHARACTERS]) if may_be_group else ("", [])
        yield from _part_entries(entry, passage, parts) if parts else [entry]
    yield from sheet.reports
    asked = {block.line for block in blocks if not paper.blocks}
    yield from _notices([line for line in paper.left_out if line.at not in asked])


def _notices(lines: list[Line]) -> Iterator[Entry]:
    """One for each run of lines. A line that keeps coming back is a page's head or foot."""
    times = Counter(re.sub(r"\d", "", line.text) for line in lines)
    lines = [line for line in lines if len(line.text) > _LONGEST_FOOTER or times[re.sub(r"\d", "", line.text)] < 3]
    for _, run in groupby(enumerate(lines), key=lambda pair: pair[1].at - pair[0]):
        own = [line for _, line in run]
        yield Entry.left_out(own[0].at, " ".join(line.text for line in own))


def _passage(text: str) -> str:
    return tidy(unwrap(ADDED_CUE.sub("", text))) if len(text) <= MAX_QUESTION_CHARACTERS else text


def _part_entries(whole: Entry, passage: str, parts: list[str]) -> Iterator[Entry]:
    """The choice questions that stand under one number, each with its share of the key."""
    keys = re.findall("[A-H]+", whole.record.pop("answer", ""))
    keys = list(keys[0]) if len(keys) == 1 else keys
    explanations = part_texts(whole.record.get("explanation", "").removeprefix("解："))
    is_shared_out = len(explanations) == len(parts)
    if is_shared_out and len(keys) < 2 and all(concluded := list(map(concluded_key, explanations))):
        keys = concluded
    shared = whole.record | {"passage": _passage(f"{whole.record['passage']}\n{passage}")}
    shared.pop("points", None)  # they are those of the whole
    for place, part in enumerate(parts):
        record = shared | {"id": f"{whole.record['id']}-{place + 1}", "stem": part}
        record |= {"answer": keys[place]} if len(keys) == len(parts) else {}
        record |= {"explanation": explanations[place]} if is_shared_out else {}
        yield replace(whole, record=record, is_open=False)
    if keys and len(keys) != len(parts):
        yield Entry(whole.line, miscounted(len(keys), len(parts)), is_remark=True)


def _is_choice(block: Block, body: str, notes: dict[str, Any]) -> bool:
    """Whether a block is meant as a choice question, so that it is an error if it cannot be read as one."""
    if "options" in notes:  # 【选项】无
        return False
    kind, key = notes.get("type") or block.section[:16], notes.get("answer", "")
    if len(body) > MAX_QUESTION_CHARACTERS:
        return not is_open_type(kind)
    has_parts = _PARTS.search(body) or (block.has_parts and PART.search(body))
    if not has_parts and _OPTION_A.search(body) and not is_open_type(kind):
        return True
    run = option_labels(body)
    if is_essay(body, run, key):
        return False
    if is_open_type(kind):
        return len(run) > (1 if "判断" in kind else 2) and not has_parts
    if run or sum(label.is_sure for label in labels(body)) > (1 if has_parts else 0):
        return True
    says_so = re.search("选择|[单多双]选", kind) or re.fullmatch("[A-H]+", key)
    has_open_key = key and not split_key(key)[0]
    return not has_parts and bool(says_so or (_CHOICE_STEM.search(body) and not has_open_key))
