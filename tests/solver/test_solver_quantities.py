"""Reading numbers out of text."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaokao_qa.common.numerals import read_number
from gaokao_qa.errors import InputError
from gaokao_qa.solver.problem import Problem


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("买了三十五千克米，用去两袋", ["35千克", "2袋"]),
        ("走了三千米，又走了一百零五米", ["3千米", "105米"]),
        ("带了三百五元和两万三千元", ["350元", "23000元"]),
        ("用去三分之二，又用去百分之十五", ["2/3", "3/20"]),
        ("长二又四分之一米，宽1(1/2)米，高1 1/3米，深2½米", ["9/4米", "3/2米", "4/3米", "5/2米"]),
        ("打八五折，增产二成五，卖出一半", ["17/20", "1/4", "1/2"]),
        ("走了两个半小时，每小时三点五千米", ["5/2小时", "7/2千米"]),
        ("用去２５％，還剩１２．５噸", ["1/4", "25/2吨"]),
        (r"用去$$\frac{2}{5}$$和$$10\%$$", ["2/5", "1/10"]),
        ("共12,500元和125,000元", ["12500元", "125000元"]),
        ("101,102,103与12，150", ["101", "102", "103", "12", "150"]),
        ("六年级(2)班的张三第二天从两地运来一批三角形木板40块", ["40块"]),
        ("第1天看了20页，面积是8m²", ["20页", "8m2"]),
        ("从前往后数他排第5", ["5"]),
        ("12．（4分）有7个梨", ["7个"]),
        ("1. 5个人分20元", ["5个", "20元"]),
        ("<h2>面积</h2>&#160;<b>9</b>米", ["9米"]),
        ("1.5千克糖", ["3/2千克"]),
    ],
)
def test_quantities(text, expected):
    assert [f"{q.value}{q.unit}" for q in Problem.read(text).quantities] == expected


def test_markdown_is_not_wording():
    assert Problem.read("**有**9**个`梨`，还剩几个？**") == Problem.read("有9个梨，还剩几个？")


def spell(number):
    """A number below 10^8 as it is read aloud."""
    if number >= 10_000:
        high, low = divmod(number, 10_000)
        return spell(high) + "万" + ("零" if 0 < low < 1000 else "") + spell(low)
    places = zip(f"{number:04d}", ["千", "百", "十", ""], strict=True)
    text = "".join("零" if digit == "0" else "零一二三四五六七八九"[int(digit)] + place for digit, place in places)
    return text.strip("零").replace("零零", "零")


@settings(derandomize=True)
@given(st.integers(1, 10**8 - 1))
def test_spelled_numbers_read_back(number):
    assert read_number(spell(number)) == number


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789./%()零〇一二两十百千万亿点分之又半折成第米个 ,\ud800", min_size=1, max_size=25))
def test_any_text_is_read_or_refused(text):
    try:
        problem = Problem.read(text)
    except InputError:
        return
    spans = [end for q in problem.quantities for end in (q.start, q.end)]
    assert spans == sorted(spans)
    assert all(isinstance(value, Fraction) and value >= 0 for value in problem.values)
    assert len(problem.positions) == len(problem.values)


@pytest.mark.parametrize(
    ("text", "message"),
    [("米" * 1001, "1000 characters"), ("有1米" * 41, "40 numbers"), ("9" * 31, "30"), (" ", "empty")],
)
def test_limits(text, message):
    with pytest.raises(InputError, match=message):
        Problem.read(text)
