"""Parsing, exact evaluation, normal forms, algebra and equivalence."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from gaokao_qa.errors import InputError
from gaokao_qa.solver.candidates import round_count
from gaokao_qa.solver.evaluation import equivalent
from gaokao_qa.solver.expression import Node, evaluate, from_prefix, parse, prefix, render
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.soundness import units_clash
from gaokao_qa.solver.templates import fill, ground, normalise, to_template
from gaokao_qa.solver.values import answers, format_value, solutions

PROBLEM = Problem.read("有30个，拿走8个，再分给5人")
TREES = st.recursive(
    st.sampled_from([*PROBLEM.values, Fraction(1), Fraction("2.5")]),
    lambda trees: st.builds(Node, st.sampled_from("+-*/"), trees, trees),
    max_leaves=8,
)
seeded = settings(derandomize=True, deadline=None)


@seeded
@given(TREES)
def test_trees_survive_printing_and_normalising(tree):
    assert from_prefix(prefix(tree)) == tree
    try:
        value = evaluate(tree)
    except ZeroDivisionError:
        return
    assert value == sympy.sympify(render(tree), rational=True)
    assert evaluate(parse(render(tree))) == value
    assert evaluate(fill(to_template(tree, PROBLEM), PROBLEM)) == value
    assert normalise(normalise(tree, PROBLEM), PROBLEM) == normalise(tree, PROBLEM)


@settings(seeded, max_examples=300)
@given(st.text("0123xy+-*/^()=;.%", max_size=14))
def test_any_formula_is_solved_or_refused(text):
    try:
        assert solutions(parse(text))
    except (InputError, ArithmeticError):
        return


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1+0.2", "3/10"),
        ("2^3^2", "512"),
        ("[1-20%]×5÷2", "2"),
        ("1(1/2)*2", "3"),
        ("3²-1", "8"),
        ("2**3 ** 2", "512"),
    ],
)
def test_exact_values(text, value):
    assert evaluate(parse(text)) == Fraction(value)


@pytest.mark.parametrize("text", ["__import__('os')", "1#2", "1+", "z+1", "1//2", "(" * 250, "1+" * 200 + "1"])
def test_only_arithmetic_is_parsed(text):
    with pytest.raises(InputError):
        parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9^9^9", "exponent"),
        ("((9^9)^9)^9", "bits"),
        ("1/(2-2)", "zero"),
        ("x/0=1", "zero"),
        ("x^4*x=1", "degree"),
        ("2^x=8", "no value"),
        ("x+y=1", "as many"),
        ("x+y=1;2x+2y=2", "infinitely"),
        ("x+y=1;x+y=2", "no real"),
        ("x^2+1=0", "no real"),
        ("x/(x-1)=1/(x-1)", "no real"),
    ],
)
def test_undefined_or_unbounded(text, message):
    with pytest.raises(ArithmeticError, match=message):
        solutions(parse(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x+y=35;2x+4y=94", ["23", "12"]),
        ("60/x=80/(x+5)", ["15"]),
        ("x(x-1)/2=45", ["10"]),
        ("100(1-x)^2=81", ["0.1"]),
        ("(20-x)(100+10x)=2240", ["4", "6"]),
        ("x*y=12;x-y=1", ["4", "3"]),
        ("x^2=2", ["sqrt(2)"]),
        ("x^3=2", ["1.25992104989"]),
        ("y=2;x/y=4", ["8", "2"]),
    ],
)
def test_word_problem_roots(text, expected):
    assert [format_value(value) for value in answers(parse(text))] == expected


@seeded
@given(st.lists(st.integers(1, 9), min_size=6, max_size=6))
def test_linear_systems_agree_with_cramers_rule(numbers):
    a, b, e, c, d, f = numbers
    if determinant := a * d - b * c:
        expected = Fraction(e * d - b * f, determinant), Fraction(a * f - e * c, determinant)
        assert solutions(parse(f"{a}x+{b}y={e};{c}x+{d}y={f}")) == [expected]


def test_coefficients_that_are_hard_to_factor_cost_no_time():
    product = f"{sympy.nextprime(3 * 10**28)}*{sympy.nextprime(7 * 10**28)}"
    assert answers(parse(f"x^2+{product}*x={product}")) == pytest.approx([1])


def test_orderings_share_a_template():
    templates = {to_template(parse(text), PROBLEM) for text in ("30-8-5", "30-(5+8)", "30-5-8")}
    assert templates == {"- - n0 n1 n2"}


def test_a_stated_fraction_is_one_slot():
    problem = Problem.read("32只是总数的(8/9)，总数是多少？")
    assert to_template(ground(parse("x=32/(8/9)"), problem), problem) == "/ n0 n1"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("(30-8)/5", "30/5-8/5", True),
        ("(30-8)/5", "5x+8=30", True),
        ("x+y=30;x-y=8", "y+x=30;y=x+8", True),
        ("30/5", "30-8*(8-5)", False),
    ],
)
def test_a_lucky_equation_is_not_equivalent(one, other, same):
    assert sorted(answers(parse(one))) == sorted(answers(parse(other)))
    assert equivalent(parse(one), parse(other), PROBLEM) is same


@pytest.mark.parametrize(
    ("text", "clash"),
    [
        ("6+4", True),
        ("6+3", False),
        ("6*20%+4", True),
        ("6-20%", True),
        ("6-50", True),
        ("6*100-50", False),
    ],
)
def test_unit_constraints(text, clash):
    assert units_clash(parse(text), Problem.read("6米布卖4元，又买3米，用去20%和50厘米")) is clash


@pytest.mark.parametrize(
    ("question", "equation", "value", "rounding"),
    [
        ("至少要几个盒子", "25/4", 7, "ceil"),
        ("最多能装几盒", "25/4", 6, "floor"),
        ("至少要几个盒子", "24/4", 6, ""),
        ("至少重多少千克", "25/4", 6.25, ""),
        ("平均每盒几个", "25/4", 6.25, ""),
        ("至少要几个盒子", "2.5*2.5", 6.25, ""),
    ],
)
def test_only_counts_are_rounded_and_only_when_asked(question, equation, value, rounding):
    tree = parse(equation)
    assert round_count(answers(tree), tree, Problem.read(question)) == ((value,), rounding)
