"""Similar questions, by a weighted sum of signals that each run from 0 to 1."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gaokao_qa.bank.problem_types import ProblemTypes
from gaokao_qa.bank.terms import Array, Vectors, terms
from gaokao_qa.errors import InputError
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.questions import Question
from gaokao_qa.retrieve.concepts import on_word_boundaries
from gaokao_qa.solver.features import pair_features, quantity_features
from gaokao_qa.solver.problem import Problem

WEIGHTS = {"text": 0.8, "concepts": 0.2}
MATH_WEIGHTS = {"text": 0.2, "structure": 0.4, "numbers": 0.35, "type": 0.05}
_SHORTLIST = 100  # concepts are looked up only for this many questions
_SLOTS = 6
_ASKS_AMOUNT = re.compile(r"多少|几[个天人本岁倍分小只次米]|[几多][长远高重大]|求")
# Words that carry a problem's arithmetic. The rest is its story.
_RELATIONS = re.compile(
    r"<\w+>|分之|多少|平均|一?共|相当于|原[来有价]|现[在有价]|实际|计划|增[加长产]|提高|减少|降[低价]|节[约省]|单独|合[作做]|"
    r"相[遇向距]|同[时样]|照这样|[正恰]好|其[中余]|余下|全[部长程书班]|面积|周长|体积|[半直]径|[长正]方[形体]|"
    r"[比是占的多少倍每剩还又再已各和差积商除乘加减去完几率第后两来了,]"
)


class Match(NamedTuple):
    """A question of the bank, by its place there, with the signals that make up its score."""

    at: int
    score: float
    signals: dict[str, float]
    shared: list[str]  # the concepts, or the problem type, that it has in common with the query


class Similarity:
    """Searches one bank. Without an index, concepts are left out."""

    def __init__(self, questions: Sequence[Question], index: Corpus | None = None) -> None:
        self._questions, self._index = questions, index
        self._text = Vectors(terms(question.text) for question in questions)
        self._concepts = cache(self._find_concepts)

    def nearest(self, query: Question, count: int = 5) -> list[Match]:
        """The questions most like a query, which is itself left out if it is one of the bank's."""
        signals, name = self.signals(query)
        weights = MATH_WEIGHTS if "numbers" in signals else WEIGHTS
        order = np.argsort(-fuse(signals, weights), kind="stable")[: max(count + 1, _SHORTLIST)].tolist()
        concepts = self._concepts(query.text) if "concepts" in weights else {}
        matches = []
        for at in order:
            own = {signal: float(values[at]) for signal, values in signals.items()}
            shared = [name] if own.get("type") else []
            if concepts:
                theirs = self._concepts(self._questions[at].text)
                shared = [text for page, text in concepts.items() if page in theirs]
                own["concepts"] = len(shared) / math.sqrt(len(concepts) * max(len(theirs), 1))
            if self._questions[at] is not query and any(own.values()):
                matches.append(Match(at, float(fuse(own, weights)), own, shared))
        return sorted(matches, key=lambda match: -match.score)[:count]

    def signals(self, query: Question) -> tuple[dict[str, Array], str]:
        """Each signal but concepts for every question of the bank, and the query's problem type."""
        signals = {"text": self._text.cosines(terms(query.text))}
        problem = _problem(query)
        is_math = query.subject == "math" or (not query.subject and _ASKS_AMOUNT.search(problem.text))
        if not (is_math and problem.quantities):
            return signals, ""
        structures, numbers, typer, types = self._math
        signals |= {"structure": structures.cosines(_structure(problem)), "numbers": numbers.cosines(_numbers(problem))}
        if name := typer.of([problem.text])[0]:
            signals["type"] = (types == name).astype(float)
        return signals, name

    @cached_property
    def _math(self) -> tuple[Vectors, Vectors, ProblemTypes, Array]:
        problems = list(map(_problem, self._questions))
        typer = ProblemTypes(texts := [problem.text for problem in problems])
        return Vectors(map(_structure, problems)), Vectors(map(_numbers, problems)), typer, np.array(typer.of(texts))

    def _find_concepts(self, text: str) -> dict[int, str]:
        return {it.pages[0]: it.text for it in on_word_boundaries(self._index, text)} if self._index else {}


def fuse(signals: Mapping[str, Array | float], weights: Mapping[str, float]) -> Array:
    """The weighted mean of the signals that apply."""
    return np.asarray(
        sum(weights[name] * value for name, value in signals.items()) / sum(map(weights.__getitem__, signals))
    )


def _problem(question: Question) -> Problem:
    try:
        return Problem.read(question.stem)
    except InputError:  # too long to be a word problem
        return Problem("", ())


def _structure(problem: Problem) -> list[str]:
    """Runs of one to three relation words, and apart from them those of the closing question."""
    found = _RELATIONS.findall("".join(problem.words))
    runs = [" ".join(found[at : at + size]) for size in (1, 2, 3) for at in range(len(found) - size + 1)]
    return [*runs, *(f"asks:{word}" for word in _RELATIONS.findall("".join(problem.question)))]


def _numbers(problem: Problem) -> list[str]:
    """How many numbers there are, what each is like, and how each pair compares in size and unit."""
    quantities = problem.quantities[:_SLOTS]
    pairs = combinations(range(len(quantities)), 2)
    traits = [f"{slot}:{name}" for slot, it in enumerate(quantities) for name in quantity_features(it, problem)]
    traits += [f"{pair}:{name}" for pair in pairs for name in pair_features(problem, *pair)]
    return [f"{len(quantities)}:{trait}" for trait in traits]
