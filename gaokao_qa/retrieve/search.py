"""The search that a person types."""

from itertools import groupby

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.index.fulltext import PAGES, PHRASES, bm25_idf
from gaokao_qa.retrieve.passages import mentioning
from gaokao_qa.retrieve.quotes import quote_pages
from gaokao_qa.text import bigrams, fold, squeeze, words

_COMPLETIONS = 20
_POOL = 40  # pages of each kind that are read, if fewer are asked for
_MOST = 0.65  # of a query's weight
_ENOUGH_TERMS = 3  # a page with this many words of a long query is a hit, whatever else the query says
_OPENING = 300  # characters


def query_terms(index: Corpus, query: str) -> list[str]:
    """The folded words to seek. Stray characters join their neighbour: they are pieces of a name that is unknown."""
    terms: list[str] = []
    for part in fold(query).split():
        for is_stop_word, run in groupby(words(part), index.stop_words.__contains__):
            pieces = [] if is_stop_word else list(run)
            for at, piece in enumerate(pieces):
                is_stray = at and min(len(piece), len(pieces[at - 1])) == 1
                terms.append(terms.pop() + piece if is_stray and not _is_known(index, terms[-1], piece) else piece)
    return list(dict.fromkeys(terms or words(fold(query))))


def _is_known(index: Corpus, *pieces: str) -> bool:
    """Whether these are a word and a character that pages use, and not a run of single characters."""
    return max(map(len, pieces)) > 1 and all(map(index.fulltext[PAGES].frequency, pieces))


def look_up(index: Corpus, query: str, limit: int) -> list[Passage]:
    """The best passage of the pages with this title, with it in their title, with this phrase, with most of it."""
    phrase, terms, pool = squeeze(fold(query)), query_terms(index, query), max(limit, _POOL)
    if not terms:
        return [_best_passage(index, page, []) for page in index.find(query)[:limit]]
    completions = index.fulltext[PAGES].completions(phrase, _COMPLETIONS)
    completed = [page for pages in index.titled(completions) for page in pages]
    containing = _containing(index, phrase, pool)
    weights = {term: _weight(index, term) for term in terms}
    sought = [*terms, *(word for term in terms for word in index.fulltext[PAGES].completions(term, 3))]
    ranked = [hit.id for hit in index.fulltext[PAGES].search(sought, pool)]

    def has_most_of_it(page: int) -> bool:
        text = fold(index.page(page).title) + "\n" + index.folded(page)
        held = [term for term in terms if term in text]
        is_most = sum(weights[term] for term in held) >= _MOST * sum(weights.values())
        return is_most or sum(len(term) > 1 for term in held) >= _ENOUGH_TERMS

    def title(page: int) -> str:
        return squeeze(fold(index.page(page).title))

    found = list(dict.fromkeys([*completed, *containing, *filter(has_most_of_it, ranked)]))
    in_title = [page for page in found if phrase in title(page)]
    links = dict(zip(in_title, index.link_counts([title(page) for page in in_title]).tolist(), strict=True))
    in_title.sort(key=lambda page: (not title(page).startswith(phrase), -links[page], len(title(page))))
    named = [*index.find(query), *completed, *in_title]
    pages = list(dict.fromkeys([*named, *found]))[:limit]
    return [_best_passage(index, page, [] if page in named else [phrase, *terms]) for page in pages]


def _containing(index: Corpus, phrase: str, limit: int) -> list[int]:
    """The pages that have these characters, even within a longer word."""
    if len(phrase) > 1:
        return quote_pages(index, [phrase], limit)
    pairs = index.fulltext[PHRASES].completions(phrase, _COMPLETIONS)
    pages = [hit.id for hit in index.fulltext[PHRASES].search(pairs, limit)]
    passages = index.without_phrases.search(index.without_phrases.completions(phrase, _COMPLETIONS), limit)
    return pages + [index.passage(hit.id).page for hit in passages]


def _weight(index: Corpus, term: str) -> float:
    """A term's idf. One that stands only within longer words is as common as its rarest pair of characters."""
    pairs = index.pair_frequencies(bigrams(term)).tolist()
    return bm25_idf(index.size, max(index.fulltext[PAGES].frequency(term), min(pairs, default=0)))


def _best_passage(index: Corpus, page: int, terms: list[str]) -> Passage:
    """The passage with the most of the terms, or else the page's opening."""
    text = index.folded(page)
    read = mentioning(index, page, terms[:8]) or [Passage(page, 0, min(len(text), _OPENING))]
    return max(read, key=lambda passage: sum(term in text[passage.start : passage.end] for term in terms))
