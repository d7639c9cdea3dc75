"""A print-ready A4 paper in Word's format."""

import io
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.table import Table

from gaokao_qa.export.output import printable
from gaokao_qa.questions import Question
from gaokao_qa.questions.passages import as_printed

_MARGIN, _INDENT, _LINE = 2.0, 0.9, 16.1  # centimetres
_LINE_UNITS = 84  # half-width characters on a line
_STYLES = {"Normal": ("宋体", 10.5), "Title": ("黑体", 18), "Heading 1": ("黑体", 12)}


class Section(NamedTuple):
    """A part of a paper. `notes` holds, for each question in turn, the lines to print under it."""

    heading: str
    questions: Sequence[Question]
    notes: Sequence[Sequence[str]] = ()
    answer_lines: int = 0  # blank lines under a question that has no options
    keeps_numbers: bool = False  # the questions' ids are printed, not their places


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
    """Appends a ruled table under a heading. Column widths are in centimetres, of which the page has 17."""
    document.add_heading(printable(heading))
    table: Table = document.add_table(len(rows), len(widths), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        for part in (column, *column.cells):  # Word goes by the cells, LibreOffice by the column
            part.width = Cm(width)
    for line, row in zip(table.rows, rows, strict=True):
        for cell, value in zip(line.cells, row, strict=False):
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
    layout = document.add_paragraph(printable(passage.stem)).paragraph_format
    layout.first_line_indent, layout.space_before, layout.keep_with_next = Cm(_INDENT), Pt(9), True


def _add_question(document: Document, number: str | int, question: Question, notes: Sequence[str], blank: int) -> None:
    """Options go four, two or one to a line, as they fit, and stay on the same page as their stem."""
    options = [f"{label}．{text}" for label, text in question.options.items()]
    widest = max((len(option.encode("gb18030", "replace")) for option in options), default=0)
    across = next((across for across in (4, 2) if widest + 2 <= _LINE_UNITS / across), 1)
    lines = [f"{number}．\t{question.stem}".replace("（ ）", "（　　）")]
    lines += ["\t".join(options[at : at + across]) for at in range(0, len(options), across)]
    together = len(lines) - 1
    for at, line in enumerate([*lines, *notes, *[""] * (0 if options else blank)]):
        layout = document.add_paragraph(printable(line)).paragraph_format
        layout.left_indent, layout.keep_with_next, layout.keep_together = Cm(_INDENT), at < together, at <= together
        if at == 0:
            layout.first_line_indent, layout.space_before = Cm(-_INDENT), Pt(6)
        elif at <= together:
            for column in range(1, across):
                layout.tab_stops.add_tab_stop(Cm(_INDENT + _LINE * column / across))
