"""BERT's tokeniser, over folded text."""

import re
from pathlib import Path

from gaokao_qa.text import fold

_WORD = re.compile(r"[a-z0-9]{1,40}|\S")
_PLAIN = str.maketrans("“”‘’—–―…", "\"\"''---.")  # the vocabulary lacks these


class Vocabulary:
    """The pieces of a vocab.txt, numbered by line."""

    def __init__(self, path: Path) -> None:
        self._numbers = {piece: at for at, piece in enumerate(path.read_text("utf-8").split("\n"))}
        self.start, self.end, self._unknown = (self._numbers[name] for name in ("[CLS]", "[SEP]", "[UNK]"))

    def encode(self, text: str) -> list[int]:
        """Each Han character or sign is a token; letters and digits are cut into the longest known pieces."""
        return [token for word in _WORD.findall(fold(text).translate(_PLAIN)) for token in self._pieces(word)]

    def _pieces(self, word: str, mark: str = "") -> list[int]:
        for end in range(len(word), 0, -1):
            if (number := self._numbers.get(mark + word[:end])) is not None:
                return [number, *self._pieces(word[end:], "##")]
        return [self._unknown] if word else []
