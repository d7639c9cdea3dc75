"""The method of Cheng et al. (IJCAI-16), and its BM25 baseline."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from gaokao_qa.answer import Answer, credit
from gaokao_qa.common.probability import Floats, shares
from gaokao_qa.explain.citations import as_context, findings_in
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.fulltext import PAGES
from gaokao_qa.plugins import Retriever, name_of
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse
from gaokao_qa.retrieve import passages
from gaokao_qa.retrieve.concepts import Concept, leftmost_longest
from gaokao_qa.retrieve.disambiguation import resolve
from gaokao_qa.retrieve.filters import centrality, combine, relevance, within_domain
from gaokao_qa.retrieve.gather import Retrieved, own_copies
from gaokao_qa.retrieve.quotes import quote_pages, quotes_in
from gaokao_qa.score.chronology import asked_period
from gaokao_qa.score.entailment import score_o, score_s
from gaokao_qa.score.match import Match
from gaokao_qa.score.support import Comparison
from gaokao_qa.text import fold

_COPIES = 5  # spare hits, in case some are a bank's copies of the question


class Texts:
    """A question's stem and then its options, as words and as vectors."""

    def __init__(self, index: Corpus, question: Question) -> None:
        self.index, self.question = index, question
        self.logic = analyse(question)
        self.written = [question.stem, *question.options.values()]
        self.words = [index.content_words(fold(text)) for text in self.written]
        self.stem, *self.options = map(index.vectors["words"].of_terms, self.words)

    def others(self, pages: list[int]) -> list[int]:
        """These pages, each once, without a bank's copy of the question."""
        copies = own_copies(self.index, self.logic.stem, self.logic.claims, pages)
        return [page for page in dict.fromkeys(pages) if page not in copies]

    @cached_property
    def option_words(self) -> list[str]:
        """The words of all the options."""
        return [word for words in self.words[1:] for word in words]


@dataclass(frozen=True)
class Paper:
    """Retrieve, filter, score. Each field switches one part of the method."""

    name = "paper"
    concepts: bool = True
    stop_words: bool = True
    redirects: bool = True
    disambiguation: bool = True
    quotes: bool = True
    domain: bool = True
    centrality: Literal["words", "links", "categories", "off"] = "words"
    relevance: bool = True
    k: int = 6
    score: Literal["both", "o", "s"] = "both"

    def retrieve(self, texts: Texts) -> tuple[list[list[int]], list[Concept]]:
        """The pages of the stem and of each option, and the concepts matched."""
        index = texts.index
        matches = [
            leftmost_longest(index, text, skip_stop_words=self.stop_words) if self.concepts else []
            for text in texts.written
        ]
        titles = dict.fromkeys(concept.title for concepts in matches for concept in concepts)
        retrieved = []
        for at, (text, concepts) in enumerate(zip(texts.written, matches, strict=True)):
            pages = [page for concept in concepts for page in self._pages(index, concept, titles)]
            if self.quotes:
                pages += quote_pages(index, quotes_in(text) or ([text] if at else []))
            retrieved.append(texts.others(pages))
        return retrieved, [concept for concepts in matches for concept in concepts]

    def _pages(self, index: Corpus, concept: Concept, titles: dict[str, None]) -> list[int]:
        if not self.redirects:
            own = [page for page in concept.pages if fold(index.page(page).title) == concept.title]
            concept = concept._replace(pages=own)
        return resolve(index, concept, titles) if self.disambiguation else concept.pages

    def rank(self, texts: Texts, retrieved: list[list[int]]) -> dict[int, float]:
        """The pages that pass the domain filter, best first by centrality and relevance."""
        index, parts = texts.index, []
        pool = list(dict.fromkeys(page for pages in retrieved for page in pages))
        if self.domain:
            pool = within_domain(index, pool, texts.question.subject)
        if self.centrality != "off":
            parts.append(centrality(index, pool, self.centrality))
        if self.relevance:
            options = index.vectors["words"].of_terms(texts.option_words)
            by_option = {page for pages in retrieved[1:] for page in pages}
            parts.append(relevance(index, pool, set(retrieved[0]), by_option, texts.stem, options))
        scores = combine(parts, len(pool)).round(6)
        return {pool[at]: float(scores[at]) for at in np.argsort(-scores, kind="stable")}

    def entail(self, texts: Texts, retrieved: list[list[int]], kept: list[int]) -> dict[str, Floats]:
        """ScoreO and ScoreS for each option."""
        stem_pages, *option_pages = ([page for page in kept if page in pages] for pages in retrieved)
        scores = {}
        if self.score != "s":
            scores["ScoreO"] = score_o(texts.index, texts.stem, stem_pages, texts.options)
        if self.score != "o":
            scores["ScoreS"] = score_s(texts.index, texts.stem, option_pages, texts.options)
        return scores

    def answer(self, corpus: Corpus, question: Question, explain: bool) -> Answer:
        """Run the three stages."""
        texts = Texts(corpus, question)
        retrieved, concepts = self.retrieve(texts)
        ranked = self.rank(texts, retrieved)
        kept = list(ranked)[: self.k]
        answer = _conclude(texts, kept, self.entail(texts, retrieved, kept), explain)
        answer.concepts = list(dict.fromkeys(concept.text for concept in concepts))
        answer.quotes = quotes_in(question.text) if self.quotes else []
        if explain:
            by_text = zip(["stem", *question.options], retrieved, strict=True)
            outside = dict.fromkeys(page for pages in retrieved for page in pages if page not in ranked)
            answer.trace = {
                "retrieved": {name: [corpus.page(page).title for page in pages] for name, pages in by_text},
                "outside the domain": [corpus.page(page).title for page in outside],
                "ranked": [f"{corpus.page(page).title} {score:.3f}" for page, score in ranked.items()],
            } | answer.trace
        return answer


@dataclass(frozen=True)
class BM25:
    """The baseline: the top pages for the whole question stand for the stem, and ScoreO decides."""

    k: int = 6
    retriever: Retriever | None = None  # whose best pages are taken in place of BM25's, to measure it

    @property
    def name(self) -> str:
        """Whatever ranks the pages."""
        return name_of(self.retriever or "bm25")

    def rank(self, texts: Texts) -> list[int]:
        """The best k pages."""
        if self.retriever:
            pages = [passage.page for passage in self.retriever.retrieve(texts.index, texts.question)]
        else:
            hits = texts.index.fulltext[PAGES].search([*texts.words[0], *texts.option_words], self.k + _COPIES)
            pages = [hit.id for hit in hits]
        return texts.others(pages)[: self.k]

    def answer(self, corpus: Corpus, question: Question, explain: bool) -> Answer:
        """Search, then score."""
        texts = Texts(corpus, question)
        kept = self.rank(texts)
        return _conclude(texts, kept, {"ScoreO": score_o(corpus, texts.stem, kept, texts.options)}, explain)


def _read(texts: Texts, kept: list[int]) -> Match:
    """The kept pages where they mention a claim. They are read for citations only, and change no score."""
    index, logic = texts.index, texts.logic
    keywords = [word for claim in logic.claims for word in passages.rarest(index, index.content_words(fold(claim)), 2)]
    mentions = (passage for page in kept for passage in passages.mentioning(index, page, keywords))
    read = list(dict.fromkeys(passages.widen(index, passage) for passage in mentions))
    concepts = [leftmost_longest(index, text) for text in logic.texts]
    named = [[page for concept in some for page in concept.pages] for some in concepts]
    return Match(index, logic, Retrieved([], concepts, named, [], read))


def _conclude(texts: Texts, kept: list[int], scores: dict[str, Floats], explain: bool) -> Answer:
    index, labels = texts.index, list(texts.question.options)
    match = _read(texts, kept)
    trace: dict[str, Any] = {}
    if explain:
        trace["kept"] = [index.page(page).title for page in kept]
        trace |= {name: dict(zip(labels, part.round(4).tolist(), strict=True)) for name, part in scores.items()}
    return Answer(
        shares(labels, combine(list(scores.values()), len(labels))),
        pages=[credit(index.page(page)) for page in kept],
        findings=findings_in(Comparison(match)),
        period=asked_period(match),
        context=as_context(index, [passage for page in kept for passage in passages.opening(index, page)]),
        trace=trace,
    )
