"""A web page as a document. Question sites save theirs under the names .doc and .xls too."""

import re
from collections.abc import Iterator, Mapping
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from gaokao_qa.common.files import decode
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.document import FIGURE, Document, picture_from_uri, untagged
from gaokao_qa.questions.formats.notation import lowered, raised
from gaokao_qa.questions.question import Picture

_PAGE = re.compile(
    r"(?is)\s*+(?:<\?xml[^>]*+>\s*+|<!--.*?-->\s*+)*+"
    r"<(?:!doctype html|html|head|body|meta|title|style|table|div|p|h[1-6]|[ou]l|section|span|center|font)[\s>]"
)
_ARCHIVE = re.compile(r"(?im)\A(?:[\w-]+:.*\n(?:[ \t].*\n)*+){0,9}?content-type:\s*multipart/related")
_FRAGMENT = re.compile(r"(?is)<(?:p|div|span)[\s>].*</(?:p|div|span)>")
_BLOCKS = frozenset(
    "p div br li dt dd h1 h2 h3 h4 h5 h6 hr pre blockquote section article header footer form fieldset legend"  # noqa: SIM905
    " table caption ol ul center details summary figure figcaption".split()
)
_UNSEEN = frozenset(["head", "script", "style", "noscript", "template", "nav", "button", "rt", "rp", "del", "xml"])
_LIST_STYLE = re.compile(r"(upper|lower)-(?:alpha|latin)")
_SPACES = re.compile(r"[ \t\r\n]+")
_MOST_SPANNED = 200
_BREAK = "\x1e"  # between blocks, while the text is gathered


def is_web_page(text: str) -> bool:
    """Whether a text is HTML, or a page saved with its pictures in one file (MHTML)."""
    return bool(_PAGE.match(text) or _ARCHIVE.match(text[:2000]))


def page_document(text: str, name: object) -> Document:
    """The lines of a page as a browser shows them. Only pictures that the file itself holds are read."""
    if not _ARCHIVE.match(text[:2000]):
        return _Page({}).read(text, name)
    import email

    parts = list(email.message_from_bytes(text.encode(errors="replace")).walk())
    content = {part: data for part in parts if isinstance(data := part.get_payload(decode=True), bytes)}
    pictures = {
        _file_name(str(part.get("Content-Location", part.get("Content-ID")))): Picture(data, part.get_content_type())
        for part, data in content.items()
        if part.get_content_maintype() == "image"
    }
    page = _Page(pictures)
    for part, data in content.items():
        if part.get_content_type() == "text/html":
            page.read(decode(data, name), name)
    return page.document


def without_markup(text: str) -> str:
    """The text of a field that a question site has wrapped in HTML; any other text as it is."""
    if not (text.startswith("<") and _FRAGMENT.fullmatch(text)):
        return text
    return untagged("\n".join(page_document(text, "a field").lines))


def _file_name(address: str) -> str:
    return re.split("[/:]", address.strip("<>"))[-1]


class _Page:
    def __init__(self, pictures: Mapping[str, Picture]) -> None:
        self.document = Document()
        self._pictures = pictures

    def read(self, text: str, name: object) -> Document:
        from lxml import etree

        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(text.encode(errors="replace"), parser)
            self.document.lines += [] if root is None else _lines(self._text(root))
        except (etree.LxmlError, RecursionError):
            message = f"{name}: not a readable web page; save it as .docx"
            raise InputError(message, "unreadable_document") from None
        return self.document

    def _text(self, element: Any) -> str:
        tag = element.tag
        if tag in _UNSEEN:
            return ""
        if tag == "img":
            return self._picture(element)
        if tag == "math":
            return element.get("alttext") or "[公式]"
        if tag == "table":
            return _BREAK.join(["", *self._rows(element), ""])
        labels = _labels(element)
        inner = _SPACES.sub(" ", element.text or "") if tag != "pre" else element.text or ""
        for child in element:
            text = self._text(child)
            if child.tag == "li" and (label := next(labels, "")):
                text = f"{_BREAK}{label}. {text.lstrip()}"
            inner += text + _SPACES.sub(" ", child.tail or "")
        if tag in ("sup", "sub"):
            return raised(inner) if tag == "sup" else lowered(inner, before="x")
        if tag == "u" and not inner.strip():
            return "____"
        return f"{_BREAK}{inner}{_BREAK}" if tag in _BLOCKS else inner

    def _picture(self, element: Any) -> str:
        address = element.get("src", "")
        if element.get("height") in ("0", "1", "2"):  # a counter or a watermark
            return ""
        picture = self._pictures.get(_file_name(address)) or picture_from_uri(address)
        return self.document.mark(picture) if picture.data else FIGURE

    def _rows(self, table: Any) -> Iterator[str]:
        """A line for each row. A cell that spans several rows shows in each."""
        yield from map(self._text, table.iterfind("caption"))
        spanning: dict[int, tuple[int, str]] = {}  # by column: its last row, and its text
        for at, row in enumerate(table.xpath("tr | */tr")):
            cells: list[str] = []
            for cell in row.xpath("td | th"):
                while (above := spanning.get(len(cells))) and above[0] >= at:
                    cells.append(above[1])
                text = "\n".join(_lines(self._text(cell)))
                spanning[len(cells)] = (at + _span(cell, "rowspan") - 1, text)
                spanned = _span(cell, "colspan") if len(cells) < _MOST_SPANNED else 1
                cells += [text, *[""] * (spanned - 1)]
            yield "\t".join(cells)


def _span(cell: Any, attribute: str) -> int:
    given = cell.get(attribute, "")[:6]
    return min(max(int(given), 1), _MOST_SPANNED) if given.isdecimal() else 1


def _labels(element: Any) -> Iterator[str]:
    """What a browser puts before the items of a numbered list."""
    if element.tag != "ol" or "none" in element.get("style", ""):
        return
    style = _LIST_STYLE.search(element.get("style", ""))
    kind = element.get("type") or ({"upper": "A", "lower": "a"}[style[1]] if style else "")
    start = int(given) if (given := element.get("start", "")[:6]).isdecimal() else 1
    if kind in ("A", "a"):
        yield from (ascii_uppercase if kind == "A" else ascii_lowercase)[max(start - 1, 0) :]
    else:
        yield from map(str, range(start, start + len(element)))


def _lines(text: str) -> list[str]:
    return [line.replace("\xa0", " ").strip(" ") for line in text.split(_BREAK) if line.strip()]
