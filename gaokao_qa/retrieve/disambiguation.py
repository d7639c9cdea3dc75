"""Chooses among the pages that one title can mean."""

from collections import defaultdict
from collections.abc import Collection

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.keys import tidy_title
from gaokao_qa.index.page import Source
from gaokao_qa.retrieve.concepts import Concept
from gaokao_qa.text import fold

ABSTRACT, BODY, DESCRIPTION = 0.8, 0.5, 1.0


def context_score(index: Corpus, page: int, description: str, titles: Collection[str]) -> float:
    """The sum over titles t of 0.8 tf(t, abstract) + 0.5 tf(t, body) + 1.0 tf(t, description)."""
    text, split, description = index.folded(page), index.page(page).abstract_end, fold(description)
    return sum(
        ABSTRACT * text.count(title, 0, split)
        + BODY * text.count(title, split)
        + DESCRIPTION * description.count(title)
        for title in titles
    )


def resolve(index: Corpus, concept: Concept, matched: Collection[str]) -> list[int]:
    """The article that a concept means in each source, given all the question's matched titles."""
    if len(concept.pages) == 1 and not index.is_disambiguation[concept.pages[0]]:
        return concept.pages
    candidates: dict[Source, list[tuple[int, str]]] = defaultdict(list)
    for number in sorted(concept.pages, key=lambda number: index.page(number).title != concept.text):
        candidates[index.page(number).source] += _senses(index, number)
    others = [title for title in matched if title != concept.title]
    return [
        max(senses, key=lambda sense: context_score(index, sense[0], sense[1], others) if len(senses) > 1 else 0)[0]
        for senses in candidates.values()
        if senses
    ]


def _senses(index: Corpus, number: int) -> list[tuple[int, str]]:
    """The articles that a disambiguation page lists, with their descriptions; an article stands for itself."""
    if not index.is_disambiguation[number]:
        return [(number, "")]
    page = index.page(number)
    listed = page.senses or []
    targets = index.titled([fold(tidy_title(title)) for title, _ in listed])
    return [
        (target, description)
        for (_, description), found in zip(listed, targets, strict=True)
        for target in found
        if not index.is_disambiguation[target] and index.page(target).source == page.source
    ]
