"""What each response to a question earns."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from gaokao_qa.questions import Question
from gaokao_qa.questions.values import truth_of
from gaokao_qa.text import fold_keeping_case

Kind = Literal["single", "multi", "true_false", "fill_in", "essay"]
PARTIAL_CREDIT = 0.5  # for some of the right options and no wrong one
_BY_HAND = re.compile("简答|问答|论述|材料|解答|作文|辨析|探究|证明|主观|essay")
_LONGEST_BLANK = 20  # characters; a longer key is a model answer, which no student writes word for word
_BLANKS, _ALTERNATIVES = re.compile("[;；\n]"), re.compile(r"(?<=\S)\s*[|｜]\s*(?=[^|｜]*$|[^|｜]+[|｜]\S)")
_FIGURE = re.compile(r"[-+]?\d{1,15}(?:\.\d{1,15}|/\d{1,15})?")


@dataclass
class Script:
    """One student's responses, by the question's place in the paper. A choice is its letters, and a blank is ""."""

    id: str
    name: str
    responses: Sequence[str]
    awarded: dict[int, float] = field(default_factory=dict)  # points given by hand, which outrank the key
    seconds: dict[int, float] = field(default_factory=dict)

    def only(self, places: Sequence[int]) -> "Script":
        """The script for a paper that keeps just the questions at these places."""

        def moved(values: dict[int, float]) -> dict[int, float]:
            return {new: values[old] for new, old in enumerate(places) if old in values}

        responses = [self.responses[place] for place in places]
        return Script(self.id, self.name, responses, moved(self.awarded), moved(self.seconds))


def kind_of(question: Question) -> Kind:
    """How a question is answered and marked."""
    key, stated = question.answer or "", question.type or ""
    if question.options:
        return "multi" if question.multi_select or len(key) > 1 else "single"
    if _BY_HAND.search(stated) or not key:
        return "essay"
    if "判断" in stated or ("填空" not in stated and key.strip("。. ") in ("对", "错", "正确", "错误", "√", "×")):
        return "true_false" if truth_of(key) is not None else "essay"
    is_short = all(len(blank) <= _LONGEST_BLANK for blank in _BLANKS.split(key))
    return "fill_in" if "填空" in stated or is_short else "essay"


def points_of(question: Question) -> float:
    """What a question is worth: 1, unless it says."""
    points = question.extra.get("points")
    return float(points) if isinstance(points, int | float) else 1.0


def blanks_in(question: Question) -> int:
    """How many blanks a fill-in has."""
    return len([blank for blank in _BLANKS.split(question.answer or "") if blank])


def credit(question: Question, response: str) -> float | None:
    """The share of a question's points that a response earns, or None if it must be marked by hand."""
    key, kind = question.answer or "", kind_of(question)
    if not response.strip():
        return 0.0
    if kind == "essay" or not key:
        return None
    if kind == "true_false":
        return float(truth_of(response) == truth_of(key))
    if kind == "fill_in":
        return _fill_in_credit(key, response)
    if set(response) == set(key):
        return 1.0
    return PARTIAL_CREDIT if set(response) < set(key) else 0.0


def earned(questions: Sequence[Question], script: Script) -> list[float | None]:
    """A student's points on each question; None where the teacher has yet to mark it."""
    found: list[float | None] = []
    for at, (question, response) in enumerate(zip(questions, script.responses, strict=True)):
        share = credit(question, response)
        found.append(script.awarded.get(at, None if share is None else share * points_of(question)))
    return found


def _fill_in_credit(key: str, response: str) -> float:
    """Blanks are parted by semicolons and earn equal shares. In the key, | parts answers that are each accepted."""
    blanks = [{_plain(it) for it in (blank, *_ALTERNATIVES.split(blank))} for blank in _BLANKS.split(key) if blank]
    given = _BLANKS.split(response.strip().rstrip(";；"))
    if len(given) == 1 < len(blanks):
        given = re.split(r"[\s,，、]+", response.strip())
    if len(given) > len(blanks):
        return 0.0
    return sum(_plain(text) in accepted for text, accepted in zip(given, blanks, strict=False)) / len(blanks)


def _plain(text: str) -> str | Fraction:
    """Width, script, spaces and surrounding marks aside. Case counts, since Aa is not aa; 0.5 equals 1/2."""
    narrow = "".join(unicodedata.normalize("NFKC", it) if it >= "\uff00" else it for it in text)
    plain = "".join(fold_keeping_case(narrow).split()).strip('。,、“”"《》').removesuffix(".")
    with suppress(ZeroDivisionError):
        return Fraction(plain) if _FIGURE.fullmatch(plain) else plain
    return plain
