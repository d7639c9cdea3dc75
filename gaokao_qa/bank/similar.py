"""Similar questions, by a weighted sum of signals that each run from 0 to 1."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gaokao_qa.bank.terms import Array, Vectors, terms
from gaokao_qa.errors import InputError
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.questions import Question
from gaokao_qa.retrieve.concepts import on_word_boundaries
from gaokao_qa.solver.features import pair_features, quantity_features
from gaokao_qa.solver.problem import Problem

# The first rule that matches a cleaned text wins.
_RULES = {
    "鸡兔同笼": r"鸡.*兔|兔.*鸡|头.{0,12}[脚腿足]|[答做]对.*[答做]?错.*扣|三轮车.*轮子",
    "浓度": r"浓度|[盐糖药]水|溶液|含[盐糖]",
    "年龄": r"年龄|\d岁",
    "植树": r"每隔.*[棵根盏面]|锯成|两端都",
    "盈亏": r"每人.*[多剩余].*每人.*[少缺差]|每人.*[少缺差].*每人.*[多剩余]",
    "工程": r"合[作做修]|单独|独做|工作效率|一[项件]工[程作]",
    "行程": r"速度|时速|相遇|相向|相对[开而]|追[上及]|[顺逆][水流]"
    r"|每(?:小时|分钟?|秒钟?)[行走跑飞骑]|[米里]/[时小分秒]",
    "几何": r"面积|周长|体积|容积|[半直]径|[边棱]长|[长正]方[形体]|圆[柱锥]|三角形|梯形",
    "平均数": r"平均(?:数|成绩|分[是为数]|身高|体重)",
    "价格": r"[单原现售进定标]价|[降涨提]价|[\d一二三四五六七八九]折|利[润息率]|找回|[买卖售].*元|元.*[买卖售]",
    "和差": r"(?:共|和是|和为).*(?:比.{1,8}[多少大小]|倍).*(?:各|分别)|[和差][是为]\d.*(?:倍|[和差][是为]\d)",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _RULES.items()}
_MIN_MARGIN = 0.0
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


def type_by_rule(text: str) -> str:
    """The type that a cleaned text's keywords give, or an empty string."""
    return next((name for name, pattern in _PATTERNS.items() if pattern.search(text)), "")


class ProblemTypes:
    """The types of math word problems: by keyword, else by what else the problems of each type say."""

    def __init__(self, texts: Sequence[str]) -> None:
        labelled = {text: name for text in texts if (name := type_by_rule(text))}
        self._model = None
        if len(set(labelled.values())) > 2:
            from sklearn.svm import LinearSVC  # takes a second to import, and only math needs it

            self._vectors = Vectors(map(_without_keywords, labelled))
            self._model = LinearSVC(C=0.3, random_state=0).fit(self._vectors.matrix, list(labelled.values()))

    def of(self, texts: Sequence[str]) -> list[str]:
        """The type of each cleaned text, or an empty string where neither rule nor classifier is sure."""
        names = list(map(type_by_rule, texts))
        if self._model and (unknown := [at for at, name in enumerate(names) if not name]):
            margins = self._model.decision_function(self._vectors.of(_without_keywords(texts[at]) for at in unknown))
            for at, row in zip(unknown, margins, strict=True):
                names[at] = str(self._model.classes_[row.argmax()]) if row.max() > _MIN_MARGIN else ""
        return names


def _without_keywords(text: str) -> list[str]:
    return [term for term in terms(re.sub(r"\d+", "0", text)) if len(term) == 1 or not type_by_rule(term)]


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
