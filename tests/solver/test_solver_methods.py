"""The shipped models, on problems written for these tests."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from gaokao_qa.errors import InputError
from gaokao_qa.solver import Solver, choose_option, read_examples
from gaokao_qa.solver.datasets import to_example
from gaokao_qa.solver.evaluation import score
from gaokao_qa.solver.features import WEIGHTS

BOOK = "一本书有240页，小明看了它的25%，还剩多少页没有看？"
solver = cache(Solver)


@pytest.mark.parametrize("method", ["hybrid", "neural", "classifier", "search"])
@pytest.mark.parametrize(
    ("text", "equation", "exact"),
    [
        (BOOK, "240*(1-25%)", "180 页"),
        ("花店有玫瑰九十六朵，平均插在八个花瓶里，每个花瓶插多少朵？", "96/8", "12 朵"),
    ],
)
def test_each_method_solves(method, text, equation, exact):
    solution = solver(method).solve(text)
    assert (solution.equation, solution.exact) == (equation, exact)


@pytest.mark.parametrize(("asked", "exact"), [("百分之几", "80%"), ("几分之几", "4/5")])
def test_the_answer_takes_the_form_asked_for(asked, exact):
    assert solver().solve(f"合唱队有男生40人，女生50人，男生人数是女生的{asked}？").exact == exact


def test_an_irrelevant_number_is_left_out():
    assert solver().solve("2019年果园有梨树120棵，桃树是梨树的3倍，桃树有多少棵？").equation == "120*3"


def test_a_rounded_answer_shows_its_rounding():
    solution = solver().solve("要运走38吨沙子，每辆车运5吨，至少需要多少辆车？")
    assert (solution.equation, solution.answer) == ("ceil(38/5)", 8)


def test_two_unknowns():
    solution = solver().solve(
        "某班买了甲、乙两种票共40张，甲种票每张10元，乙种票每张8元，共用去370元，甲、乙两种票各买了多少张？"
    )
    assert sorted(solution.answer) == [15, 25]


def test_a_system_names_each_solution():
    assert solver().solve("解方程组：x²+y²=25，x+y=7").exact == "x=3, y=4 or x=4, y=3"


def test_search_converts_units():
    assert solver("search").solve("一根绳子长3米，剪去40厘米，还剩多少厘米？").answer == 260


@pytest.mark.parametrize(
    "text",
    [
        "今天天气怎么样？",
        "1840年开战，1842年签订了什么条约？",
        "5 apples, 2 eaten?",
        "气温从-3度上升8度是多少度？",
        "已知函数f(x)=x^2+2x，求f(3)的值。",
        "1/0",
    ],
)
def test_declines(text):
    solution = solver().solve(text)
    assert solution.answer is None and solution.reason


def test_declines_below_the_confidence_asked_for():
    assert Solver(min_confidence=1).solve(BOOK).reason == "no equation is likely enough"


def test_retrieval_reuses_the_users_equations():
    examples = [
        to_example({"text": "按本店规矩，5颗星和3个月亮能换多少积分？", "equation": "5*17+3"}),
        to_example({"text": "有9个梨，吃了4个，还剩几个？", "equation": "9-4"}),
    ]
    assert Solver("retrieval", examples).solve("6颗星和2个月亮可以换到多少积分").equation == "17*6+2"
    assert Solver("hybrid", examples).solve("按本店规矩，7颗星和4个月亮能换多少积分？").answer == 123
    with pytest.raises(InputError, match="--examples"):
        Solver("retrieval")


@pytest.mark.parametrize(
    ("stem", "options", "label"),
    [
        (BOOK, ["60", "180", "215", "300"], "B"),
        ("食堂有大米85千克，吃了27千克，还剩（ ）", ["112千克", "68千克", "58千克"], "C"),
        ("一条路长5千米，修了3千米，还剩多少千米？", ["2米", "2000米"], "B"),
        ("25×4+7=（ ）", ["107", "275"], "A"),
        (BOOK, ["7", "11"], None),
    ],
)
def test_choose_option(stem, options, label):
    choice = choose_option(stem, dict(zip("ABCD", options, strict=False)))
    assert (choice and choice.label) == label


def test_other_subjects_load_nothing():
    script = """
import sys
from gaokao_qa.solver import choose_option
assert choose_option("战争打了2年，死伤3万人，它始于", {"A": "1840年", "B": "1856年"}) is None
assert choose_option("3省6部制确立于", {"A": "隋唐", "B": "秦汉"}) is None
assert not {"sympy", "scipy", "sklearn", "gaokao_qa.solver.methods.neural"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_weights_are_small():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 15_000_000


@pytest.mark.skipif("GAOKAO_QA_DATA" not in os.environ, reason="GAOKAO_QA_DATA is not set")
def test_accuracy_on_math23k():
    examples = read_examples(Path(os.environ["GAOKAO_QA_DATA"], "math", "math23k-valid.jsonl"))
    assert len(examples) == 1000
    assert score(solver(), examples[:200])["answer_accuracy"] > 0.68
