"""A question in numbered parts: an essay question, or several choice questions on one passage."""

import re
from itertools import pairwise

from gaokao_qa.questions.labels import Label, option_labels

PART = re.compile(r"(?m)^(?:[(（] *(\d) *[)）]|【小[题问] ?(\d)】)\s*")
ESSAY_WORDING = re.compile(r"回答(?:下[列面]|以下|有关|相关)?的?问题|请(?:分析)?回答|填(?:选项|字母|序号|标号|编号)")
_NAMES_A_PART = re.compile(r"\s*[(（]\d[)）]")


def is_essay(text: str, run: list[Label], key: str) -> bool:
    """Whether the options in a text belong to only one of its parts."""
    starts = [part.start() for part in PART.finditer(text)]
    if not run or not starts or starts[0] > run[0].start or _NAMES_A_PART.match(text, run[0].end):
        return False
    goes_on = starts[-1] > run[0].start or len(option_labels(text[: starts[-1]])) > 2
    return goes_on or bool(ESSAY_WORDING.search(text) or PART.match(key))


def part_texts(text: str) -> list[str]:
    """What follows each of （1）, （2）, ..."""
    bounds = pairwise([*PART.finditer(text), None])
    return [text[mark.end() : following and following.start()].strip() for mark, following in bounds if mark]


def choice_parts(text: str) -> tuple[str, list[str]]:
    """The passage and the parts of a question, if it has several and each has options of its own."""
    parts = part_texts(text)
    if len(parts) < 2 or not all(len(option_labels(part)) > 2 for part in parts):
        return "", []
    return PART.split(text)[0].strip(), parts
