"""Figures, multi-select wording, and prompts written for language models."""

import pytest

from gaokao_qa.errors import InputError
from gaokao_qa.questions import last_question, question_from


def asked(stem, **fields):
    return question_from({"stem": stem, "options": ["甲", "乙"], **fields})


@pytest.mark.parametrize(
    "stem",
    [
        "下图反映了",
        "读图，判断",
        "如图所示",
        "图2中的甲地",
        "读某地等高线地形图，回答",
        "下表说明",
        "下面的漫画讽刺了",
        "该地[图]位于",
    ],
)
def test_a_missing_figure(stem):
    assert asked(stem).needs_figure


@pytest.mark.parametrize(
    "stem",
    [
        "以下图书中最早的是",
        "其意图中包含",
        "纳入中国版图中的是",
        "他绘制的地图表明",
        "下列关于地图的说法",
        "柏拉图中年时",
        "以下表述正确的是",
        "代表中有工人",
        "下表说明\n年份 产量\n1950 12\n1960 30",
    ],
)
def test_no_missing_figure(stem):
    assert not asked(stem).needs_figure


def test_multi_select():
    assert asked("（双选）属于四大发明的有").multi_select
    assert asked("属于四大发明的有（多选）").multi_select
    assert asked("属于四大发明的有", type="不定项选择").multi_select
    assert not asked("多选举产生的议员", type="multiple_choice", answer="AB").multi_select


BRIEF = "以下是中国关于历史的单项选择题，请选出其中的正确答案。"
OPTIONS = "A. 分封制\nB. 郡县制\nC. 行省制\nD. 郡国制"
SOLVED = "元朝实行\nA. 甲\nB. 乙\nC. 丙\nD. 丁"


@pytest.mark.parametrize(
    "prompt",
    [
        f"秦朝实行\n{OPTIONS}",
        f"以下是中国关于高中历史考试的单项选择题，请选出其中的正确答案。\n秦朝实行\n{OPTIONS}\n答案: ",
        f"{BRIEF}\n\n{SOLVED}\n答案：C\n\n{SOLVED}\n答案：A\n\n秦朝实行\n{OPTIONS}\n答案：",
        f"{SOLVED}\n答案：C\n秦朝实行\n{OPTIONS}\n答案：",
        f"以下是关于历史的单项选择题，请直接给出正确答案的选项。\n\n"
        f"题目：{SOLVED}\n答案是：C\n\n题目：秦朝实行\n{OPTIONS}\n答案是：",
        f"{SOLVED}\n答案：让我们一步一步思考，\n1. 元朝疆域大。\n所以答案是C。\n\n"
        f"秦朝实行\n{OPTIONS}\n答案：让我们一步一步思考，\n1.",
        "请你做一道历史选择题\n请你一步一步思考并将思考过程写在【解析】和<eoe>之间。你将从A，B，C，D中选出正确的答案，"
        "并写在【答案】和<eoa>之间。\n例如：【答案】: A <eoa>\n完整的题目回答的格式如下：\n【解析】 ... <eoe>\n"
        f"【答案】 ... <eoa>\n请你严格按照上述格式作答。\n题目如下：1．（4分）秦朝实行\n{OPTIONS}\n",
        "请你做一道历史选择题。你将从A，B，C，D中选出正确的答案。\n例如：【答案】: A <eoa>\n"
        f"请你严格按照上述格式作答。\n1．秦朝实行\n{OPTIONS}",
        "问题：秦朝实行 选项：(A)分封制 (B)郡县制 (C)行省制 (D)郡国制\n答案：从A到D, 我们应选择",
        f"秦朝实行\n{OPTIONS}\n请从A，B，C，D中选择正确的答案。只需输出字母。",
        "Answer the following multiple choice question. The last line of your response should be of the following "
        f"format: 'ANSWER: $LETTER' where LETTER is one of ABCD.\n\n秦朝实行\n\n{OPTIONS.replace('.', ')')}",
        f"Question: {SOLVED}\nAnswer: C\n\nQuestion: 秦朝实行\n{OPTIONS}\nAnswer:",
    ],
)
def test_the_last_question_of_a_prompt(prompt):
    question = last_question(prompt)
    assert (question.stem, question.answer) == ("秦朝实行", None)
    assert list(question.options.values()) == ["分封制", "郡县制", "行省制", "郡国制"]


def test_a_prompt_keeps_a_long_stem_and_names_its_subject():
    stem = "某镇产茶。\n①多雨\n②多山\n原因是"
    question = last_question(f"以下是中国关于地理考试的单项选择题，请选出其中的正确答案。\n\n{stem}\n{OPTIONS}\n答案：")
    assert (question.stem, question.subject) == (stem, "geography")


@pytest.mark.parametrize("prompt", ["你好", "", f"{SOLVED}\n答案：C\n\n秦朝实行什么制度？\n答案："])
def test_a_prompt_that_asks_no_choice_question(prompt):
    with pytest.raises(InputError):
        last_question(prompt)
