import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaokao_qa import Question
from gaokao_qa.questions.logic import analyse, asks_for_false


def question(stem, *options):
    return Question(stem, dict(zip("ABCDEFG", options, strict=False)))


@pytest.mark.parametrize(
    "stem",
    [
        "下列说法不正确的是（  ）",
        "其影响不包括",
        "秦朝没有推行",
        "下列人物中，未参加洋务运动的是",
        "《南京条约》没有开放的口岸是",
        "下列不在长江沿岸的城市是",
        "不属于洋务派的是下列哪一位？",
        "下列不属于四大发明",
        "与明朝灭亡无关的因素是",
        "下列何者為非？",
        "由材料不能得出",
        "與此無關的制度是：",
        "下列不属于“四书”的是",
        "哪一项是错误的？",
    ],
)
def test_negative_stems(stem):
    assert asks_for_false(stem)


@pytest.mark.parametrize(
    "stem",
    [
        "两者不同的是",
        "他认为唐代不能长治久安的主要因素是",
        "我国未来面临的问题是",
        "孔子说“不能正其身，如正人何”，这体现了",
        "太平天国不能取胜的根本原因是",
        "这一做法不符合周礼。它反映了",
        "他所犯的错误是",
        "这说明不结盟运动",
        "下列说法准确无误的是",
    ],
)
def test_stems_that_only_hold_a_negation(stem):
    assert not asks_for_false(stem)


def test_statements_are_taken_apart():
    logic = analyse(question("宋代有①交子②瓦舍③商帮。其中错误的是", "①②", "②、③", "只有③"))
    assert (logic.kind, logic.claims, logic.sign) == ("combination", ["交子", "瓦舍", "商帮。"], -1)
    assert logic.options == [[0, 1], [1, 2], [2]]


def test_all_and_none_of_the_above():
    assert analyse(question("有①甲②乙③丙", "①②", "以上都是", "以上都不是")).options == [[0, 1], [0, 1, 2], []]


def test_orders():
    logic = analyse(question("由近及远排列：(1)甲 (2)乙 (3)丙", "(1)(2)(3)", "(3)(1)(2)"))
    assert (logic.kind, logic.options, logic.sign) == ("ordering", [[0, 1, 2], [2, 0, 1]], -1)
    assert analyse(question("演变顺序是", "甲→乙→丙", "丙→甲→乙")).options == [[0, 1, 2], [2, 0, 1]]


def test_numbers_on_a_missing_map_are_plain_options():
    assert analyse(question("图中长安位于", "①", "②")).kind == "plain"


@given(st.lists(st.text("①②③(1)甲→、不是的 \n", max_size=12), min_size=3, max_size=6))
def test_every_option_makes_claims_that_exist(texts):
    logic = analyse(question(*texts))
    assert len(logic.options) == len(texts) - 1
    assert all(some and max(some) < len(logic.claims) for some in logic.options)
