"""Keys and explanations that stand apart from their questions, matched to them by number."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.questions.cues import is_multi_select
from gaokao_qa.questions.labels import option_labels
from gaokao_qa.questions.paper.blocks import Block
from gaokao_qa.questions.paper.keys import BARE_KEYS, listed_keys, miscounted
from gaokao_qa.questions.paper.notes import concluded_key, split_prefixes
from gaokao_qa.questions.paper.parts import PART
from gaokao_qa.questions.reading import Entry
from gaokao_qa.questions.values import split_key, truth_of

_EXPLAINED = re.compile(r"(?m)【(\d{1,6})题详解】|第(\d{1,6})题[，,：:]|^(\d{1,6})[.．、](?!\d)")
_LOOK_BACK = 20  # questions with one number, as when each section counts from 1


class AnswerSheet:
    """The questions of a paper so far, by number."""

    def __init__(self) -> None:
        self._entries: dict[int, list[Entry]] = defaultdict(list)
        self._annotated: set[int] = set()
        self._choices: list[Entry] = []
        self._unkeyed: list[Entry] = []  # the choice questions since the last one that had a key beside it
        self._is_next_paper = False  # new questions have followed the keys
        self.reports: list[Entry] = []

    def add(self, entry: Entry, number: int) -> None:
        """Give a question its id, unless a note has: "1#2" for the second one numbered 1."""
        same = self._entries[number]
        same.append(entry)
        noted = entry.record.get("id", number if len(same) == 1 else f"{number}#{len(same)}")
        entry.record["id"] = int(noted) if re.fullmatch(r"0|[1-9]\d{0,14}", str(noted)) else noted
        if entry.record["passage"] and "explanation" in entry.record:
            self._share_explanation(entry, number)
        if not entry.is_open:
            self._choices.append(entry)
            self._unkeyed.append(entry)
            if "answer" in entry.record:
                self._share_keys(entry, self._unkeyed)
                self._unkeyed = []

    def _share_keys(self, last: Entry, waiting: list[Entry]) -> None:
        """Hand out a key such as "BCADA" that stands after the last of the questions that it answers."""
        key = last.record["answer"]
        if len(waiting) < 2 or len(key) < 2 or not BARE_KEYS.fullmatch(key):
            return
        letters = re.findall("[A-H]", key)
        if len(set(letters)) < len(letters) or (len(letters) == len(waiting) and not _takes_several(last)):
            del last.record["answer"]
            self._hand_out(last.line, re.findall("[A-H]+", key), waiting)

    def _hand_out(self, at: int, runs: list[str], entries: list[Entry]) -> None:
        """A question with several right options takes a whole run of letters, and any other takes one letter."""
        keys = runs
        if len(runs) != len(entries):
            keys, left = [], deque(runs)
            while left:
                run = left.popleft()
                takes_several = len(keys) < len(entries) and _takes_several(entries[len(keys)])
                keys += [run] if takes_several else run
        if len(keys) != len(entries):
            self._report(at, miscounted(len(keys), len(entries)))
            return
        for entry, key in zip(entries, keys, strict=True):
            self._give(entry, key, at)

    def _give(self, entry: Entry, key: str, at: int) -> None:
        own = split_key(entry.record.setdefault("answer", key))[0]
        if own and own != split_key(key)[0]:
            error = InputError(f"two keys, {own} and {key}; {own} is used", "keys_differ", key=own, listed=key)
            error.question, error.opening = entry.record["id"], entry.record["stem"]
            self._report(at, error)

    def _report(self, at: int, error: InputError) -> None:
        self.reports.append(Entry(at, error, is_remark=True))

    def _report_unused(self, at: int, number: int, key: str) -> None:
        message = f"the key {key} is listed for question {number}, which was not found"
        self._report(at, InputError(message, "unused_key", number=number, key=key))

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
        if not block.in_keys and (block.has_options or not earlier):
            return False
        key, reason = split_key(body)
        repeats = any(_opening(entry.record["stem"]) == _opening(body) for entry in earlier)
        is_new = block.in_keys and block.has_options and not repeats and not key and option_labels(body)
        if is_new and not (PART.search(body) or any(id(it) not in self._annotated and it.is_open for it in earlier)):
            self._is_next_paper = True
            return False
        if not (block.in_keys or (earlier and not block.has_options and not reason)):
            return False
        key = key or notes.get("answer") or concluded_key(notes.get("explanation", body)) or ""
        is_open = not split_key(key)[0]
        waiting = [entry for entry in earlier if id(entry) not in self._annotated]
        if not waiting and is_open and (self._is_next_paper or not block.in_keys):
            return False
        if not earlier and not is_open:
            self._report_unused(block.line, number, key)
        elif not waiting and not repeats:
            self.reports.append(Entry.left_out(block.line, f"{number}. {body or key}"))
        if waiting:
            entry = next((it for it in waiting if it.is_open == is_open), waiting[0])
            if not key and truth_of(body) is not None:  # for options such as A.正确 B.错误
                key, reason = body, ""
            if not (is_open or entry.is_open):
                self._give(entry, key, block.line)
            said = body if entry.is_open else reason
            self._annotate(entry, key, "" if repeats else said, notes)
        return True

    def _annotate(self, entry: Entry, key: str, said: str, notes: dict[str, Any]) -> None:
        """Fill in what a question lacks. What is `said` is an essay's answer, and a choice's explanation."""
        self._annotated.add(id(entry))
        if entry.is_open:
            found = {"answer": said or key} | notes
        else:
            found = {"answer": key, "explanation": said} | notes
            if said and "explanation" in notes:
                found["explanation"] = f"{said}\n{notes['explanation']}"
        entry.record = {name: value for name, value in found.items() if value} | entry.record

    def fill(self, lines: Iterable[tuple[int, str]]) -> None:
        """Give each listed key to its question."""
        passed: dict[int, int] = defaultdict(int)
        unnumbered: list[tuple[int, str]] = []
        for at, keys in listed_keys(lines):
            if isinstance(keys, InputError):
                self._report(at, keys)
            elif isinstance(keys, list):
                unnumbered += [(at, run) for run in keys]
            else:
                for number, key in keys.items():
                    passed[number] = self._place(at, number, key, passed[number])
        if unnumbered:
            waiting = [entry for entry in self._choices if "answer" not in entry.record]
            self._hand_out(unnumbered[0][0], [run for _, run in unnumbered], waiting or self._choices)

    def _place(self, at: int, number: int, key: str, passed: int) -> int:
        """Key the first question with this number that has no key, past those `passed`. Returns how many now are."""
        same = self._entries[number]
        while passed < len(same) and ("answer" in same[passed].record or same[passed].is_open):
            passed += 1
        if passed < len(same) and (same[passed].line <= at or not passed):
            self._give(same[passed], key, at)
        elif not same:
            self._report_unused(at, number, key)
        elif len(same) == 1 and not same[0].is_open:
            self._give(same[0], key, at)
        return passed


def _takes_several(entry: Entry) -> bool:
    return is_multi_select(entry.record["stem"], entry.record.get("type"))


def _opening(text: str) -> str:
    """What stays the same where a paper repeats a question above its key: powers and spaces often do not."""
    return re.sub("[^一-鿿]", "", split_prefixes(text[:200], numbered=False)[0])[:16] or text[:20]
