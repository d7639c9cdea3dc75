import tomllib
from pathlib import Path

import mwparserfromhell
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index_build.wikitext import render

CASES = tomllib.loads((Path(__file__).parent / "wikitext.toml").read_text("utf-8"))
HAN = st.text("秦汉唐宋元明清", min_size=1, max_size=4)
WELL_FORMED = st.one_of(
    HAN,
    HAN.map("[[{}]]".format),
    st.builds("[[{}|{}]]".format, HAN, HAN),
    HAN.map("'''{}'''，".format),
    st.builds("{{{{{}|a={{{{{}}}}}}}}}".format, HAN, HAN),
    HAN.map("<!--{}-->".format),
    HAN.map("<span>{}</span>".format),
)
PIECES = (
    "{{ }} [[ ]] {| |} | = -{ }- <ref> </ref> <!-- --> '' * == : ; 文 bd convert frac Infobox File: 1 |- ! rowspan=2"
)


@pytest.mark.parametrize(("wikitext", "text"), CASES.values(), ids=CASES)
def test_case(wikitext, text):
    assert render(wikitext).text == text


@given(st.lists(WELL_FORMED, max_size=12).map("".join))
def test_agrees_with_mwparserfromhell(wikitext):
    parsed, rendered = mwparserfromhell.parse(wikitext), render(wikitext)
    assert rendered.text == parsed.strip_code()
    assert rendered.links == [str(link.title) for link in parsed.filter_wikilinks()]


@given(st.lists(st.sampled_from([*PIECES.split(), "\n", " "]), max_size=40).map("".join))
def test_broken_markup_keeps_the_text_before_it(wikitext):
    rendered = render("开头。\n" + wikitext)
    assert rendered.text.startswith("开头。")
    assert rendered.abstract_end <= len(rendered.text)
    assert not {*"\x01\x02\x03"} & {*rendered.text}


def test_categories_in_every_spelling():
    assert render("[[Category:甲|排序]][[分类:乙]][[分類:丙]][[:Category:丁]]").categories == ["甲", "乙", "丙"]


@pytest.mark.parametrize("mark", ["{{disambig}}", "{{消歧义}}", "{{消歧義}}", "{{Hndis}}", "__DISAMBIG__"])
def test_disambiguation(mark):
    senses = render(f"可以指：\n* [[宋朝]]，[[赵匡胤]]所建\n* [[刘宋|南朝宋]]\n{mark}").senses
    assert senses == [("宋朝", "宋朝，赵匡胤所建"), ("刘宋", "南朝宋")]


def test_a_hatnote_is_not_a_disambiguation_page():
    assert render("{{Otheruses|other=宋 (消歧义)}}正文").senses is None


@pytest.mark.parametrize("opener", ["{{a|", "[[a|", "<ref>", "-{", "\n{|", "<a ", "[http://a", "\n=", "（"])
def test_thousands_of_unclosed_openers_keep_the_text(opener):
    rendered = render("开头" + opener * 30_000 + "\n结尾")
    assert rendered.text.startswith("开头") and rendered.text.endswith(("结尾", "结尾。"))
    assert rendered.unclosed == (30_000 if opener == "{{a|" else 0)
