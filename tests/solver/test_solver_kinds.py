"""Kinds of problem that the trained methods never saw: each is solved, or declined for a reason."""

from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval.solver.corpus import unusual
from gaokao_qa.solver import Solver, choose_option
from gaokao_qa.solver.expression import evaluate, parse, render
from gaokao_qa.solver.values import same_values

solver = cache(Solver)
seeded = settings(derandomize=True, max_examples=40, deadline=None)


@pytest.mark.parametrize(
    ("text", "equation", "exact"),
    [
        ("鸦片战争爆发于1840年，辛亥革命爆发于1911年，相隔多少年？", "1911-1840", "71 年"),
        ("从公元前138年到公元73年，相距多少年？", "138+73-1", "210 年"),
        ("16的算术平方根是多少？", "x^2=16", "x=4"),
        ("2的平方根是多少？", "x^2=2", "x=-sqrt(2) or x=sqrt(2)"),
        ("5个人排成一排，有多少种排法？", "perm(5, 5)", "120"),
        ("一个正方形的面积是49平方米，它的边长是多少米？", "x^2=49", "x=7 米"),
        ("3米5厘米=（ ）厘米", "3*100+5", "305 厘米"),
        ("135分=（ ）时（ ）分", "floor(135/60); mod(135, 60)", "2 时, 15 分"),
        ("一条公路长2千米，宽50米，这条长方形公路占地多少公顷？", "2*1000*50/10000", "10 公顷"),
        ("小明8:15从家出发，8:50到学校，路上用了多少分钟？", "50-15", "35 分钟"),
        ("火车22:00出发，第二天6:00到达，行驶了多少小时？", "(30*60-22*60)/60", "8 小时"),
        ("商店从晚上9点营业到晚上12点，营业了多少小时？", "(24*60-21*60)/60", "3 小时"),
        ("爸爸从晚上10点工作到夜里2点，工作了多少小时？", "(26*60-22*60)/60", "4 小时"),
        ("护士从凌晨12点值班到早上6点，值班多少小时？", "(6*60-0*60)/60", "6 小时"),
        ("某市有1.2万人，迁出3000人，还剩多少人？", "1.2*10000-3000", "9000 人"),
        ("一个长方形长8厘米，宽5厘米，它的周长和面积各是多少？", "(8+5)*2; 8*5", "26, 40"),
        ("有26个苹果，每盘放4个，可以放几盘？还剩几个？", "floor(26/4); mod(26, 4)", "6 盘, 2 个"),
        ("小红今年9岁，妈妈今年33岁，几年后妈妈的年龄是小红的3倍？", "(33-9)/(3-1)-9", "3 年"),
        ("一根绳子长3½米，用去1米，还剩多少米？", "(7/2)-1", "2.5 米"),
        ("一辆车3小时行100千米，平均每小时行多少千米？（得数保留一位小数）", "round(100/3, 1)", "33.3 千米"),
        ("梨和桃共48个，梨的个数是桃的3倍，梨有多少个？", "48/(3+1)*3", "36 个"),
    ],
)
def test_solves(text, equation, exact):
    solution = solver().solve(text)
    assert (solution.equation, solution.exact) == (equation, exact)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("船上有26只绵羊和10只山羊，船长今年多少岁？", "age"),
        ("一辆汽车行驶了3小时，它行驶了多少千米？", "length"),
        ("小明有5个苹果，小红有3个苹果，小刚有几个苹果？", "小刚"),
        ("篮子里有6个鸡蛋，吃了9个，还剩几个？", "contradict"),
        ("一个长方形的长是8厘米，它的面积是多少平方厘米？", "宽"),
        ("5个人排成一排，甲必须站在中间，有多少种排法？", "no rule"),
        ("900个人排成一排，有多少种排法？", "at most"),
        ("有9个梨，吃了4个，还剩几个？一共花了多少元？", "question 2 of 2"),
    ],
)
def test_declines_with_the_reason(text, reason):
    solution = solver().solve(text)
    assert solution.answer is None and reason in solution.reason


def test_is_seldom_sure_and_wrong_on_the_tuning_problems():
    solved = [(solver().solve(example.text), example) for example in unusual("tuning")]
    marks = [same_values(solution.values, example.answers) for solution, example in solved if solution.confidence > 0.8]
    assert len(marks) > 80 and sum(marks) > 0.95 * len(marks)


@seeded
@given(st.sampled_from([("米", "厘米", 100), ("千克", "克", 1000), ("小时", "分", 60), ("元", "角", 10)]), st.data())
def test_compound_amounts_convert_both_ways(units, data):
    large, small, step = units
    whole, rest = data.draw(st.integers(1, 30)), data.draw(st.integers(1, step - 1))
    assert solver().solve(f"{whole}{large}{rest}{small}=（ ）{small}").answer == whole * step + rest
    assert solver().solve(f"{whole * step + rest}{small}=（ ）{large}（ ）{small}").answer == [whole, rest]


@seeded
@given(st.integers(0, 700), st.integers(1, 700))
def test_clock_times_and_durations_agree(start, span):
    first, second = ("{}:{:02}".format(*divmod(minutes, 60)) for minutes in (start, start + span))
    assert solver().solve(f"活动{first}开始，{second}结束，用了多少分钟？").answer == span
    assert solver().solve(f"活动{first}开始，经过{span}分钟，几时几分结束？").answer == list(divmod(start + span, 60))


@pytest.mark.parametrize(
    ("text", "value"), [("mod(26, 4)", 2), ("2*ceil(7/2)", 8), ("round(2.5, 0)", 3), ("lcm(gcd(8, 12), 6)", 12)]
)
def test_functions_are_read_and_written_back(text, value):
    assert evaluate(parse(text)) == Fraction(value) and render(parse(text)) == text


@pytest.mark.parametrize(
    ("stem", "options"),
    [
        ("《南京条约》赔款2100万银元，开放5处通商口岸。《马关条约》开放的口岸有", ["3处", "4处", "5处", "7处"]),
        ("联合国有51个创始会员国，安理会有15个理事国，其中常任理事国有几个？", ["5个", "10个", "36个", "66个"]),
        ("秦朝初设36郡，后增设4郡。唐太宗时把全国分为多少道？", ["10", "32", "40", "9"]),
        ("某中学有教师120人，其中党员40人。按照宪法，公民年满多少周岁有选举权？", ["3", "18", "80", "160"]),
    ],
)
def test_questions_of_knowledge_are_not_word_problems(stem, options):
    assert choose_option(stem, dict(zip("ABCD", options, strict=True))) is None
