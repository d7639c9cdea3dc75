"""What a format that holds running text hands over: its lines, and the pictures that stand in them."""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass, field, replace
from typing import Any

from gaokao_qa.questions.question import Picture, Question

FIGURE = "[图]"
FIRST_TAG = 0xF0000  # a private-use plane, so that no typed text holds a tag
_MOST_PICTURES = 0xFFFE
MARK = re.compile("\\[图([\U000f0000-\U000ffffd])?\\]")
NO_PICTURE = Picture(b"", "")
_DATA_URI = re.compile(r"data:(image/[\w.+-]+);base64,(.*)", re.DOTALL)


@dataclass
class Document:
    """One line for each paragraph, printed line or table row, whose cells are parted by tabs."""

    lines: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    recognised: bool = False  # some lines come from a photo or scan, so a person should check them
    unread_pages: list[int] = field(default_factory=list)  # scans, among pages of text, that were left out

    @property
    def text(self) -> str:
        """The lines for a person to read or correct."""
        return untagged("\n".join(self.lines))

    @property
    def rows(self) -> list[tuple[int, list[str]]]:
        """Each line's number and cells."""
        return [(at, line.split("\t")) for at, line in enumerate(self.lines, 1)]

    def mark(self, picture: Picture) -> str:
        """The text that stands for a picture in a line: FIGURE, with a tag by which its question finds the picture."""
        if len(self.pictures) >= _MOST_PICTURES:
            return FIGURE
        self.pictures.append(picture)
        return f"[图{chr(FIRST_TAG + len(self.pictures) - 1)}]"

    def illustrate(self, question: Question) -> Question:
        """A question read from these lines, with the pictures that its marks stand for, and the marks made bare."""
        marks = MARK.findall(f"{question.text}\n{question.explanation}")
        places = [ord(tag) - FIRST_TAG if tag else _MOST_PICTURES for tag in marks]
        pictures = tuple(self.pictures[place] if place < len(self.pictures) else NO_PICTURE for place in places)
        bare = {name: _bare(value) for name, value in vars(question).items()}
        bare["pictures"] = pictures if any(marks) else ()
        return replace(question, **bare)


def _bare(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _bare(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_bare, value))
    return untagged(value) if isinstance(value, str) else value


def with_explanation(question: Question, explanation: str | None) -> Question:
    """With another 解析, less the pictures that only the old one showed: a paper would print those under the stem."""
    first = question.text.count(FIGURE)
    had, has = ((text or "").count(FIGURE) for text in (question.explanation, explanation))
    pictures = question.pictures[: first + min(had, has)] + question.pictures[first + had :]
    return replace(question, explanation=explanation, pictures=pictures)


def picture_uri(picture: Picture) -> str:
    """A picture as text, for a record."""
    return f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}"


def picture_from_uri(uri: str) -> Picture:
    """The picture in a `data:` URI. Any other address gives NO_PICTURE: nothing is ever fetched."""
    found = _DATA_URI.match(uri)
    try:
        return Picture(b64decode(found[2]), found[1]) if found else NO_PICTURE
    except ValueError:
        return NO_PICTURE


def untagged(text: str) -> str:
    """Text in which each picture's mark is a bare FIGURE."""
    return MARK.sub(FIGURE, text) if "[图" in text else text
