"""The default method: passages, question logic and the learned ranker."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gaokao_qa.answer import Answer, credit
from gaokao_qa.common.probability import Floats, normalised, shares, softmax
from gaokao_qa.explain.citations import as_context, as_evidence, cite
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse
from gaokao_qa.retrieve.quotes import quotes_in
from gaokao_qa.score.chronology import asked_extreme, date_claims
from gaokao_qa.score.features import Case
from gaokao_qa.score.overlap import Matcher
from gaokao_qa.score.ranker import Ranker, shipped
from gaokao_qa.score.signals import Signals

_MAX_PAGES, _CONTEXT = 6, 6
_PAGE_CUT = 0.7  # of the best page's merit


@dataclass(frozen=True)
class Best:
    """Either half of the ranker can be switched off: `evidence=off` is the options-only baseline."""

    evidence: bool = True
    wording: bool = True
    ranker: Ranker | None = None

    def answer(self, matcher: Matcher, question: Question, explain: bool) -> Answer:
        """Judge each claim by the passages found for it, and each option by its claims."""
        if solved := _by_equation(question):
            return solved
        labels, case = list(question.options), Case(matcher, analyse(question))
        parts = (self.ranker or shipped()).log_odds(Signals.of(case))
        by_evidence = parts["evidence"] * self.evidence
        chances = softmax(by_evidence + parts["wording"] * self.wording)
        evidence = as_evidence(case.overlap, _citations(case, labels, chances)) if self.evidence else []
        merits, named = _passage_merits(case, chances)
        order = np.argsort(-merits, kind="stable").tolist()
        is_backed = evidence and by_evidence.any() and by_evidence.argmax() == chances.argmax()
        return Answer(
            shares(labels, chances),
            concepts=list(dict.fromkeys(concept.text for some in case.dossier.concepts for concept in some)),
            quotes=quotes_in(question.text),
            pages=[credit(matcher.index.page(page)) for page in _kept_pages(case, merits + named)],
            evidence=evidence,
            context=as_context(matcher.index, [case.dossier.passages[at] for at in order[:_CONTEXT]]),
            kind=case.logic.kind,
            decided_by="evidence" if is_backed else "wording",
            trace=_trace(case, labels, parts, merits) if explain else {},
        )


def _by_equation(question: Question) -> Answer | None:
    if question.subject not in (None, "math") or not all(
        any(map(str.isnumeric, it)) for it in question.options.values()
    ):
        return None
    from gaokao_qa.solver import choose_option

    if not (choice := choose_option(question.stem, question.options)):
        return None
    chances = np.array([label == choice.label for label in question.options]) * choice.confidence
    scores = shares(list(question.options), chances + (1 - choice.confidence) / len(chances))
    return Answer(scores, kind="math", decided_by="equation", explanation=choice.equation)


def _citations(case: Case, labels: list[str], chances: Floats) -> dict[str, list[int]]:
    """A claim's sentences go to the likeliest option that makes it. A claim that loses gets only its best."""
    found: dict[str, list[int]] = {label: [] for label in labels}
    if case.logic.kind == "ordering" or asked_extreme(case):  # the opening sentence gives a page's dates
        cited = [[int(case.overlap.firsts[at])] if at >= 0 else [] for at in date_claims(case).passages]
    else:
        cited = cite(case.overlap, case.topicality, case.is_concept[1:] + case.is_quoted)
    for claim, sentences in enumerate(cited):
        if makers := [at for at, some in enumerate(case.logic.options) if claim in some]:
            maker = max(makers, key=chances.__getitem__)
            found[labels[maker]] += sentences if maker == chances.argmax() else sentences[:1]
    return found


def _passage_merits(case: Case, chances: Floats) -> tuple[Floats, Floats]:
    """How far each passage is about the stem and the claims that are probably true, and how far they name its page."""
    belief = np.zeros(len(case.logic.claims))
    for chance, some in zip(chances if case.logic.sign > 0 else 1 - chances, case.logic.options, strict=True):
        belief[some] += chance
    belief, topical = normalised(belief**2), case.relative_topicality
    merits = topical + 0.5 * belief @ case.about_claims * (0.3 + topical)
    return merits, 0.15 * case.is_concept[0] + 1.2 * belief @ case.is_concept[1:]


def _kept_pages(case: Case, merits: Floats) -> list[int]:
    """As many pages as come close to the best one."""
    close = [at for at in np.argsort(-merits, kind="stable") if merits[at] > _PAGE_CUT * merits.max()]
    return list(dict.fromkeys(case.dossier.passages[at].page for at in close))[:_MAX_PAGES]


def _trace(case: Case, labels: list[str], parts: dict[str, Floats], merits: Floats) -> dict[str, Any]:
    index, texts = case.matcher.index, ["stem", *case.logic.claims]
    passages = sorted(zip(merits.tolist(), case.dossier.passages, strict=True), reverse=True)[:10]
    return {
        "logic": case.logic.kind + (", reversed" if case.logic.sign < 0 and case.logic.kind != "negative" else ""),
        "concept pages": {
            text: [index.page(page).title for page in pages]
            for text, pages in zip(texts, case.dossier.pages, strict=True)
        },
        "quote pages": [index.page(page).title for page in case.dossier.quoted],
        "dates": {
            text: [f"{a}..{b}" for a, b in spans] for text, spans in zip(texts, case.dates, strict=True) if spans
        },
        "passages": [f"{index.page(passage.page).title} {merit:.2f}" for merit, passage in passages],
    } | {
        f"log odds from {name}": dict(zip(labels, part.round(2).tolist(), strict=True)) for name, part in parts.items()
    }
