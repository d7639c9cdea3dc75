"""The search that a person types."""

from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.index.fulltext import PAGES
from gaokao_qa.retrieve.passages import mentioning, rarest
from gaokao_qa.retrieve.quotes import quote_pages
from gaokao_qa.text import fold, segment


def look_up(index: Corpus, query: str, limit: int) -> list[Passage]:
    """Search for a person: pages with this title, then with this phrase, then by BM25; the best passage of each."""
    wanted = index.content_words(fold(query)) or segment(query)
    titled = index.find(query)
    exact = quote_pages(index, [query], limit) if len(wanted) > 1 else []
    ranked = [hit.id for hit in index.fulltext[PAGES].search(wanted, limit)]
    keywords, found = rarest(index, wanted), []
    for page in list(dict.fromkeys(titled + exact + ranked))[:limit]:
        text = index.folded(page)
        read = ([] if page in titled else mentioning(index, page, keywords[:4])) or [
            Passage(page, 0, min(len(text), 300))
        ]
        found.append(max(read, key=lambda passage: sum(word in text[passage.start : passage.end] for word in keywords)))
    return found
