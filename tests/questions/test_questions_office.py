"""Banks in CSV and Excel, and papers in Word."""

import csv
import datetime
import io

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question, parse_questions

HEADER = ["序号", "题干（必填）", "选项A", "选项 B", "C", "答案", "知识点", "难度", "分值", "得分率", "出题人"]
ROW = ["7", "秦朝实行,\n其中", "分封制", "郡县制", "", "b", "秦朝；郡县制", "较难", "2分", "65%", "王"]
READ = Question(
    "秦朝实行,\n其中",
    {"A": "分封制", "B": "郡县制"},
    7,
    "B",
    "history",
    knowledge_points=("秦朝", "郡县制"),
    difficulty=0.7,
    extra={"points": 2, "correct_rate": 0.65, "出题人": "王"},
)


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "gb18030"), ("\t", "utf-16")])
def test_csv(separator, encoding):
    text = io.StringIO()
    rows = [["高一历史题库"], [], HEADER, ROW, [""] * 11, HEADER, ["8", "缺选项"], ["9"], ["合计", "", "", "2"]]
    csv.writer(text, delimiter=separator).writerows(rows)
    reading = parse_questions(text.getvalue().encode(encoding), "bank.csv")
    assert reading.questions == [READ]
    assert [str(error)[:22] for error in reading.errors] == ["bank.csv:8: no options"]


@pytest.mark.parametrize(
    "text",
    [
        ",Question,A,B,Answer\n1,秦朝实行,分封制,郡县制,B",
        "题目,选项,答案\n秦朝实行,A.分封制 B.郡县制,B",
        "题目,答案\n秦朝实行 A.分封制 B.郡县制,B",
        "| 题干 | A | B | 答案 |\n|---|:-:|---|---|\n| 秦朝实行 | 分封制 | 郡县制 | B |",
    ],
)
def test_table_layouts(text):
    reading = parse_questions(text)
    assert (reading.questions, reading.errors) == ([Question("秦朝实行", READ.options, 1, "B")], [])


def test_a_table_without_a_header():
    [question] = parse_questions("秦朝实行,甲,乙,丙,丁,B\n").questions
    assert (question.stem, question.options["D"], question.answer) == ("秦朝实行", "丁", "B")


def test_a_header_without_a_stem_column_is_named():
    with pytest.raises(InputError, match="f:2: no stem"):
        parse_questions("内容一,A,B,答案\n秦朝实行,甲,乙,B", "f")


def test_an_unquoted_separator_is_an_error():
    [error] = parse_questions("题干,A,B\n好题,甲,乙\n秦,汉,甲,乙", "f").errors
    assert str(error).startswith("f:3: 4 cells under 3 headings")


def test_a_stem_that_starts_like_a_remark_is_kept():
    text = "题目,作答人数\n说明秦亡的原因,1 200\n共3人分6个梨，每人几个,1.200\n说明：每题5分\n共2题"
    assert [q.extra for q in parse_questions(text, need_options=False).questions] == [{"responses": 1200}] * 2


def test_difficulty_rises():
    for scale in (["容易", "较易", "一般", "较难", "困难"], ["★☆☆", "★★", "★★★★"], ["0", "0.5", '"0,75"', "3"]):
        text = "题目,难度\n" + "".join(f"几个,{level}\n" for level in scale)
        levels = [q.difficulty for q in parse_questions(text, need_options=False).questions]
        assert levels == sorted(set(levels))


def test_a_workbook_with_several_sheets():
    header = ["题型", "题目", "A", "B"]
    book = workbook(
        说明=[["请勿改动表头"]], 历史=[HEADER, ROW], 地理=[[], header, ["填空题", "最长的河是__"], ["单选", "缺选项"]]
    )
    reading = parse_questions(saved(book), "bank.xlsx")
    assert (reading.questions, reading.skipped) == ([READ], 1)
    [error] = map(str, reading.errors)
    assert error.startswith("bank.xlsx:4: no options")
    assert error.endswith("(sheet 地理, question 3: 缺选项)")
    assert parse_questions(saved(book), need_options=False).questions[1].subject == "geography"


def test_merged_and_formatted_cells():
    rows = [
        ["材料", "题干", "选项"],
        [None, None, "A", "B"],
        ["某镇产茶。", "占比", 0.25, 3.0],
        [None, "始于", 1949, None],
    ]
    book = workbook(题库=rows)
    sheet = book["题库"]
    for span in ("A1:A2", "B1:B2", "C1:D1", "A3:A4"):
        sheet.merge_cells(span)
    sheet["C3"].number_format = "0%"
    sheet["D4"] = datetime.date(1949, 10, 1)
    sheet["D4"].number_format = 'yyyy"年"m"月"'
    assert [q.text for q in parse_questions(saved(book)).questions] == [
        "某镇产茶。\n占比\n25%\n3",
        "某镇产茶。\n始于\n1949\n1949年10月",
    ]


def test_the_unzipped_limit():
    with pytest.raises(InputError, match="unzips to more"):
        parse_questions(saved(workbook(历史=[HEADER, ROW])), unzipped_limit=1000)


def add_table(document, rows):
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text


def add_picture(paragraph, height):
    drawing = f'<w:drawing><wp:inline><wp:extent cx="{height}" cy="{height}"/></wp:inline></w:drawing>'
    paragraph._p.append(parse_xml(f"<w:r {nsdecls('w', 'wp')}>{drawing}</w:r>"))


def test_a_word_paper_with_automatic_numbers_and_tables():
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="%{depth + 1}."/></w:lvl>'
        for depth, kind in enumerate(["decimal", "upperLetter"])
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>'))
    list_id = numbering.add_num(90).numId

    def item(text, depth):
        paragraph = document.add_paragraph(text)
        number = paragraph._p.get_or_add_pPr().get_or_add_numPr()
        number.get_or_add_ilvl().val, number.get_or_add_numId().val = depth, list_id
        return paragraph

    document.add_heading("高一地理测试卷")
    add_picture(item("面积最大的是", 0), height=12_700)
    item("5 km", 1).add_run("2").font.superscript = True
    item("3亩", 1).add_run("隐藏").font.hidden = True
    item("该地位于", 0)
    add_picture(document.add_paragraph(), height=900_000)
    add_table(document, [["A．甲", "B．乙"], ["C．丙", "D．丁"]])
    item("下表说明", 0)
    add_table(document, [["年份", "产量"], ["1950", "12"]])
    document.add_paragraph("A．增产\tB．减产")
    document.add_paragraph("参考答案")
    add_table(document, [["题号", "1", "2", "3"], ["答案", "A", "D", "A"]])
    reading = parse_questions(saved(document))
    assert [(q.id, q.text, q.answer, q.needs_figure, q.subject) for q in reading.questions] == [
        (1, "面积最大的是\n5 km²\n3亩", "A", False, "geography"),
        (2, "该地位于\n[图]\n甲\n乙\n丙\n丁", "D", True, "geography"),
        (3, "下表说明\n年份\t产量\n1950\t12\n增产\n减产", "A", False, "geography"),
    ]


def test_a_bank_in_a_word_table():
    document = docx.Document()
    add_table(document, [HEADER, ROW])
    assert parse_questions(saved(document), "历史.docx").questions == [READ]
