"""A question's pictures and tables, put back in their places for a web page or a Word document."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from gaokao_qa.export.output import printable
from gaokao_qa.export.runs import add_picture, add_words
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.document import FIGURE, FIRST_TAG, MARK, picture_uri, untagged
from gaokao_qa.questions.formats.pictures import SCREEN_DPI, opened, picture_of
from gaokao_qa.questions.question import Picture

Rows = list[list[str]]
_SHOWN_AS_THEY_ARE = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif"}
_CM_PER_INCH = 2.54
_TALLEST_CM = 12
_STATEMENT = re.compile(r"\s*[①-⑳]\s*[^\t]")  # statements side by side make no table


class Shown(NamedTuple):
    """A picture whose type is told by its content, not by what a file claimed, with its printed size in inches."""

    picture: Picture
    width: float
    height: float


class Figured:
    """A question's texts, in which each mark says which picture it stands for."""

    def __init__(self, question: Question) -> None:
        self._pictures = question.pictures
        tags = (f"[图{chr(FIRST_TAG + at)}]" for at in range(len(question.pictures)))

        def tagged(text: str) -> str:
            return MARK.sub(lambda _: next(tags, FIGURE), text)

        self.stem = tagged(question.stem)
        self.options = {label: tagged(text) for label, text in question.options.items()}
        self.explanation = tagged(question.explanation or "")
        self.stem += "".join(f"\n{tag}" for tag in tags)  # a record may give pictures without marking their places

    def pieces(self, text: str) -> Iterator[str | Shown]:
        """The words and pictures of a text. A picture that cannot be shown stays as its mark."""
        for at, piece in enumerate(MARK.split(text)):
            if at % 2:
                place = ord(piece) - FIRST_TAG if piece else len(self._pictures)
                yield (_shown(self._pictures[place]) if place < len(self._pictures) else None) or FIGURE
            elif piece:
                yield piece

    def write(self, paragraph: Any, text: str, room: float) -> None:
        """Adds text to a Word paragraph, with no picture wider than `room` centimetres."""
        for piece in self.pieces(text):
            if isinstance(piece, str):
                add_words(paragraph, printable(piece))
                continue
            scale = min(_CM_PER_INCH, room / piece.width, _TALLEST_CM / piece.height)
            add_picture(paragraph, piece.picture.data, piece.width * scale, piece.height * scale)
            paragraph.paragraph_format.line_spacing = 1.0  # a fixed height would crop the picture

    def printed_width(self, text: str) -> float:
        """The centimetres that a text's pictures take."""
        return sum(piece.width * _CM_PER_INCH for piece in self.pieces(text) if isinstance(piece, Shown))


def _shown(picture: Picture) -> Shown | None:
    if (image := opened(picture.data)) is None:
        return None
    dpi = float(image.info.get("dpi", [0])[0])
    dpi = dpi if dpi > 1 else SCREEN_DPI
    width, height = image.width / dpi, image.height / dpi
    if media_type := _SHOWN_AS_THEY_ARE.get(image.format or ""):
        return Shown(Picture(picture.data, media_type), width, height)
    try:
        return Shown(picture_of(image, dpi), width, height)
    except (OSError, ValueError):
        return None


def blocks(text: str) -> Iterator[str | Rows]:
    """A text's paragraphs and tables. A table is two or more lines with tabs between their cells."""
    for are_rows, group in groupby(text.split("\n"), lambda line: "\t" in line and not _STATEMENT.match(line)):
        lines = list(group)
        if are_rows and len(lines) > 1:
            rows = [line.split("\t") for line in lines]
            width = max(map(len, rows))
            yield [row + [""] * (width - len(row)) for row in rows]
        else:
            yield "\n".join(lines)


class Illustrated(NamedTuple):
    """A question's texts as HTML. The stem and the explanation may hold tables, so they belong in a <div>."""

    stem: Markup
    options: dict[str, Markup]
    explanation: Markup


def illustrated(question: Question, words: Callable[..., str] = escape, *arguments: object) -> Illustrated:
    """A question as HTML with its pictures inline. `words(text, *arguments)` marks up the words between them."""
    figured = Figured(question)

    def inline(text: str) -> Markup:
        pieces = figured.pieces(text)
        return Markup().join(words(untagged(it), *arguments) if isinstance(it, str) else _img(it) for it in pieces)

    def table(rows: Rows) -> Markup:
        cells = (Markup().join(Markup("<td>{}</td>").format(inline(cell)) for cell in row) for row in rows)
        return Markup('<table class="figures">{}</table>').format(
            Markup().join(map(Markup("<tr>{}</tr>").format, cells))
        )

    def html(text: str) -> Markup:
        parts = list(blocks(text))
        if all(isinstance(part, str) for part in parts):
            return inline(text)
        return Markup().join(
            Markup("<div>{}</div>").format(inline(it)) if isinstance(it, str) else table(it) for it in parts
        )

    options = {label: inline(text) for label, text in figured.options.items()}
    return Illustrated(html(figured.stem), options, html(figured.explanation))


def _img(shown: Shown) -> Markup:
    tag = Markup('<img class="figure" src="{}" width="{}" alt="{}">')
    return tag.format(picture_uri(shown.picture), round(shown.width * SCREEN_DPI), FIGURE)
