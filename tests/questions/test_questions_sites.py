"""What question sites, online tests and teachers' templates say beside a question; and input that once crashed."""

import json

import pytest

from gaokao_qa.bank.exporting import bank_bytes
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question, parse_questions

CHOICE = "秦朝实行（ ）\nA.分封制 B.郡县制 C.行省制 D.郡国制\n"
SCRAPED = "题型: {}|难度: 一般|使用次数: 0|查看答案解析答案：{}解析：略"


def read(text, name="paper.txt"):
    reading = parse_questions(text, name, need_options=False)
    assert reading.errors + reading.notices == []
    return reading.questions


@pytest.mark.parametrize(
    ("text", "points"),
    [
        (f"一、选择题（每小题2分，共4分）\n1.{CHOICE}2.（3分）{CHOICE}", [2, 3]),
        (f"一、选择题：第1～1题每题2分，第2～5题每题4分\n1.{CHOICE}2.{CHOICE}", [2, 4]),
        (f"一、选择题（每题2分或每题3分）\n1.{CHOICE}2. (单选题, 1.5分) {CHOICE}", [None, 1.5]),
        ("1.小明的成绩（95分）比小红高多少？\n2.求和。（5分）", [None, 5]),
        ("1.简述秦亡的原因。（10分）\n2.读材料。\n（1）说明原因。（4分）\n（2）说明影响。（8分）", [10, 12]),
        ("1.读材料。（9分）\n（1）说明。（4分）\n（2）评价。\n2.读材料。\n（1）说明。（4分）\n（2）评价。", [9, None]),
    ],
)
def test_points_that_the_paper_states(text, points):
    assert [it.extra.get("points") for it in read(text)] == points


@pytest.mark.parametrize(
    "text",
    [
        "1.秦朝设郡县。（√）\n2.科举始于汉。（ × ）",
        "一、判断题\n（ √ ）1.秦朝设郡县。\n（ × ）2.科举始于汉。",
        "一、判断题\n1.秦朝设郡县。（ ）\n2.科举始于汉。（ ）\n参考答案\n一、1.√ 2.×",
        "一、判断题\n1.秦朝设郡县。（ ）\n2.科举始于汉。（ ）\n参考答案\n1-2 √×",
    ],
)
def test_the_keys_of_true_or_false(text):
    shown = [(it.stem.replace("（ ）", ""), it.answer) for it in read(text)]
    assert shown == [("秦朝设郡县。", "√"), ("科举始于汉。", "×")]


def test_zujuan_gives_difficulty_as_a_share_of_right_answers():
    assert read(f"1.{CHOICE}【答案】B\n【难度】0.85\n【详解】略")[0].difficulty == 0.3
    assert read(f"1.{CHOICE}【答案】B\n【难度】0.85\n【解析】略")[0].difficulty == 0.85


def test_a_type_before_the_number_and_a_reason_beside_the_key():
    first, second = read(f"1.{CHOICE}答案：B 秦废除了分封。\n章节：第一单元\n（多选）2.{CHOICE}")
    assert (first.answer, first.explanation, first.topic) == ("B", "秦废除了分封。", "第一单元")
    assert (first.multi_select, second.multi_select) == (False, True)


def test_the_keys_of_templates():
    table = (
        "题干,题型,选项1,选项2,选项3,正确答案\n甲,单选题,汉,隋,宋,2\n乙,多选题,汉,隋,宋,1、3\n丙,多选题,汉,隋,宋,隋┋宋\n"
        "丁,单选题,3,1,2,1\n戊,判断题,正确,错误,,错\n唐都（）宋都（）,填空题,长安,开封,,"
    )
    questions = read(table, "bank.csv")
    assert [it.answer for it in questions] == ["B", "AC", "BC", "B", "B", "长安；开封"]
    assert questions[-1].options == {}


def test_a_scraped_page_in_one_field():
    items = [
        "逆城市化出现在A泰国B英国C印度D巴西" + SCRAPED.format("", "B"),
        "正确的图示是（ ）ABCD" + SCRAPED.format("单选题", "C"),
        "读图，完成下面小题。1. 甲地位于( )A. 山地B. 平原C. 高原D. 盆地2. 乙地多( )A. 风灾B. 水灾C. 旱灾D. 地震"
        + SCRAPED.format("综合题", "1. C2. D"),
        "比较两地：A. 甲地的气候；B. 乙地的地形。" + SCRAPED.format("综合题", "甲地更暖"),
    ]
    reading = parse_questions(json.dumps([{"stem": item} for item in items]))
    shown = [(it.id, it.options["D"], it.answer) for it in reading.questions]
    assert shown == [(1, "巴西", "B"), (2, "[图]", "C"), ("3-1", "盆地", "C"), ("3-2", "地震", "D")]
    assert (reading.errors, reading.skipped) == ([], 1)


@pytest.mark.parametrize(
    "explanation",
    ["秦废分封。故答案为：B。", "秦废分封。\n正确答案为 B", "先回忆概念。\n再据此回答下列问题。\n可知选郡县制。"],
)
def test_an_explanation_comes_back_whole_from_word(explanation):
    options = {"A": "分封制", "B": "郡县制"}
    bank = [Question(f"{it}朝实行", options, at, "B", explanation=explanation) for at, it in enumerate("秦汉", 1)]
    assert read(bank_bytes(bank, ".docx")) == bank


@pytest.mark.parametrize(
    "text",
    [
        "【解析】" + "一、选择题" * 2000,
        "题号\t" + "9" * 5000,
        "答案：1—2：BC；3—A.4：DA",
        "答案" + " " * 100_000 + "：B",
        "<table><tr><th>题干<th>A" + '<td colspan="999">' * 5000 + "<th>B<tr><td>甲</table>",
        json.dumps({"stem": "甲", "options": ["乙", "丙"], "explanation": "\ud800"}),
    ],
    ids=["headings", "digits", "keys", "spaces", "spans", "half a character"],
)
def test_odd_input_is_refused_with_a_message(text):
    with pytest.raises(InputError):
        parse_questions(text)


def test_a_space_from_a_web_page_is_a_space():
    assert read("题干,A,B\n秦朝实行（\xa0）,分封制,郡县制", "bank.csv")[0].stem == "秦朝实行（ ）"


@pytest.mark.parametrize(
    "text",
    [
        f"1.{CHOICE}2.{CHOICE}参考答案：\n1．B    2．A\n\n【解析】1．废分封。故选B。\n2．封诸侯。故选A。",
        f"1.读材料。\n（1）{CHOICE}（2）{CHOICE}【解答】解：（1）废分封。故选B。\n（2）封诸侯。故选A。",
    ],
)
def test_each_question_of_a_group_gets_its_share_of_the_explanation(text):
    shown = [(it.answer, it.explanation.replace("\n", "")) for it in read(text)]
    assert shown == [("B", "废分封。故选B。"), ("A", "封诸侯。故选A。")]


@pytest.mark.parametrize("row", [",B.郡县制,", "秦朝实行,B.郡县制,B"], ids=["empty cells", "merged cells"])
def test_a_row_for_each_option(row):
    (question,) = read(f"题目,选项,答案\n秦朝实行,A.分封制,B\n{row}", "bank.csv")
    assert (question.options, question.answer) == ({"A": "分封制", "B": "郡县制"}, "B")


def test_a_passage_may_end_the_paragraph_of_an_explanation():
    first, second = read(f"1.{CHOICE}【答案】B\n【解析】废分封。\v某地多雨。据此完成第2题。\n2.题干\t{CHOICE}")
    assert (first.explanation, second.stem) == ("废分封。", "某地多雨。据此完成第2题。\n秦朝实行（ ）")
