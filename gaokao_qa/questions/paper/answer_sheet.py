"""Keys and explanations that stand apart from their questions, matched to them by number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.questions.paper.blocks import Block
from gaokao_qa.questions.paper.keys import listed_keys
from gaokao_qa.questions.paper.notes import concluded_key
from gaokao_qa.questions.reading import Entry
from gaokao_qa.questions.values import split_key

_EXPLAINED = re.compile(r"(?m)【(\d{1,6})题详解】|第(\d{1,6})题[，,：:]|^(\d{1,6})[.．、](?!\d)")
_LOOK_BACK = 20  # questions with one number, as when each section counts from 1


class AnswerSheet:
    """The questions of a paper so far, by number."""

    def __init__(self) -> None:
        self._entries: dict[int, list[Entry]] = defaultdict(list)
        self._annotated: set[int] = set()

    def add(self, entry: Entry, number: int) -> None:
        """Give a question its id, which is "1#2" for the second one numbered 1."""
        same = self._entries[number]
        same.append(entry)
        entry.record["id"] = number if len(same) == 1 else f"{number}#{len(same)}"
        if entry.record["passage"] and "explanation" in entry.record:
            self._share_explanation(entry, number)

    def _share_explanation(self, last: Entry, number: int) -> None:
        """Hand out an explanation that goes through the questions on one passage."""
        text = last.record["explanation"]
        marks = list(_EXPLAINED.finditer(text))
        numbers = [int(mark[mark.lastindex or 0]) for mark in marks]
        group = [entry for it in numbers for entry in self._entries[it][-1:]]
        if numbers[-1:] == [number] and [it.record["passage"] for it in group] == [last.record["passage"]] * len(marks):
            ends = [*(mark.start() for mark in marks[1:]), len(text)]
            for entry, mark, end in zip(group, marks, ends, strict=True):
                entry.record["explanation"] = text[mark.end() : end].strip()

    def takes(self, block: Block, number: int, body: str, notes: dict[str, Any]) -> bool:
        """Whether a block is no question but the key to an earlier one, which then gets its notes."""
        earlier = self._entries[number][-_LOOK_BACK:]
        key, reason = split_key(body)
        repeats = any(_opening(entry.record["stem"]) == _opening(body) for entry in earlier)
        if block.in_keys and block.has_options and not repeats and not key:
            return False
        if not (block.in_keys or (earlier and not block.has_options and not reason)):
            return False
        key = key or notes.get("answer") or concluded_key(notes.get("explanation", body)) or ""
        is_open = not split_key(key)[0]
        waiting = [entry for entry in earlier if id(entry) not in self._annotated]
        for entry in sorted(waiting, key=lambda entry: entry.is_open != is_open)[:1]:
            self._annotated.add(id(entry))
            said = "" if repeats else body if entry.is_open else reason
            found = {"answer": said or key} if entry.is_open else {"answer": key, "explanation": said}
            entry.record = {name: value for name, value in (found | notes).items() if value} | entry.record
        return True

    def fill(self, lines: Iterable[tuple[int, str]]) -> Iterator[Entry]:
        """Give each listed key to the first question above it with that number and no key; yield the bad lists."""
        passed: dict[int, int] = defaultdict(int)
        for at, keys in listed_keys(lines):
            if isinstance(keys, InputError):
                yield Entry(at, keys)
                continue
            for number, key in keys.items():
                same = self._entries[number]
                while passed[number] < len(same) and (
                    "answer" in (entry := same[passed[number]]).record or entry.is_open
                ):
                    passed[number] += 1
                if passed[number] < len(same) and entry.line <= at:
                    entry.record["answer"] = key


def _opening(text: str) -> str:
    return re.sub(r"\W", "", text[:200])[:20]
