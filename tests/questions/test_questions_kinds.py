"""Each kind of fault that a reader has made, on the files in cases/ and on others of the same kind."""

import base64
import io
import json
import tracemalloc
from pathlib import Path

import openpyxl
import pytest
import xlwt
from openpyxl.styles import PatternFill

from gaokao_qa.bank.fill import write_filled
from gaokao_qa.errors import InputError
from gaokao_qa.export.advice import advice
from gaokao_qa.questions import parse_questions, read_file
from gaokao_qa.questions.formats.workbook import tables_in

FOLDER = Path(__file__).with_name("cases")
CASES = [json.loads(line) for line in (FOLDER / "expected.jsonl").read_text("utf-8").splitlines()]
STEMS = ["青河县最早的书院建于", "白石镇的商人主要贩运"]
OPTIONS = [["唐朝", "宋朝", "元朝", "明朝"], ["茶叶", "瓷器", "食盐", "棉布"]]
PARTS = {
    "s1": STEMS[0],
    "s2": STEMS[1],
    "o1": "A．唐朝 B．宋朝 C．元朝 D．明朝",
    "o2": "A．茶叶 B．瓷器 C．食盐 D．棉布",
    "c1": ",".join(OPTIONS[0]),
    "c2": ",".join(OPTIONS[1]),
}
PARTS |= {"q1": "1．{s1}\n{o1}".format(**PARTS), "q2": "2．{s2}\n{o2}".format(**PARTS)}


def read(text, name="f.txt", **settings):
    return parse_questions(text.format(**PARTS).encode(), name, **settings)


def assert_both_read(reading, keys="BC"):
    assert [str(error) for error in reading.errors] == []
    assert [question.stem.removesuffix("（ ）") for question in reading.questions] == STEMS
    assert [list(question.options.values()) for question in reading.questions] == OPTIONS
    assert "".join(question.answer or "" for question in reading.questions) == keys


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case(case):
    reading = read_file(FOLDER / case["file"])
    questions = reading.questions
    got = {
        "count": len(questions),
        "errors": len(reading.errors),
        "ids": [str(it.id) for it in questions],
        "stems": [it.stem for it in questions],
        "options": [list(it.options.values()) for it in questions],
        "keys": [it.answer for it in questions],
        "multi_select": [it.multi_select for it in questions],
        "needs_figure": [it.needs_figure for it in questions],
    }
    assert {name: got[name] for name in got if name in case} == {name: case[name] for name in got if name in case}
    for part, stem in zip(case.get("stem_holds", []), got["stems"], strict=False):
        assert part in "".join(stem.split())


@pytest.mark.parametrize(
    "line",
    [
        "第3课 秦统一多民族封建国家的建立",
        "专题二 近代中国",
        "题组二　高考真题",
        "B级 素养提升",
        "[能力提升]",
        "能力提升",
        "◆ 拓展延伸",
        "=== 商路 ===",
        "(二)中国近代史",
        "Ⅱ. 世界史",
        "中国近现代史",
        "学科网（北京）股份有限公司",
        "高一历史试题 第1页（共8页）",
        "Page 2 of 4",
        "2",
        "命题人：历史组 审题人：教务处",
        "扫描全能王 创建",
        "（请翻到背面继续作答）",
    ],
)
@pytest.mark.parametrize("key", ["", "\n答案：B"])
def test_a_heading_or_footer_joins_no_question(line, key):
    reading = read(f"{{q1}}{key}\n{line}\n{{q2}}\n{line}")
    assert_both_read(reading, key[-1:])
    assert [question.explanation for question in reading.questions] == [None, None]


@pytest.mark.parametrize(
    "text",
    [
        "{q1}\n{q2}\n参考答案\nB C",
        "{q1}\n{q2}\n答案：BC",
        "{q1}\n{q2}\n参考答案：B、C",
        "{q1}\n{q2}\n参考答案\nB\nC",
        "{q1}\n{q2}\n【参考答案】\n1.B\n2.C",
        "{q1}\n{q2}\n答案\n(1)B (2)C",
        "{q1}\n{q2}\n答案\n1-B 2-C",
        "{q1}\n{q2}\n答案\n1.b 2.c",
        "{q1}\n{q2}\n答案\n第1题：B 第2题：C",
        "{q1}\n{q2}\n答案\n1～2题：B，C",
        "{q1}\n{q2}\n参考答案 1B 2C",
        "{q1}\n{q2}\n参考答案\n题号\t答案\n1\tB\n2\tC",
        "{q1}\n{q2}\n参考答案\n| 题号 | 答案 |\n|---|---|\n| 1 | B |\n| 2 | C |",
        "{q1}\n{q2}\n参考答案\n1\t2\nB\tC",
        "{q1}\n{q2}\n答案以及解析\n1.答案：B\n解析：1、看年号。\n2、看地名。\n2.答案：C",
        "{q1}\n{q2}\n参考答案\n1．B　[县志载书院始于北宋。]\n2．选C　镇上盐商最多。",
        "{q1}\n{q2}\n参考答案\n1.解析：始于北宋，故选B项。\n2.解析：盐商最多。\n答案：C",
        "题号\t1\t2\n答案\tB\tC\n{q1}\n{q2}",
        "题号\t1\t2\n答案\t\t\n{q1}\n答案：B\n{q2}\n答案：C",
        "历史试题及参考答案\n{q1}\n答案：B\n{q2}\n答案：C",
        "{q1}\n解析：选B　县志有载。\n{q2}\n解析 选C。盐商最多。",
        "{q1}\n【解析】县志有载，所以答案是B。\n{q2}\n【解析】盐商最多，因此选C项。",
        "{q1}\n【解析】县志有载，B符合题意；A、C、D错误。\n{q2}\n【解析】C项符合题意，A项不符合题意。",
        "{q1}\nB【解析】县志有载。\n{q2}\nC 解析：盐商最多。",
        "{q1}\n县志载书院始于北宋，故选B。\n{q2}\n本题考查商业。\n盐商最多，故选C。",
        "{q1}\n分析：县志有载。\n答案：B\n{q2}\n点拨：盐商最多。\n答案：C",
        "{q1}\nB\n{q2}\nC",
        "{q1}\n正确答案是：B\n{q2}\n该题正确答案为C。",
        "{q1}\n【答案】B 2．{s2}\n{o2}\n【答案】C",
        "{q1}\n【答案】B\n【解析】1．看年号。\n2．看地名。\n3．看人名。\n{q2}\n【答案】C",
        "1．{s1}[B]\n{o1}\n2．{s2}（ ）【C】\n{o2}",
        "1．{s1}\nA．唐朝\n*B．宋朝\nC．元朝\nD．明朝\n2．{s2}\nA．茶叶\nB．瓷器\nC．食盐*\nD．棉布",
        "1．{s1}\nA．唐朝\nB．宋朝 ✅\nC．元朝\nD．明朝\n"
        "2．{s2}\nA．茶叶（错误）\nB．瓷器（错误）\nC．食盐（正确）\nD．棉布（错误）",
        "1. {s1}\n- [ ] A. 唐朝\n- [x] B. 宋朝\n- [ ] C. 元朝\n- [ ] D. 明朝\n{q2}\n_答案：C_",
        "# 练习\n{q1}\n*答案：B*\n{q2}\n<details><summary>答案</summary>C</details>",
        "{q1}\n***答案：B***\n{q2}\n答案：*C*",
        "【题干】{s1}\n【选项】{o1}\n【答案】B\n【题干】{s2}\n【选项】{o2}\n【答案】C",
    ],
)
def test_keys(text):
    assert_both_read(read(text))


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{form.format(1)}{{s1}}\n{{o1}}\n{form.format(2)}{{s2}}\n{{o2}}"
            for form in ["[{}] ", "({})", "{} ", "Q{}. "]
        ),
        "【例1】{s1}\n{o1}\n变式2：{s2}\n{o2}",
        "第一题 {s1}\n{o1}\n第二题：{s2}\n{o2}",
        "{q1}\n2{s2}\n{o2}",
        "1 ．{s1}\n{o1}\n2   .   {s2}\n{o2}",
        "1．{s1}\nA．唐朝\nB．宋朝\nC．元朝\nD．明朝2．{s2}\n{o2}",
        "1．{s1}\nA．唐朝\nB．宋朝\nC．元朝\nD．明\n朝2．{s2}\n{o2}",
        "一、选择题（每题2分）{q1}\n{q2}",
        "一、选择题{q1}二、单选题 {q2}",
        "第Ⅰ卷（选择题）\n本卷共2小题，每小题2分。{q1}\n{q2}",
        "1．{s1}\n$A$. 唐朝\n$\\text{{B}}$. 宋朝\n$\\mathrm{{C.}}$ 元朝\n\\textbf{{D.}} 明朝\n{q2}",
        "1．{s1}\nA． B． C． D．\n{o1}\n{q2}\nA. B. C. D.",
        "1．{s1}\nA.\nB.\nC.\nD.\n{o1}\n{q2}",
        "1．{s1}\nA．唐朝，B．宋朝，C．元朝，D．明朝\n2．{s2}\nA．茶叶 N．瓷器 C．食盐 D．棉布",
        "{q1}\n{q2}\n3．阅读材料。\n（1）方法是\nA.访谈 B.航拍 C.钻探\n（2）写出建议。\n（3）工具是\nA.尺 B.秤 C.表",
        "{q1}\n{q2}\n二、实验题\n3．某小组做了实验。\n①应选用____。\nA.甲 B.乙 C.丙 D.丁\n②结论是____。",
    ],
)
def test_numbers_and_labels(text):
    assert_both_read(read(text), "")


@pytest.mark.parametrize(
    ("heading", "several"),
    [
        ("一、选择题（第1题为单选题，第2题为多选题）", [False, True]),
        ("一、选择题：第1～1题，每题只有一个选项正确；\n第2～5题，每题有多个选项正确。", [False, True]),
        ("一、选择题（1-1题单选，2-3题多选）", [False, True]),
        ("一、选择题（其中第2、3题为多选题，其余为单选）", [False, True]),
        ("二、选择题：每小题有一个或多个选项符合题意。", [True, True]),
        ("一、选择题：每题只有一项正确，多选、错选不得分。", [False, False]),
    ],
)
def test_a_heading_says_which_questions_have_several_keys(heading, several):
    assert [question.multi_select for question in read(heading + "\n{q1}\n{q2}").questions] == several


@pytest.mark.parametrize(
    "table",
    [
        "1\t修建码头\n2\t设立税关",
        "问题\t答案\n何时\t宋代",
        "时间\t内容\n1. 宋\t建港\n2. 元\t设关\n3. 明\t通航",
        "\t甲\t乙\n宋\t1\t2",
    ],
)
def test_a_table_stays_in_its_stem(table):
    reading = read(f"1．据下表\n{table}\n{{o1}}\n{{q2}}")
    assert [(question.id, question.stem) for question in reading.questions] == [(1, f"据下表\n{table}"), (2, STEMS[1])]


@pytest.mark.parametrize("below", ["①茶叶\n②瓷器", "[图]", "年份\t产量\n宋\t3"])
@pytest.mark.parametrize("key", ["", "\n答案：A"])
def test_what_is_typed_below_the_options_goes_to_the_stem(below, key):
    first, second = read(f"1．据下表，出产的有\nA．① B．② C．①②\n{below}{key}\n{{q2}}").questions
    assert (first.stem, first.options["C"], second.stem) == (f"据下表，出产的有\n{below}", "①②", STEMS[1])


def test_choice_parts_under_one_number_share_its_passage():
    reading = read("7．某镇产盐。\n（1）{s1}\n{o1}\n（2）{s2}\n{o2}\n【答案】（1）B （2）C")
    assert [(it.id, it.passage, it.own_stem, it.answer) for it in reading.questions] == [
        ("7-1", "某镇产盐。", STEMS[0], "B"),
        ("7-2", "某镇产盐。", STEMS[1], "C"),
    ]


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("{q1}\n答案：E\n{q2}", "bad_key", "第 1 题（青河县最早的书院建于）：答案“E”不在选项之中"),
        ("{q1}\n答案：A或B\n{q2}", "bad_key", "第 1 题"),
        ("{q1}\n{q2}\n参考答案\nBCA", "key_count", "有 2 道题，却列了 3 个答案"),
        ("{q1}\n{q2}\n参考答案\n1.B 2.C 3.A", "unused_key", "第 3 题的答案 A"),
        ("{q1}\n答案：A\n{q2}\n参考答案\n1.B 2.C", "keys_differ", "第 1 题（青河县最早的书院建于）：有两个不同的答案"),
        ("题干,A,B,C,D,对\n{s1},{c1},B\n{s2},{c2},C", "unknown_key_field", "“对”看起来是答案"),
    ],
)
def test_a_fault_in_the_keys_is_reported_and_the_questions_kept(text, code, said):
    reading = read(text)
    [error] = reading.errors
    assert (len(reading.questions), error.code, error.is_kept) == (2, code, True)
    assert said in advice(error)


def test_text_of_no_known_kind_is_named():
    reading = read("青河中学周末自测\n{q1}\n这一行不知道是什么\n{q2}")
    assert reading.title == "青河中学周末自测"
    assert list(map(advice, reading.notices)) == ["第 4 行：这段文字不属于任何一道题，没有收入：“这一行不知道是什么”"]


@pytest.mark.parametrize(
    "text",
    [
        "题目描述,选项一,选项二,选项三,选项四,正确项\n{s1},{c1},B\n{s2},{c2},C",
        '【必填】题干,选项(A),选项(B),选项(C),选项(D),"答案\n多选用逗号"\n{s1},{c1},B\n{s2},{c2},C',
        "题干/Question,A,B,C,D,答案/Answer\n{s1},{c1},B\n{s2},{c2},C",
        "title,answerA,answerB,answerC,answerD,rightAnswer\n{s1},{c1},B\n{s2},{c2},C",
        "题干,A,是否正确,B,是否正确,C,是否正确,D,是否正确\n{s1},唐朝,否,宋朝,是,元朝,否,明朝,否\n{s2},茶叶,,瓷器,,食盐,√,棉布,",
        "1,{s1},{c1},B\n2,{s2},{c2},C",
        "考什么,甲,乙,丙,丁,答案\n{s1},{c1},B\n{s2},{c2},C",
        "编号,原文,答案\n1,{s1} {o1},B\n2,{s2} {o2},C",
        "题干,选项,答案\n{s1},唐朝##宋朝##元朝##明朝,B\n{s2},A.茶叶$;$B.瓷器$;$C.食盐$;$D.棉布,C",
        "题干,选项,答案\n{s1},A.唐朝|B.宋朝|C.元朝|D.明朝,B\n{s2},\"['茶叶', '瓷器', '食盐', '棉布']\",C",
        "题干,选项,答案\n{s1},A:唐朝;B:宋朝;C:元朝;D:明朝,B\n{s2},茶叶、瓷器、食盐、棉布,C",
        "题干,A,B,C,D,答案\n{s1},A.唐朝,宋朝,元朝,明朝,B\n{s2},茶叶,瓷器,(C)食盐,D、棉布,C",
        '"{q1}\n答案：B"\n"{q2}\n答案：C"',
    ],
)
def test_tables(text):
    assert_both_read(read(text, "f.csv"))


def test_a_table_that_cannot_be_made_out_is_not_read_as_running_text():
    with pytest.raises(InputError, match="none of the headings 甲, 乙") as caught:
        read("甲,乙\n{s1},宋朝\n{s2},食盐", "f.csv")
    assert "认不出哪一列是题干" in advice(caught.value)


@pytest.mark.parametrize(
    "shape",
    [
        lambda s, o, k: {"title": s, "optionList": o, "right_answer": "ABCD"[k]},
        lambda s, o, k: {"questionContent": f"<p>{s}</p>", "opts": [f"<p>{it}</p>" for it in o], "correctIndex": k},
        lambda s, o, k: {"body": s, "answers": [{"text": it, "isCorrect": it == o[k]} for it in o]},
        lambda s, o, k: {"q": s, "choices": [{"id": 7, "optionText": it, "is_right": int(it == o[k])} for it in o]},
        lambda s, o, k: {"stem": s, "options": {it: it == o[k] for it in o}},
        lambda s, o, k: {"stem": s, "options": list(zip("ABCD", o, strict=True)), "correct_option": "ABCD"[k]},
        lambda s, o, k: {"stem": s, "options": [{a: it} for a, it in zip("ABCD", o, strict=True)], "answers": [o[k]]},
        lambda s, o, k: {
            "stem": s,
            "options": [{"value": a, "label": it} for a, it in zip("ABCD", o, strict=True)],
            "key": k,
        },
    ],
)
def test_records_of_question_sites(shape):
    records = [shape(*parts) for parts in zip(STEMS, OPTIONS, (1, 2), strict=True)]
    assert_both_read(parse_questions(json.dumps(records)))
    assert_both_read(parse_questions(json.dumps({"code": 0, "data": {"total": 2, "list": records}})))


@pytest.mark.parametrize(
    ("field", "value", "needs"), [("image_url", "a.png", True), ("图片", "无", False), ("img", [], False)]
)
def test_a_field_that_names_a_picture(field, value, needs):
    [question] = parse_questions(json.dumps({"stem": STEMS[0], "options": OPTIONS[0], field: value})).questions
    assert question.needs_figure == needs


@pytest.mark.parametrize(
    "text",
    [
        "// 注\n$CATEGORY: 历史/宋\n\n::一::[html]<p>{s1}</p>{{\n~唐朝#早\n=宋朝\n~元朝\n~明朝\n####见县志\n}}\n\n"
        "{s2}{{~%0%茶叶~瓷器~%100%食盐~棉布}}\n\n县志有十卷。{{T}}",
        "{s1}{{~唐朝 =宋朝 ~元朝 ~明朝}}\n{s2}{{~茶叶 ~瓷器 =食盐 ~棉布}}",
        "<!DOCTYPE html><title>甲</title><ol><li>{s1}<ol type=A><li>唐朝<li>宋朝<li>元朝<li>明朝</ol>答案：B"
        "<li>{s2}<table><tr><td>A．茶叶<td>B．瓷器<tr><td>C．食盐<td>D．棉布</table><b>答案</b>：C</ol><script>1</script>",
        "<table><tr><th>题干<th>选项<th>答案<tr><td>{s1}<td>{o1}<td>B<tr><td>{s2}<td>茶叶<br>瓷器<br>食盐<br>棉布<td>C",
        'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="x"\n\n--x\nContent-Type: text/html\n'
        "Content-Transfer-Encoding: 8bit\n\n<p>1.{s1}<p>{o1}<p>2.{s2}<p>{o2}<p>1.B 2.C\n--x--",
        "<quiz>"
        + "".join(
            f"<question type='multichoice'><questiontext><text>{stem}</text></questiontext>"
            + "".join(f"<answer fraction='{100 * (it in '宋朝食盐')}'><text>{it}</text></answer>" for it in options)
            + "</question>"
            for stem, options in zip(STEMS, OPTIONS, strict=True)
        )
        + "</quiz>",
        '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet><Table>'
        + "".join(
            "<Row>" + "".join(f"<Cell><Data>{cell}</Data></Cell>" for cell in row) + "</Row>"
            for row in (["题干", "选项", "答案"], ["{s1}", "{o1}", "B"], ["{s2}", "{o2}", "C"])
        )
        + "</Table></Worksheet></Workbook>",
    ],
)
def test_moodle_and_web_pages(text):
    assert_both_read(read(text, "f.doc"))


def test_gift_escapes_blanks_and_several_keys():
    [question] = parse_questions(r"::a::1\=1 {~%50%甲\~乙 ~%50%丙 ~%-100%丁} 吗").questions
    assert (question.stem, question.options["A"], question.answer) == ("1=1 （ ） 吗", "甲~乙", "AB")
    assert question.multi_select


def test_pictures_find_their_questions():
    one, two = (f'<img src="data:image/png;base64,{base64.b64encode(it).decode()}">' for it in (b"one", b"two"))
    page = f"<p>某镇产盐。{one}据此完成1～2题。<p>1.{{s1}}<p>{{o1}}<p>2.{{s2}}<img src=x.png><p>A.{two} B.乙"
    first, second = read(page).questions
    assert [picture.data for picture in first.pictures] == [b"one"]
    assert [picture.data for picture in second.pictures] == [b"one", b"", b"two"]
    assert (second.passage, second.options["A"]) == ("某镇产盐。[图]据此完成1～2题。", "[图]")


ROWS = [["题干", *"ABCD", "答案", "正确率"], [STEMS[0], *OPTIONS[0], "B", 0.5], [STEMS[1], *OPTIONS[1], "C", 0.25]]


def test_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("历史")
    for line, row in enumerate(ROWS):
        for column, value in enumerate(row):
            sheet.write(line, column, value, xlwt.easyxf(num_format_str="0%"))
    book.save(file := io.BytesIO())
    assert_both_read(parse_questions(file.getvalue()))
    assert tables_in(file.getvalue(), "f")[0][1] == (2, [*ROWS[1][:-1], "50%"])


def test_a_workbook_costs_what_it_holds(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["XFD1048576"].fill = PatternFill("solid", fgColor="FF0000")
    book.save(source := tmp_path / "bank.xlsx")
    tracemalloc.start()
    try:
        assert_both_read(read_file(source))
        write_filled(source, [{"专题": "甲"}, {"专题": "乙"}], tmp_path / "out.xlsx")
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()
    assert [question.topic for question in read_file(tmp_path / "out.xlsx").questions] == ["甲", "乙"]

    book.active.merged_cells.add("J1:Z1048576")
    book.save(source)
    assert_both_read(read_file(source))
    with pytest.raises(InputError, match="limit of 100,000 merged"):
        write_filled(source, [{}, {}], tmp_path / "other.xlsx")


def test_a_passage_s_wrapped_first_line_is_no_title():
    first = "青河两岸世代相传的桑基鱼塘是当地最常见的农业景观和生态循环农"
    [question] = read(first + "\n业模式。据此完成第1题。\n{q1}").questions
    assert question.passage == f"{first}业模式。据此完成第1题。"
