import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaokao_qa.score.dates import spans_in, subject_span
from gaokao_qa.text import fold


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("1840年", [(1840, 1840)]),
        ("一九一九年", [(1919, 1919)]),
        ("1927—37年", [(1927, 1937)]),
        ("公元前594年", [(-594, -594)]),
        ("前202年—220年", [(-202, 220)]),
        ("前770—前476年", [(-770, -476)]),
        ("二十世纪五六十年代", [(1950, 1969)]),
        ("19世纪60～90年代", [(1860, 1899)]),
        ("上世纪80年代", [(1980, 1989)]),
        ("战争（1840—1842）与《春秋》", [(1840, 1842)]),
        ("19世纪末", [(1879, 1899)]),
        ("16至18世纪", [(1500, 1799)]),
        ("公元前5世纪", [(-500, -401)]),
        ("光緒二十四年", [(1898, 1898)]),
        ("乾隆年间", [(1736, 1795)]),
        ("民国八年", [(1919, 1919)]),
        ("唐代与明清", [(618, 907), (1368, 1911)]),
        ("汉初", [(-202, -118)]),
        ("延续了2000多年，又过了30年，说明中期的资金代理", []),
    ],
)
def test_dates(text, spans):
    assert spans_in(fold(text)) == spans


def test_a_page_is_dated_by_its_opening():
    assert subject_span(fold("王莽（前45年—23年）在1990年的电影中出现。")) == (-45, 23)
    assert subject_span(fold("某条约于1842年签订。1997年失效。")) == (1842, 1842)


@given(
    st.lists(st.sampled_from([*"前年十元二〇1908—至代初唐", "世纪", "年代", "公元", "康熙"]), max_size=12).map("".join)
)
def test_spans_run_forwards(text):
    assert all(first <= last for first, last in spans_in(text))
