"""Gathers what there is to read for one question, leaving out a bank's copy of the question itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.questions.logic import Logic
from gaokao_qa.retrieve import passages
from gaokao_qa.retrieve.concepts import Concept, on_word_boundaries
from gaokao_qa.retrieve.disambiguation import resolve
from gaokao_qa.retrieve.quotes import quote_pages, quotes_in
from gaokao_qa.text import fold, han_runs, squeeze

_QUOTE_PAGES, _QUOTES = 2, 6
_DISTINCTIVE = 10  # sequences; a shorter stem, such as 下列说法正确的是, is shared by different questions


@dataclass
class Retrieved:
    """`concepts` and `concept_pages` have a list for the stem and then one for each claim."""

    concepts: list[list[Concept]]
    concept_pages: list[list[int]]
    quote_pages: list[int]
    passages: list[Passage]


def gather(index: Corpus, logic: Logic, searched: Iterable[Passage] | None = None) -> Retrieved:
    """The passages that BM25 finds, or those `searched` for in another way, with the concepts' and quotations'."""
    concepts = [on_word_boundaries(index, text) for text in logic.texts]
    titles = dict.fromkeys(concept.title for some in concepts for concept in some)
    concept_pages = [[page for concept in some for page in resolve(index, concept, titles)] for some in concepts]
    quotes = quotes_in(logic.stem)[:_QUOTES]
    quoted = quote_pages(index, quotes, _QUOTE_PAGES)

    found = [passages.widen(index, it) for it in (passages.search(index, logic) if searched is None else searched)]
    found += [passage for some in concept_pages for page in some for passage in passages.opening(index, page)]
    keywords = passages.rarest(index, index.content_words(fold(" ".join(quotes))), 1) if quoted else []
    for page in quoted:
        found += [passages.widen(index, passage) for passage in passages.mentioning(index, page, keywords)]

    copies = own_copies(index, logic.stem, logic.claims, (passage.page for passage in found))
    return Retrieved(concepts, concept_pages, quoted, [it for it in dict.fromkeys(found) if it.page not in copies])


def own_copies(index: Corpus, stem: str, claims: Sequence[str], pages: Iterable[int]) -> set[int]:
    """The pages of a solved bank that hold the very question asked, and so its key. No method reads them.

    Such a page opens with half of the stem, or if the stem is short, with all of it and one of its claims.
    """
    if all(source.kind != "bank" for source in index.sources):
        return set()
    runs, whole = han_runs(fold(stem)), squeeze(fold(stem))
    squeezed = [squeeze(fold(claim)) for claim in claims]

    def is_copy(page: int) -> bool:
        opening = squeeze(index.folded(page).partition("\n")[0])
        if len(runs) >= _DISTINCTIVE:
            return 2 * len(runs & han_runs(opening)) >= len(runs)
        return whole in opening and any(claim in opening for claim in squeezed)

    return {page for page in set(pages) if index.page(page).source.kind == "bank" and is_copy(page)}
