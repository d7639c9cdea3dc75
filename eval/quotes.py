"""`python -m eval.quotes`: what a large wiki loses by having no phrase index, on the real articles built both ways."""

from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

import numpy as np

from eval import data
from eval.banks import training_questions
from eval.docs import fill
from eval.indexes import WORK, wiki_sources
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.locate import open_index
from gaokao_qa.retrieve.quotes import quote_pages, quotes_in
from index_build.builder import build

_SAMPLE = 3000  # of each kind


def _built(most_with_phrases: int) -> Corpus:
    with patch("index_build.merge.MOST_WITH_PHRASES", most_with_phrases):
        build(wiki_sources(), folder := WORK / f"phrases-{most_with_phrases}", starter=False, replace=True)
    return open_index(folder)


def _measure(exact: Corpus, by_words: Corpus, phrases: Sequence[str]) -> dict[str, Any]:
    counts = [[len(quote_pages(index, [phrase])) for index in (exact, by_words)] for phrase in phrases]
    there, found = np.array([pair for pair in counts if pair[0]]).T
    return {"phrases": len(there), "found": round((found > 0).mean(), 4), "pages": round(found.sum() / there.sum(), 4)}


def main() -> None:
    """Write results/quotes.json."""
    exact, by_words, questions = _built(10**9), _built(0), training_questions()
    kinds = {
        "quotations in stems": (quote for question in questions for quote in quotes_in(question.stem)),
        "whole options": (option for question in questions for option in question.options.values()),
    }
    results = {kind: _measure(exact, by_words, list(dict.fromkeys(it))[:_SAMPLE]) for kind, it in kinds.items()}
    data.save("quotes", results)
    rows = [[kind, it["phrases"], f"{it['found']:.1%}", f"{it['pages']:.1%}"] for kind, it in results.items()]
    fill("building.md", "quotes", [["sought", "in some article", "found at all", "pages found, of up to 10"], *rows])


if __name__ == "__main__":
    main()
