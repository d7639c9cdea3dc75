"""A passage that several questions share: how it names them, and how it is printed once above them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.questions.question import Question

_NUMBERS = r"第?\s*\d{1,6}\s*题?(?:\s*[-~～〜—－﹣–至到、，,和]{1,2}\s*第?\s*\d{1,6}){0,5}\s*小?题"
_CUE = re.compile(
    rf"(?:完\s*成|回\s*答|作答)\s*(?P<named>(?:下[列面]|以下)?\s*{_NUMBERS}"
    r"|(?:下\s*[列面]|以下)\s*的?[各小问两三四\d\s]{0,3}题)"
    r"|(?P<shared>\d{1,6}(?:[-~～—]\d{1,6})?题?)共用(?:题干|材料)"
)
ADDED_CUE = re.compile(r"\n?（\d{1,6}～\d{1,6}题共用材料）")  # printed under a passage that has no cue of its own


def cue_in(text: str) -> str:
    """The words, such as "完成1～3题", by which a passage says that it serves several questions."""
    cue = "题" in text and _CUE.search("".join(text.split()))
    return cue[0] if cue else ""


def together(questions: Iterable[Question]) -> list[Question]:
    """The questions in their order, except that those on one passage follow the first of them."""
    groups: dict[object, list[Question]] = {}
    for place, question in enumerate(questions):
        groups.setdefault(_group_of(question) or place, []).append(question)
    return [question for group in groups.values() for question in group]


def as_printed(
    questions: Sequence[Question], numbers: Iterable[str | int]
) -> Iterator[tuple[Question | None, str | int, Question]]:
    """For each question: the passage to print above it, if any, then its number, and the question less the passage.

    A passage comes as a question without options, so that it has its pictures. It names the numbers given here.
    """
    for is_shared, run in groupby(zip(questions, numbers, strict=False), key=lambda pair: _group_of(pair[0])):
        group = list(run)
        first = group[0][0]
        if not is_shared or (len(group) == 1 and not cue_in(first.passage)):
            yield from ((None, number, question) for question, number in group)
            continue
        pictures = first.passage.count(FIGURE)
        text = _renumbered(first.passage, group[0][1], group[-1][1])
        passage = Question(text, {}, pictures=first.pictures[:pictures])
        for place, (question, number) in enumerate(group):
            own = replace(question, stem=question.own_stem, passage="", pictures=question.pictures[pictures:])
            yield None if place else passage, number, own


def stem_alone(question: Question) -> str:
    """The stem for a question that is shown by itself, where its passage can name no numbers."""
    cues = list(_CUE.finditer(question.passage)) if _group_of(question) else []
    if not cues:
        return question.stem
    start, end = cues[-1].span(cues[-1].lastgroup or 0)
    return f"{question.stem[:start]}本题{question.stem[end:]}"


def _group_of(question: Question) -> object:
    if question.own_stem == question.stem:
        return None
    return question.passage, question.pictures[: question.passage.count(FIGURE)]


def _renumbered(passage: str, first: str | int, last: str | int) -> str:
    cues = list(_CUE.finditer(passage))
    if not cues:
        return f"{passage}\n（{first}～{last}题共用材料）"
    start, end = cues[-1].span(cues[-1].lastgroup or 0)
    named = f"{first}～{last}题" if first != last else f"{'第' if cues[-1]['named'] else ''}{first}题"
    return passage[:start] + named + passage[end:]
