"""The default method: retrieve, signals, rank, cite."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gaokao_qa.answer import Answer, credit
from gaokao_qa.common.probability import Floats, shares, softmax
from gaokao_qa.explain.citations import as_context, findings_in
from gaokao_qa.explain.lesson import lesson_of
from gaokao_qa.explain.pages import kept_pages, ranked_passages, relevance
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.plugins import Retriever
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse
from gaokao_qa.retrieve.gather import gather
from gaokao_qa.retrieve.quotes import quotes_in
from gaokao_qa.score.chronology import asked_period
from gaokao_qa.score.match import Match
from gaokao_qa.score.outright import deferring, stated_outright
from gaokao_qa.score.ranker import Ranker, shipped
from gaokao_qa.score.signals import Signals
from gaokao_qa.score.subjects import plausible_subjects
from gaokao_qa.score.support import Comparison

_CONTEXT_PASSAGES, _TRACED_PASSAGES = 6, 10


@dataclass(frozen=True)
class Best:
    """Either half of the ranker can be switched off: `evidence=off` is the options-only baseline."""

    name = "best"
    evidence: bool = True
    wording: bool = True
    retriever: Retriever | None = None  # in place of the search by BM25
    ranker: Ranker | None = None  # in place of the shipped one

    def answer(self, corpus: Corpus, question: Question, explain: bool) -> Answer:
        """Judge each claim by the passages found for it, and each option by its claims."""
        if solved := _by_equation(question):
            return solved
        match = self.match(corpus, question)
        logic, retrieved, labels = match.logic, match.retrieved, list(question.options)

        signals = Signals.of(match)

        log_odds = (self.ranker or shipped()).log_odds(signals)
        by_evidence, by_wording = log_odds["evidence"] * self.evidence, log_odds["wording"] * self.wording
        chances = softmax(by_evidence + by_wording)

        compared = Comparison(match)
        if stated := stated_outright(compared) if self.evidence else None:
            chances = deferring(chances, stated.option)

        findings = findings_in(compared, stated) if self.evidence else []

        meant = {written: corpus.page(page).title for written, page in retrieved.meant.items()}
        evidence_agrees = stated or (by_evidence.any() and by_evidence.argmax() == chances.argmax())
        return Answer(
            shares(labels, chances),
            concepts=list(meant),
            concept_pages=meant,
            quotes=quotes_in(question.text),
            pages=[credit(corpus.page(page)) for page in kept_pages(match, chances)],
            findings=findings,
            period=asked_period(match),
            context=as_context(corpus, ranked_passages(match, chances)[:_CONTEXT_PASSAGES]),
            kind=logic.kind,
            subject=retrieved.subjects[0],
            lesson=lesson_of(match, chances),
            decided_by="evidence" if findings and evidence_agrees else "wording",
            trace=_trace(match, labels, log_odds, chances) if explain else {},
        )

    def match(self, corpus: Corpus, question: Question) -> Match:
        """A question against what there is to read for it."""
        logic = analyse(question)
        searched = self.retriever.retrieve(corpus, question) if self.retriever else None
        return Match(corpus, logic, gather(corpus, logic, plausible_subjects(question), searched))


def _by_equation(question: Question) -> Answer | None:
    """The solver's choice, if this is a word problem with a number in every option."""
    are_numbers = all(any(map(str.isnumeric, option)) for option in question.options.values())
    if question.subject not in (None, "math") or not are_numbers:
        return None
    from gaokao_qa.solver import choose_option

    if not (choice := choose_option(question.stem, question.options)):
        return None
    is_chosen = np.array([label == choice.label for label in question.options])
    chances = is_chosen * choice.confidence + (1 - choice.confidence) / len(is_chosen)
    scores = shares(list(question.options), chances)
    return Answer(scores, kind="math", decided_by="equation", explanation=choice.equation)


def _trace(match: Match, labels: list[str], log_odds: dict[str, Floats], chances: Floats) -> dict[str, Any]:
    logic, retrieved, names = match.logic, match.retrieved, ["stem", *match.logic.claims]

    def title(page: int) -> str:
        return str(match.corpus.page(page).title)

    passages = sorted(zip(relevance(match, chances).tolist(), retrieved.passages, strict=True), reverse=True)
    concept_pages, dates = zip(names, retrieved.concept_pages, strict=True), zip(names, match.dates, strict=True)
    trace: dict[str, Any] = {
        "logic": logic.kind + (", reversed" if logic.sign < 0 and logic.kind != "negative" else ""),
        "concept pages": {name: list(map(title, pages)) for name, pages in concept_pages},
        "quote pages": list(map(title, retrieved.quote_pages)),
        "dates": {name: [f"{first}..{last}" for first, last in spans] for name, spans in dates if spans},
        "passages": [f"{title(passage.page)} {score:.2f}" for score, passage in passages[:_TRACED_PASSAGES]],
    }
    for name, part in log_odds.items():
        trace[f"log odds from {name}"] = dict(zip(labels, part.round(2).tolist(), strict=True))
    return trace
