"""Gathers what there is to read for one question, leaving out a bank's copy of the question itself."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.questions.logic import Logic
from gaokao_qa.retrieve import passages
from gaokao_qa.retrieve.concepts import Concept
from gaokao_qa.retrieve.disambiguation import concepts_in, resolve
from gaokao_qa.retrieve.quotes import quote_pages, quotes_in
from gaokao_qa.syllabus import lessons
from gaokao_qa.text import fold, han_runs, squeeze

_QUOTE_PAGES, _QUOTES = 2, 6
_DISTINCTIVE = 10  # sequences; a shorter stem, such as 下列说法正确的是, is shared by different questions


@dataclass
class Retrieved:
    """`concepts` and `concept_pages` have a list for the stem and then one for each claim."""

    subjects: Sequence[str]
    concepts: list[list[Concept]]
    concept_pages: list[list[int]]
    quote_pages: list[int]
    passages: list[Passage]
    meant: dict[str, int] = field(default_factory=dict)  # the page that each concept, as written, was taken to mean


def gather(
    index: Corpus, logic: Logic, subjects: Sequence[str], searched: Iterable[Passage] | None = None
) -> Retrieved:
    """The passages that BM25 finds, or those `searched` for in another way, with the concepts' and quotations'."""
    is_wanted = partial(is_for_subjects, index, subjects)
    concepts = [_kept(some, is_wanted) for some in concepts_in(index, logic.texts)]
    titles = dict.fromkeys(concept.title for some in concepts for concept in some)
    meanings = [[resolve(index, concept, titles) for concept in some] for some in concepts]
    concept_pages = [list(chain.from_iterable(some)) for some in meanings]
    quotes = quotes_in(logic.stem)[:_QUOTES]
    quoted = quote_pages(index, quotes, _QUOTE_PAGES, is_wanted) if quotes else []

    searched = passages.search(index, logic, is_wanted) if searched is None else searched
    found = [passages.widen(index, passage) for passage in searched if is_wanted(passage.page)]
    found += [passage for page in dict.fromkeys(chain(*concept_pages)) for passage in passages.opening(index, page)]
    keywords = passages.rarest(index, index.content_words(fold(" ".join(quotes))), 1) if quoted else []
    for page in quoted:
        found += [passages.widen(index, passage) for passage in passages.mentioning(index, page, keywords)]

    copies = own_copies(index, logic.stem, logic.claims, (passage.page for passage in found))
    kept = [passage for passage in dict.fromkeys(found) if passage.page not in copies]
    meant = {it.text: (pages or it.pages)[0] for it, pages in zip(chain(*concepts), chain(*meanings), strict=True)}
    return Retrieved(subjects, concepts, concept_pages, quoted, kept, meant)


def is_for_subjects(index: Corpus, subjects: Sequence[str], page: int) -> bool:
    """An embedded article serves only the subject of its lesson. Wikipedia and the user's notes serve every one."""
    lesson = index.derived(passages.PageFacts).lesson(page)
    return not lesson or lessons()[lesson].subject in subjects


def _kept(concepts: list[Concept], is_wanted: Callable[[int], bool]) -> list[Concept]:
    narrowed = (Concept(text, title, list(filter(is_wanted, pages))) for text, title, pages in concepts)
    return [concept for concept in narrowed if concept.pages]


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
