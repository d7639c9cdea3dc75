"""What Word documents hold besides plain text, and how pictures and tables travel with their questions."""

import io
import json
import random
from dataclasses import replace

import docx
import openpyxl
import pytest
import sympy
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm
from openpyxl.drawing.image import Image as SheetImage
from PIL import Image
from sympy.parsing.sympy_parser import implicit_multiplication, parse_expr, standard_transformations

from gaokao_qa.bank.papers import Composed, PaperSection, Placed
from gaokao_qa.bank.printing import key_document
from gaokao_qa.bank.traits import lacks_figure
from gaokao_qa.export import Section, document_bytes, paper_document
from gaokao_qa.export.figures import illustrated
from gaokao_qa.questions import Question, parse_questions
from gaokao_qa.questions.formats.word import word_document
from gaokao_qa.questions.question import Picture
from gaokao_qa.questions.records import to_record

SPACES = nsdecls("w", "m", "wp") + ' xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:o" xmlns:mc="urn:mc"'


def with_body(body):
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {SPACES}>{body}</w:body>"))
    return document_bytes(document)


def line(inner):
    return word_document(with_body(f"<w:p>{inner}</w:p>"), "a.docx").text


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def m(tag, setting="", **parts):
    inner = "".join(f"<m:{name}>{math(part)}</m:{name}>" for name, part in parts.items())
    return f"<m:{tag}><m:{tag}Pr>{setting}</m:{tag}Pr>{inner}</m:{tag}>"


def math(*parts):
    return "".join(part if part.startswith("<") else f"<m:r><m:t>{part}</m:t></m:r>" for part in parts)


def field(code, result=""):
    begin, middle, end = (f'<w:r><w:fldChar w:fldCharType="{it}"/></w:r>' for it in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{middle}{run(result)}{end}"


HALF = m("f", num="1", den="2")


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (["3", HALF], "3又1/2"),
        ([HALF, "x"], "(1/2)x"),
        (["6÷", HALF], "6÷(1/2)"),
        ([m("f", num="a+b", den="2c")], "(a+b)/(2c)"),
        ([m("rad", deg="", e="x+1"), "+", m("rad", deg="3", e="8")], "√(x+1)+∛8"),
        ([m("rad", deg="", e="2"), "x"], "√2x"),
        ([m("sSup", e="2", sup="n+1"), "-", m("sSup", e="2", sup="0.5")], "2ⁿ⁺¹-2^0.5"),
        ([m("sSub", e="log", sub="2"), "8"], "log₂8"),
        ([m("sSub", e="a", sub="n+1")], "aₙ₊₁"),
        ([m("d", '<m:begChr m:val="["/><m:endChr m:val=")"/>', e="0,1")], "[0,1)"),
        ([m("d", '<m:begChr m:val="|"/><m:endChr m:val="|"/>', e="-3")], "|-3|"),
        ([m("sPre", sub="6", sup="14", e="C")], "¹⁴₆C"),
        ([m("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="n", e="i")], "∑ᵢ₌₁ⁿ i"),
        ([m("acc", '<m:chr m:val="\u20d7"/>', e="AB")], "向量AB"),
        ([m("unheardOf", e="1")], "[公式]"),
    ],
)
def test_equations(parts, text):
    assert line(f"<m:oMath>{math(*parts)}</m:oMath>") == text


def test_random_equations_keep_their_value():
    draw = random.Random(0)

    def equation(depth):
        if not depth:
            name = draw.choice("xy257")
            return math(name), sympy.sympify(name)
        (a, first), (b, second) = equation(depth - 1), equation(draw.randrange(depth))
        return draw.choice(
            [
                (math(a, "+", b), first + second),
                (m("f", num=a, den=b), first / second),
                (math(m("f", num=a, den=b), "y"), first / second * sympy.Symbol("y")),
                (m("sSup", e=m("d", e=a), sup="2"), first**2),
                (math("3", m("d", e=a)), 3 * first),
            ]
        )

    cases = [equation(3) for _ in range(100)]
    lines = word_document(with_body("".join(f"<w:p><m:oMath>{xml}</m:oMath></w:p>" for xml, _ in cases)), "a").lines
    for text, (_, value) in zip(lines, cases, strict=True):
        source = text.replace("²", "**2 ")
        read = parse_expr(source, transformations=(*standard_transformations, implicit_multiplication))
        assert (read - value).subs({"x": 11, "y": 13}) == 0, text


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        (run("3") + field(r"eq \f(1,2)"), "3又1/2"),
        (field(r"EQ \f(\r(3),2)+\r(3,x＋1)"), "√3/2+∛(x＋1)"),
        (field(r"eq \b\lc\[\rc\)(\a\vs4\al\co1(0，\f(π,2)))"), "[0，π/2)"),
        (run("SO") + field(r"eq \o\al(2－,4)"), "SO4²⁻"),
        (field(r"eq \o\ac(○,11)"), "⑪"),
        (field(r"eq \o(=====,\s\up7(高温))"), "=====(高温)"),
        (field(r'EQ \* jc2 \* "Font:宋体" \* hps10 \o\ad(\s\up 9(chá),茶)'), "茶"),
        (field(r"eq \z(1)"), "[公式]"),
        (field(r"= 1 \* GB3", "①") + run("甲"), "①甲"),
        (field(r'SYMBOL 97 \f "Symbol"'), "α"),
        (run("Dp\uf0b3\uf0b4", '<w:rFonts w:ascii="Symbol"/>'), "Δπ≥×"),
        ('<w:r><w:sym w:font="Wingdings 2" w:char="F06B"/><w:sym w:font="Webdings" w:char="F021"/></w:r>', "②[?]"),
        (run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O⼈"), "H2O人"),
        (run("X") + run("B", '<w:vertAlign w:val="superscript"/>'), "Xᴮ"),
        (f"<w:del>{run('旧')}</w:del><w:ins>{run('新')}</w:ins>", "新"),
        ('<w:r><w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r>', "[公式]"),
    ],
)
def test_fields_and_symbols(inner, text):
    assert line(inner) == text


def test_a_table_in_a_text_box_follows_its_paragraph_without_its_deleted_row():
    def row(*cells, setting=""):
        return f"<w:tr>{setting}" + "".join(f"<w:tc><w:p>{run(it)}</w:p></w:tc>" for it in cells) + "</w:tr>"

    rows = row("年份", "产量") + row("1949", "9", setting="<w:trPr><w:del/></w:trPr>") + row("1950", "12")
    content = f"<w:txbxContent><w:tbl>{rows}</w:tbl></w:txbxContent>"
    box = f"<w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict>"
    assert line(f"<w:r>{box}</w:r>" + run("1．下表说明")) == "1．下表说明\n年份\t产量\n1950\t12"


def png(colour):
    Image.new("RGB", (60, 40), colour).save(file := io.BytesIO(), "PNG")
    return file


def colours(question):
    return [Image.open(io.BytesIO(picture.data)).getpixel((1, 1)) for picture in question.pictures]


RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.fixture
def question():
    document = docx.Document()
    document.add_paragraph("1．读图，该地位于").add_run().add_picture(png(RED), Cm(5))
    for row, texts in zip(document.add_table(2, 2).rows, [("月份", "气温"), ("1", "<b>")], strict=True):
        row.cells[0].text, row.cells[1].text = texts
    document.add_paragraph("A．").add_run().add_picture(png(GREEN))
    document.add_paragraph("B．南方")
    document.add_paragraph("【答案】B")
    document.add_paragraph("【解析】见").add_run().add_picture(png(BLUE))
    return parse_questions(document_bytes(document)).questions[0]


def test_pictures_survive_a_record_and_let_a_question_be_set(question):
    assert colours(question) == [RED, GREEN, BLUE]
    assert parse_questions(json.dumps(to_record(question))).questions == [question]
    assert not lacks_figure(question) and lacks_figure(replace(question, pictures=()))


def test_pictures_and_tables_print_in_word(question):
    paper = paper_document("试卷", [Section("", [question], [[f"【解析】{question.explanation}"]])])
    assert [cell.text for cell in paper.tables[0].rows[1].cells] == ["1", "<b>"]
    assert paper.inline_shapes[0].width.cm == pytest.approx(5, abs=0.1)
    [again] = parse_questions(document_bytes(paper)).questions
    assert (again.text, colours(again)) == (question.text, [RED, GREEN, BLUE])
    key = key_document(Composed("试卷", [PaperSection("单选题", [Placed(question, 2)])], None))
    assert colours(word_document(document_bytes(key), "key")) == [BLUE]


def test_pictures_and_tables_show_in_html(question):
    shown = illustrated(question)
    assert all(
        part.count('src="data:image/png;base64,') == 1 for part in (shown.stem, shown.options["A"], shown.explanation)
    )
    assert "<tr><td>1</td><td>&lt;b&gt;</td></tr>" in shown.stem


def test_a_picture_is_shown_only_as_what_it_is():
    svg = Picture(b'<svg xmlns="http://www.w3.org/2000/svg"/>', "image/png")
    question = Question("[图][图]", {}, pictures=(svg, Picture(png(RED).getvalue(), 'text/html"')))
    assert illustrated(question).stem.startswith('[图]<img class="figure" src="data:image/png;')
    assert len(paper_document("", [Section("", [question])]).inline_shapes) == 1


def test_pictures_in_a_workbook():
    book = openpyxl.Workbook()
    for row in [["题干", "A", "B", "答案"], ["无图", "甲", "乙", "A"], ["该地是", None, "乙", "B"]]:
        book.active.append(row)
    for colour, cell in [(BLUE, "A1"), (GREEN, "B3"), (RED, "D3")]:
        book.active.add_image(SheetImage(png(colour)), cell)
    plain, pictured = parse_questions(document_bytes(book)).questions
    assert (plain.pictures, pictured.text, pictured.answer) == ((), "该地是\n[图]\n[图]\n乙", "B")
    assert colours(pictured) == [RED, GREEN]
