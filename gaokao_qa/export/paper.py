"""A print-ready A4 paper in Word's format."""

import io
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.table import CT_Tbl
from docx.shared import Cm, Pt, RGBColor, Twips
from docx.table import Table
from docx.text.paragraph import Paragraph
from docx.text.parfmt import ParagraphFormat

from gaokao_qa.export.figures import Figured, blocks
from gaokao_qa.export.output import printable
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.document import untagged
from gaokao_qa.questions.passages import as_printed

_MARGIN, _INDENT, _LINE = 2.0, 0.9, 16.1  # centimetres
_BETWEEN_MARGINS = Twips(9638)
_LINE_UNITS = 84  # half-width characters on a line
_STYLES = {"Normal": ("宋体", 10.5), "Title": ("黑体", 18), "Heading 1": ("黑体", 12)}


class Section(NamedTuple):
    """A part of a paper. `notes` holds, for each question in turn, the lines to print under it."""

    heading: str
    questions: Sequence[Question]
    notes: Sequence[Sequence[str]] = ()
    answer_lines: int = 0  # blank lines under a question that has no options
    keeps_numbers: bool = False  # the questions' ids are printed, not their places


class _Layout(NamedTuple):
    """How a paragraph is set. Indents are in centimetres, and the space above it in points."""

    indent: float | None = None
    first_line: float | None = None
    above: float | None = None
    columns: int = 1
    keeps_with_next: bool = True
    keeps_together: bool = True


_PASSAGE, _QUESTION = _Layout(), _Layout(_INDENT)
_PASSAGE_OPENING, _QUESTION_OPENING = _Layout(None, _INDENT, 9), _Layout(_INDENT, -_INDENT, 6)
_NOTE = _Layout(_INDENT, keeps_with_next=False, keeps_together=False)


def paper_document(title: str, sections: Iterable[Section], subtitle: str = "") -> Document:
    """A paper whose questions are numbered from 1 across its sections. More can be added to it before saving."""
    document = _blank_document()
    document.core_properties.title = printable(title)[:255]
    for text, style in ((title, "Title"), (subtitle, "Normal")):
        if text:
            document.add_paragraph(printable(text), style).alignment = WD_ALIGN_PARAGRAPH.CENTER
    numbers = count(1)
    for section in sections:
        if section.heading:
            document.add_heading(printable(section.heading))
        shown = [question.id if section.keeps_numbers else next(numbers) for question in section.questions]
        printed = as_printed(section.questions, shown)
        for (passage, number, question), notes in zip(printed, section.notes or [()] * len(shown), strict=True):
            if passage:
                _add_passage(document, passage)
            _add_question(document, number, question, notes, section.answer_lines)
    return document


def add_table(document: Document, heading: str, rows: Sequence[Sequence[object]], widths: Sequence[float]) -> Table:
    """Appends a ruled table under a heading. Column widths are in centimetres, of which the page has 17.

    A cell given as a question shows that question's stem, with its pictures.
    """
    document.add_heading(printable(heading))
    table = _add_grid(document, len(rows), len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        for part in (column, *column.cells):  # Word goes by the cells, LibreOffice by the column
            part.width = Cm(width)
    for line, row in zip(table.rows, rows, strict=True):
        for cell, value, width in zip(line.cells, row, widths, strict=False):
            if isinstance(value, Question):
                figured = Figured(value)
                figured.write(cell.paragraphs[0], figured.stem, width - _INDENT)
            else:
                cell.text = printable(str(value))
    return table


def document_bytes(document: Document) -> bytes:
    """A document as the content of a .docx file."""
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _blank_document() -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN)
    for name, (chinese, size) in _STYLES.items():
        style = document.styles[name]
        for themed in style.element.xpath(".//w:rFonts | .//w:pBdr"):
            themed.getparent().remove(themed)
        style.font.name, style.font.size, style.font.color.rgb = "Times New Roman", Pt(size), RGBColor(0, 0, 0)
        for key, value in (("w:eastAsia", chinese), ("w:hint", "eastAsia")):  # the hint sets ① and “ in Chinese
            style.element.rPr.rFonts.set(qn(key), value)
        style.paragraph_format.line_spacing = Pt(size * 1.65)
    for language in document.styles.element.xpath(".//w:lang"):
        language.set(qn("w:eastAsia"), "zh-CN")
    document.styles["Normal"].paragraph_format.space_after = Pt(0)
    document.styles["Heading 1"].paragraph_format.space_before = Pt(12)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for before, field, after in (("第 ", "PAGE", " 页"), ("（共 ", "NUMPAGES", " 页）")):
        footer.add_run(before)
        footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): field}))
        footer.add_run(after)
    return document


def _add_passage(document: Document, passage: Question) -> None:
    figured = Figured(passage)
    _add_text(document, figured, figured.stem, "", _PASSAGE_OPENING, _PASSAGE)


def _add_question(document: Document, number: str | int, question: Question, notes: Sequence[str], blank: int) -> None:
    """Options go four, two or one to a line, as they fit, and stay on the same page as their stem."""
    figured = Figured(question)
    options = [f"{label}．{text}" for label, text in figured.options.items()]
    widest = max((_units(option, figured) for option in options), default=0)
    across = next((across for across in (4, 2) if widest + 2 <= _LINE_UNITS / across), 1)
    stem = figured.stem.replace("（ ）", "（　　）")
    last = _add_text(document, figured, stem, f"{number}．\t", _QUESTION_OPENING, _QUESTION)
    for at in range(0, len(options), across):
        last = _add_paragraph(document, figured, "\t".join(options[at : at + across]), _Layout(_INDENT, columns=across))
    last.paragraph_format.keep_with_next = False
    for note in [*notes, *[""] * (0 if options else blank)]:
        note = note.replace(question.explanation, figured.explanation) if question.explanation else note
        _add_paragraph(document, figured, note, _NOTE)


def _units(option: str, figured: Figured) -> float:
    """An option's width in half-width characters."""
    return len(untagged(option).encode("gb18030", "replace")) + figured.printed_width(option) * _LINE_UNITS / _LINE


def _add_text(document: Document, figured: Figured, text: str, label: str, first: _Layout, rest: _Layout) -> Paragraph:
    """Appends a text's paragraphs, of which there is one at least, and its tables. Returns the last paragraph."""
    parts = list(blocks(text))
    opening = parts.pop(0) if isinstance(parts[0], str) else ""
    last = _add_paragraph(document, figured, f"{label}{opening}", first)
    for part in parts:
        if isinstance(part, str):
            last = _add_paragraph(document, figured, part, rest)
            continue
        table = _add_grid(document, len(part), len(part[0]))
        for line, row in zip(table.rows, part, strict=True):
            for cell, words in zip(line.cells, row, strict=True):
                figured.write(paragraph := cell.paragraphs[0], words, _LINE / len(row))
                paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    return last


def _add_paragraph(document: Document, figured: Figured, text: str, layout: _Layout) -> Paragraph:
    paragraph = Paragraph(_append(document, deepcopy(_empty_paragraph(layout))), document)
    figured.write(paragraph, text, _LINE - _INDENT)
    return paragraph


def _add_grid(document: Document, rows: int, columns: int) -> Table:
    element = _append(document, CT_Tbl.new_tbl(rows, columns, _BETWEEN_MARGINS))
    element.tblStyle_val = "TableGrid"
    return Table(element, document)


def _append(document: Document, element: Any) -> Any:
    """python-docx's own methods search the whole body for its end each time, which for a bank takes minutes."""
    page_settings = document.element.body[-1]
    page_settings.addprevious(element)
    return element


@cache
def _empty_paragraph(layout: _Layout) -> Any:
    """Made once and copied, which is far quicker than setting each paragraph's format."""
    element: Any = OxmlElement("w:p")
    settings = ParagraphFormat(element)
    settings.keep_with_next, settings.keep_together = layout.keeps_with_next, layout.keeps_together
    settings.left_indent = layout.indent and Cm(layout.indent)
    settings.first_line_indent = layout.first_line and Cm(layout.first_line)
    settings.space_before = layout.above and Pt(layout.above)
    for column in range(1, layout.columns):
        settings.tab_stops.add_tab_stop(Cm(_INDENT + _LINE * column / layout.columns))
    return element
