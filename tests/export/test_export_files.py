"""Tables and papers, read back with the libraries that open them."""

import csv
import io

import docx
import openpyxl
import pytest
from PIL import Image

from gaokao_qa.export import Section, document_bytes, paper_document, table_bytes
from gaokao_qa.export.figures import Figured
from gaokao_qa.questions import Question
from gaokao_qa.questions.question import Picture

ROW = ["=1+1", "@甲", "-x+1", "-3", -3, "a\x00b\x0bc\ud800", ("甲", "乙"), "#N/A"]


def test_xlsx_text_stays_text():
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(["=A2"], [ROW]))).active
    assert [cell.value for cell in sheet[2]] == ["=1+1", "@甲", "-x+1", "-3", -3, "ab\nc", "甲；乙", "#N/A"]
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_csv_disarms_formulas_but_not_numbers():
    data = table_bytes(["题干"], [ROW], ".csv")
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode())))[1][:6] == ["'=1+1", "'@甲", "'-x+1", "-3", "-3", "ab\nc"]


@pytest.mark.parametrize(("length", "lines"), [(2, 1), (12, 2), (30, 4)])
def test_options_are_laid_out_by_width(length, lines):
    question = Question("题\x01干", dict.fromkeys("ABCD", "字" * length))
    sections = [Section("一", [question], [["答案：A"]]), Section("二", [Question("简答", {})], answer_lines=2)]
    texts = [p.text for p in docx.Document(io.BytesIO(document_bytes(paper_document("卷", sections)))).paragraphs]
    assert texts[:3] == ["卷", "一", "1．\t题干"]
    assert texts[3 + lines :] == ["答案：A", "二", "2．\t简答", "", ""]


def test_words_are_written_as_python_docx_writes_them():
    text, document = " 甲 \t\t<乙>&\r\n丙", docx.Document()
    Figured(Question("", {})).write(ours := document.add_paragraph(), text, 10)
    assert ours._p.xml == document.add_paragraph(text)._p.xml


def test_a_repeated_picture_is_stored_once_and_each_shape_has_its_own_number():
    def png(colour):
        Image.new("RGB", (9, 9), colour).save(stream := io.BytesIO(), "PNG")
        return stream.getvalue()

    drawn = [png("red"), png("blue"), png("red")]
    questions = [Question("[图]", {}, pictures=(Picture(data, "image/png"),)) for data in drawn]
    document = docx.Document(io.BytesIO(document_bytes(paper_document("", [Section("", questions)]))))
    assert [document.part.related_parts[link].blob for link in document.element.xpath("//a:blip/@r:embed")] == drawn
    assert document.element.xpath("//wp:docPr/@id") == ["1", "2", "3"]
    assert len(document.part.package.image_parts) == 2
