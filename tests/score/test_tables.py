"""Trends in a table typed in the stem."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaokao_qa import Question
from gaokao_qa.score.tables import series_in, verdict

ROWS = [["年份", "棉纱产量（万包）", "茶叶出口", "生丝出口"]]
ROWS += [["1913年", "1,200", "90", "5"], ["1916年", "1,500", "70", "9"], ["1919年", "2,100.5", "40", "7"]]
LAYOUTS = {
    "tabs": "\n".join("\t".join(row) for row in ROWS),
    "turned": "\n".join("　".join(row) for row in zip(*ROWS, strict=True)),
    "latest first": "\n".join("  ".join(row) for row in [ROWS[0], *ROWS[:0:-1]]),
    "markdown": "\n".join(f"|{'|'.join(row)}|" for row in [ROWS[0], ["---"] * 4, *ROWS[1:]]),
    "empty corner": "\n".join(" ".join(row) for row in ROWS).removeprefix("年份"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("棉纱产量持续增长", 1),
        ("棉纱产量有所下降", -1),
        ("茶叶出口逐年减少", 1),
        ("生丝出口不断增加", -1),
        ("生丝出口总体增加", 0),
        ("棉纱产量增速下降", 0),
        ("棉纱产量没有下降", 0),
        ("棉纱产量增加，茶叶出口也增加", -1),
        ("民族工业发展", 0),
    ],
)
def test_a_trend_is_checked(layout, claim, expected):
    assert verdict(claim, series_in(f"读下表。\n{LAYOUTS[layout]}\n据此可知")) == expected


@pytest.mark.parametrize(("asked", "key"), [("据此可知", "B"), ("下列说法错误的是", "A")])
def test_the_table_decides(starter, asked, key):
    question = Question(f"读下表。\n{LAYOUTS['tabs']}\n{asked}", {"A": "茶叶出口增加", "B": "茶叶出口减少"})
    answer = starter.answer(question)
    assert answer.answer == key and answer.confidence > 0.7


@given(st.lists(st.sampled_from(["1990", "2000年", "3.5", "产量", " ", "|", "\n", "-"])).map("".join))
def test_any_text_gives_series_of_at_least_two_figures(text):
    assert all(len(series.figures) > 1 for series in series_in(text))
