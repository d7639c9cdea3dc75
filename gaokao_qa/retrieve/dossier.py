"""Gathers everything that `best` reads for one question."""

from dataclasses import dataclass

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.retrieve import passages
from gaokao_qa.retrieve.concepts import Concept, on_word_boundaries
from gaokao_qa.retrieve.copies import own_copies
from gaokao_qa.retrieve.disambiguation import resolve
from gaokao_qa.retrieve.quotes import quote_pages, quotes_in
from gaokao_qa.text import fold

_QUOTE_PAGES, _QUOTES = 2, 6


@dataclass
class Dossier:
    """For the stem and then each claim, its concepts and their pages; and the passages found for them all."""

    concepts: list[list[Concept]]
    pages: list[list[int]]
    quoted: list[int]
    passages: list[Passage]


def gather(index: Corpus, texts: list[str]) -> Dossier:
    """Search for a stem and its claims."""
    words = [index.content_words(fold(text)) for text in texts]
    concepts = [on_word_boundaries(index, text) for text in texts]
    titles = dict.fromkeys(concept.title for some in concepts for concept in some)
    pages = [[page for concept in some for page in resolve(index, concept, titles)] for some in concepts]
    quotes = quotes_in(texts[0])[:_QUOTES]
    quoted = quote_pages(index, quotes, _QUOTE_PAGES)
    found = passages.search(index, words[0], words[1:])
    found += [passage for some in pages for page in some for passage in passages.opening(index, page)]
    keywords = passages.rarest(index, index.content_words(fold(" ".join(quotes))), 1) if quoted else []
    for page in quoted:
        found += [passages.widen(index, passage) for passage in passages.mentioning(index, page, keywords)]
    copies = own_copies(index, texts[0], texts[1:], (passage.page for passage in found))
    return Dossier(concepts, pages, quoted, [it for it in dict.fromkeys(found) if it.page not in copies])
