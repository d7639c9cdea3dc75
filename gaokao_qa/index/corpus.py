"""Everything that an engine searches, seen as one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from gaokao_qa.index.reader import Index, Passage

__all__ = ["Corpus", "Passage"]
Derived = TypeVar("Derived")


class Corpus(Index):
    """What retrievers and methods read. It can be sent to a worker process, which opens the same files."""

    def __init__(self, folder: Path, name: str | None = None) -> None:
        super().__init__(folder, name)
        self._derived: dict[Callable[[Corpus], Any], Any] = {}

    def derived(self, make: Callable[["Corpus"], Derived]) -> Derived:
        """`make(corpus)`, made once and kept as long as the corpus: the place for a method's caches and tables."""
        if make not in self._derived:
            self._derived[make] = make(self)
        found: Derived = self._derived[make]
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return Corpus, (self.folder, self.name)
