"""Everything that an engine searches, seen as one."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from gaokao_qa.index.reader import Index, Layer, Passage

__all__ = ["Corpus", "Passage"]
Derived = TypeVar("Derived")


class Corpus:
    """What retrievers and methods read. It can be sent to a worker process, which opens the same files."""

    def __init__(self, layers: Sequence[Layer] | Path, name: str) -> None:
        self.layers = [Index(layers)] if isinstance(layers, Path) else list(layers)
        self.name = name
        self.folder = self.layers[-1].data.parent
        self.size = sum(layer.size for layer in self.layers)
        self.sources = list(dict.fromkeys(source for layer in self.layers for source in layer.sources))
        self.identity = tuple((layer.data.name, layer.hidden) for layer in self.layers)
        self._derived: dict[Callable[[Corpus], Any], Any] = {}

    def __getattr__(self, name: str) -> Any:
        (layer,) = self.layers
        return getattr(layer, name)

    def numbers(self) -> Iterator[int]:
        """The numbers of the pages that are not hidden."""
        (layer,) = self.layers
        return layer.numbers()

    def derived(self, make: Callable[["Corpus"], Derived]) -> Derived:
        """`make(corpus)`, made once and kept as long as the corpus: the place for a method's caches and tables."""
        if make not in self._derived:
            self._derived[make] = make(self)
        found: Derived = self._derived[make]
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return Corpus, (self.layers, self.name)
