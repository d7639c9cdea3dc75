"""A whole paper as records: its blocks, each joined to its passage and to its key wherever that is listed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.questions.blocks import Block, Cutter
from gaokao_qa.questions.keys import listed_keys
from gaokao_qa.questions.layout import tidy, unwrap
from gaokao_qa.questions.notes import concluded_key, split_notes
from gaokao_qa.questions.options import labels, option_labels
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS
from gaokao_qa.questions.reading import Entry
from gaokao_qa.questions.values import split_key
from gaokao_qa.questions.wording import is_open_type

_TYPE = re.compile(r"[^\s、.．()（）:：，,]{1,8}?题|不定项选择|[单多双]项?选择?")
_SEVERAL = re.compile(r"有多项|有两[项个]|多个选项|至少有[一两]|一项或多项")
_CHOICE_STEM = re.compile(r"[(（]\s*+[A-H]?\s*+[)）][。．]?\s*+(?:$|①)|下列[^。]{0,40}的是")
_PARTS = re.compile(r"(?m)^[(（][12][)）]|_{3}")
_EXPLAINED = re.compile(r"(?m)【(\d{1,6})题详解】|第(\d{1,6})题[，,：:]|^(\d{1,6})[.．、](?!\d)")


def paper_entries(lines: Sequence[str]) -> Iterator[Entry]:
    """The records of a paper, in order."""
    paper = Cutter(lines)
    title = " ".join(paper.titles[:5])
    entries: list[Entry] = []
    numbered: dict[int, list[Entry]] = defaultdict(list)
    keyed: Counter[int] = Counter()
    for block in paper.blocks:
        text = "\n".join(block.lines).strip()
        body, notes = split_notes(text) if len(text) < 10 * MAX_QUESTION_CHARACTERS else (text, {})
        number, earlier = block.number or 0, numbered[block.number or 0]
        if block.in_keys and (not block.has_options or not split_key(body)[1] or _repeats(body, earlier)):
            if keyed[number] < len(earlier):
                _annotate(earlier[keyed[number]], body, notes)
                keyed[number] += 1
            continue
        record = {"stem": body.strip(), **_section_type(block.section), **notes, "passage": tidy(unwrap(block.passage))}
        if block.number is not None:
            record["id"] = f"{number}#{len(earlier) + 1}" if earlier else number
        entries.append(Entry(block.line, record, title, is_open=not _is_choice(block, body, notes), from_paper=True))
        earlier.append(entries[-1])
    errors = []
    for at, keys in listed_keys((line.at, line.text) for line in paper.key_lines):
        if isinstance(keys, InputError):
            errors.append(Entry(at, keys))
            continue
        for number, key in keys.items():
            _list_key(numbered[number] or entries[number - 1 : number] * (0 in numbered), at, key)
    yield from entries
    yield from errors


def _list_key(candidates: list[Entry], at: int, key: str) -> None:
    for entry in candidates:
        if entry.line <= at and "answer" not in entry.record:
            entry.record["answer"] = key
            return


def _repeats(body: str, earlier: list[Entry]) -> bool:
    """Whether the key section prints a question again, or goes through its options, above its explanation."""
    start = re.sub(r"\W", "", body[:200])[:20]
    return bool(split_key(body)[0]) or any(
        re.sub(r"\W", "", it.record["stem"][:200])[:20] == start for it in earlier[-3:]
    )


def _annotate(entry: Entry, body: str, notes: dict[str, Any]) -> None:
    """Give a question what the key section says under its number."""
    key, rest = (body.strip(), "") if entry.is_open else split_key(body.strip())
    if key:
        notes = {"answer": key, "explanation": rest} | notes
    notes.setdefault("answer", concluded_key(notes.get("explanation", body)))
    entry.record = {name: value for name, value in notes.items() if value} | entry.record


def _section_type(heading: str) -> dict[str, str]:
    kind = _TYPE.search(heading)
    if _SEVERAL.search(heading) and "只有一" not in heading:
        return {"type": "多选题"}
    return {"type": kind[0]} if kind else {}


def _is_choice(block: Block, body: str, notes: dict[str, Any]) -> bool:
    """Whether a block is meant as a choice question, so that it is an error if it cannot be read as one."""
    body = body[:MAX_QUESTION_CHARACTERS]
    run, has_parts = option_labels(body), _PARTS.search(body)
    if is_open_type(block.section[:16]):
        return len(run) > 2 and not has_parts
    if run or sum(label.is_sure for label in labels(body)) > (1 if has_parts else 0):
        return True
    says_so = re.search("选择|[单多双]选", block.section[:16]) or re.fullmatch("[A-H]+", notes.get("answer", ""))
    return not has_parts and bool(says_so or _CHOICE_STEM.search(body))
