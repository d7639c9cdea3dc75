import random

import pytest

from gaokao_qa.export.answered import split_on
from gaokao_qa.text import fold, squeeze


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("辛亥", "辛亥革命"),
        ("马关", "马关条约"),
        ("戊戌", "戊戌变法"),
        ("鸦", "第一次鸦片战争"),
        ("五四", "五四运动"),
        ("秦", "秦朝"),
        ("馬關", "马关条约"),
        ("安史", "安史之乱"),
        ("辛亥 意义", "辛亥革命"),
        ("魏源提出的师夷长技是什么意思", "魏源"),
    ],
)
def test_part_of_a_name_finds_its_page(starter, query, title):
    assert title in [hit.title for hit in starter.search(query, 5)]


@pytest.mark.parametrize("query", ["哈利波特", "周杰伦的歌", "奥特曼", "王者荣耀", "qqzx", "？", ""])
def test_what_no_page_is_about_finds_nothing(starter, query):
    assert starter.search(query) == []


def test_any_few_characters_of_a_page_are_found(starter):
    draw, text = random.Random(0), starter.page("马关条约")[0].text
    pieces = [text[at : at + draw.randint(1, 6)] for at in draw.sample(range(len(text) - 6), 60)]
    for piece in filter(str.isalpha, pieces):
        first = starter.search(piece)[0]
        assert fold(piece) in squeeze(fold(first.title + starter.page(first.title)[0].text)), piece


def test_highlighting_ignores_the_script():
    assert split_on("签订马关条约。", ["馬關"]) == [("签订", False), ("马关", True), ("条约。", False)]
