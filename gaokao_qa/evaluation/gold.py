"""Compares retrieved pages with a question's gold titles."""

from collections.abc import Iterable

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.page import ID_MARK, title_for_id
from gaokao_qa.text import fold


def document_name(title: str) -> str:
    """A title or a document's id in the form that is compared, and that TREC files hold: folded, without spaces."""
    return "_".join(fold(title).strip(ID_MARK).split()) or "_"


def resolve(index: Corpus, title: str) -> list[str]:
    """The names of the pages that a title, a redirect or a document's id leads to."""
    numbers = index.find(title_for_id(title)) or index.find(title)
    return [document_name(index.page(number).title) for number in numbers]


def page_name(index: Corpus, title: str) -> str:
    """The name of the page that another system means by a title, which may be a redirect."""
    own, targets = document_name(title), resolve(index, title)
    return targets[0] if targets and own not in targets else own


class Gold:
    """Gold pages with redirects resolved. A title that the index lacks stays gold, and so lowers recall."""

    def __init__(self, index: Corpus, titles: Iterable[str]) -> None:
        self._names: dict[str, str] = {}  # a title may lead to a page in each source; any of them is a hit
        self.missing = []
        for title in dict.fromkeys(titles):
            targets = resolve(index, title)
            if not targets:
                self.missing.append(title)
                targets = [document_name(title)]
            name = next((self._names[it] for it in targets if it in self._names), targets[0])
            self._names |= dict.fromkeys(targets, name)
        self.pages = set(self._names.values())

    def name(self, titles: Iterable[str]) -> list[str]:
        """Retrieved titles, in order and each once, under the names that `pages` uses."""
        return list(dict.fromkeys(self._names.get(name, name) for name in map(document_name, titles)))
