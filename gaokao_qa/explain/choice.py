"""A choice of options, seen claim by claim."""

import re
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.answer import Answer, Finding
from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse, last_clause
from gaokao_qa.score.chronology import asked_extreme
from gaokao_qa.score.timeline import on_scale, relation

_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_KEY_ODDS = 10  # by how much being the key raises an option's odds
_CLEARLY = 0.6  # how far outside a period a date must lie, from 0 to 1
_ASKS_FOR_EARLIER = re.compile("原因|背景|因素|条件|源|基础|前提|得益|由于|继承|借鉴|依据|根据|受.*影响|以前|之前|此前")
_ONLY_BEGAN = re.compile(r"[（(][^）)—]*[^年纪期叶初末代][）)]|[（(][^）)]*至今")  # as in （1872年创办）
_ASKS_FOR_LATER = re.compile("影响|结果|后果|导致|意义|作用|以后|之后|此后|后来|类似|相似|相同")


def _given_key(scores: Floats, is_key: NDArray[np.bool_], is_multi: bool) -> Floats:
    """Bayes' rule. A key is strong evidence but no proof, so a wrong one does not turn a near miss into support."""
    raised = scores * np.where(is_key, _KEY_ODDS, 1)
    if is_multi:
        return np.asarray(raised / (raised + (1 - scores) * np.where(is_key, 1, _KEY_ODDS)))
    return normalised(raised)


class Choice:
    """The answer's own choice, or else the `key`, with what it takes each claim to be."""

    def __init__(self, question: Question, answer: Answer, key: str | None = None) -> None:
        self.question, self.answer, self.logic = question, answer, analyse(question)
        self.letters = key or answer.answer or ""
        self.labels = list(question.options)
        chosen = [self.letters] if self.letters in question.options else list(self.letters)
        self.options = [at for at, label in enumerate(self.labels) if label in chosen]
        self.claims = list(dict.fromkeys(claim for at in self.options for claim in self.logic.options[at]))
        self.has_statements = self.logic.kind in ("combination", "ordering")
        self.asks_for_false = self.logic.sign < 0 and self.logic.kind != "ordering"
        self.extreme = asked_extreme(self.logic)
        self.is_by_dates = self.logic.kind == "ordering" or bool(self.extreme)
        self.scores = np.array([answer.scores.get(label, 0) for label in self.labels])
        if key:
            self.scores = _given_key(self.scores, np.isin(self.labels, chosen), answer.kind == "multi")
        listed = self.scores @ self.logic.membership
        self.chances: list[float] = (1 - listed if self.asks_for_false else listed).tolist()  # that each is true
        self.dates: dict[int, Finding] = {it.claim: it for it in answer.findings if it.says == "dates"}

    def name(self, claim: int) -> str:
        """A statement's number, or an option's letter."""
        if not self.has_statements:
            return self.labels[claim]
        return _CIRCLED[claim] if claim < len(_CIRCLED) else f"({claim + 1})"

    def is_true(self, claim: int) -> bool:
        """Whether the choice takes a claim to be true."""
        return (claim in self.claims) != self.asks_for_false

    def option_for(self, claim: int) -> str:
        """The option that a claim's evidence is listed under: a chosen one that makes it, else the likeliest."""
        makers = [at for at, some in enumerate(self.logic.options) if claim in some]
        return self.labels[max(makers, key=lambda at: (at in self.options, self.scores[at]))] if makers else ""

    def is_before(self, first: int, second: int) -> bool:
        """Whether the dates show that one claim began before another."""
        one, other = self.dates.get(first), self.dates.get(second)
        if not (one and other and one.years and other.years):
            return False
        if one.years[0] == other.years[0]:
            return 0 < one.month < other.month
        return one.years[0] < other.years[0]

    def misordered(self, option: int) -> tuple[int, int] | None:
        """Two claims, the earlier first, whose dates rule out an order, or an option as the earliest or latest."""
        listed = self.logic.options[option]
        if self.extreme:
            own, others = listed[0], range(len(self.logic.claims))
            pairs = [(other, own) if self.extreme > 0 else (own, other) for other in others]
        else:
            pairs = list(combinations(listed[:: self.logic.sign], 2))
        # Each pair is in the order that the option requires.
        return next(((later, sooner) for sooner, later in pairs if self.is_before(later, sooner)), None)

    @cached_property
    def dates_agree(self) -> bool:
        """Whether the dates allow the chosen option, and either are all known or rule out every other."""
        allowed = {at for at in range(len(self.labels)) if not self.misordered(at)}
        are_all_dated = len(self.dates) == len(self.logic.claims) and len(allowed) < len(self.labels)
        return allowed == set(self.options) or (are_all_dated and allowed >= set(self.options))

    def is_alone_in_period(self, claim: int) -> bool:
        """Whether a true claim is of the question's time, and the others that are dated, two at least, are not."""
        others = [it for it in self.dates if it != claim]
        are_others_out = len(others) > 1 and all(map(self.is_out_of_period, others))
        return self.is_true(claim) and claim in self.dates and are_others_out

    def is_out_of_period(self, claim: int) -> bool:
        """Whether a false claim is of another time. Not if a true one is too: then the stem's date is not the point."""
        true_ones = [it for it in self.dates if self.is_true(it)]
        return not self.is_true(claim) and self._is_outside(claim) and not any(map(self._is_outside, true_ones))

    def _is_outside(self, claim: int) -> bool:
        if claim not in self.dates or not self.answer.period:
            return False
        _, after, before = relation(on_scale([self.dates[claim].years]), on_scale([self.answer.period]))[:, 0]
        asked = last_clause(self.logic.stem)
        is_too_late = after >= _CLEARLY and not _ASKS_FOR_LATER.search(asked)
        lasts_on = _ONLY_BEGAN.search(self.dates[claim].sentence.text) or "《" in self.logic.claims[claim]
        is_too_early = before >= _CLEARLY and not lasts_on and not _ASKS_FOR_EARLIER.search(asked)
        return bool(is_too_late or is_too_early)
