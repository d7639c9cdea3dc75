"""Compares retrieved pages with a question's gold titles."""

from collections.abc import Iterable

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.text import fold


class Gold:
    """Gold pages with redirects resolved. A title that the index lacks stays gold, and so lowers recall."""

    def __init__(self, index: Corpus, titles: Iterable[str]) -> None:
        self._names: dict[str, str] = {}  # a title may lead to a page in each source; any of them is a hit
        self.missing = []
        for title in dict.fromkeys(titles):
            targets = [fold(index.page(page).title) for page in index.find(title)]
            if not targets:
                self.missing.append(title)
            name = next((self._names[it] for it in targets if it in self._names), (targets or [fold(title)])[0])
            self._names |= dict.fromkeys(targets or [name], name)
        self.pages = set(self._names.values())

    def name(self, titles: Iterable[str]) -> list[str]:
        """Retrieved titles, in order and each once, under the names that `pages` uses."""
        return list(dict.fromkeys(self._names.get(title, title) for title in map(fold, titles)))
