"""What a format that holds running text hands over: its lines, and the pictures that stand in them."""

import re
from dataclasses import dataclass, field

from gaokao_qa.questions.question import Picture

FIGURE = "[图]"
_FIRST_TAG = 0xF0000  # a private-use plane, so that no typed text holds a tag
_MOST_PICTURES = 0xFFFE
MARK = re.compile("\\[图([\U000f0000-\U000ffffd])?\\]")


@dataclass
class Document:
    """One line for each paragraph, printed line or table row, whose cells are parted by tabs."""

    lines: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)

    def mark(self, picture: Picture) -> str:
        """The text that stands for a picture in a line: FIGURE, with a tag by which its question finds the picture."""
        if len(self.pictures) >= _MOST_PICTURES:
            return FIGURE
        self.pictures.append(picture)
        return f"[图{chr(_FIRST_TAG + len(self.pictures) - 1)}]"

    def picture_at(self, mark: re.Match[str]) -> Picture | None:
        """The picture behind a match of MARK, unless that is a bare FIGURE."""
        place = ord(mark[1]) - _FIRST_TAG if mark[1] else len(self.pictures)
        return self.pictures[place] if place < len(self.pictures) else None


def untagged(text: str) -> str:
    """Text in which each picture's mark is a bare FIGURE."""
    return MARK.sub(FIGURE, text) if "[图" in text else text
