"""Print a seeded sample of the starter articles' sentences, to be judged for factual errors.

The draw depends on the number and order of the sentences; results/starter-sample.json names the commit it was made at.
"""

import random

from gaokao_qa.index.page import Page
from gaokao_qa.text import sentence_spans
from index_build.starter import starter_pages

SEED = 0
SIZE = 100


def sentences() -> list[tuple[str, str]]:
    """Every sentence of every article, after its page's title."""
    return [
        (page.title, page.text[start:end])
        for page in starter_pages()
        if isinstance(page, Page) and not page.redirect and not page.is_category and page.senses is None
        for start, end in sentence_spans(page.text, 0, len(page.text))
    ]


def main() -> None:
    """Print the size of the population, then the numbered sample."""
    population = sentences()
    print(f"{SIZE} of {len(population)} sentences in {len(dict(population))} articles, seed {SEED}")
    for number, (title, sentence) in enumerate(random.Random(SEED).sample(population, SIZE), 1):
        print(number, title, sentence, sep="\t")


if __name__ == "__main__":
    main()
