"""A wiki too large for a phrase index, against the same pages with one and with their word counts stored."""

import random
from unittest.mock import patch

import pytest

from gaokao_qa.engine import Engine
from gaokao_qa.index.fulltext import PHRASES
from gaokao_qa.index.page import WIKIPEDIA, Page, Source
from gaokao_qa.retrieve.quotes import quote_pages
from gaokao_qa.text import bigrams, fold, squeeze
from index_build.builder import build

TEXTS = {
    "孟子": "孟子說：「民為貴，社稷次之，君為輕。」他又說得道者多助。",
    "民本": "民本思想主张民为贵。社稷是国家的代称，君王次之。",
    "郡县制": "秦朝推行郡县制。郡守由皇帝任免，𠀀字很少见。",
    "长文": "皇帝任免官员。" * 19 + "先天下之忧而忧。后天下之乐而乐。" + "官员治理地方。" * 30,
    "无标点": "".join(random.Random(0).choices(["皇帝", "官员", "地方", "行省制度", "𠀀字"], k=400)),
}
PAGES = [Page(title, WIKIPEDIA, text) for title, text in TEXTS.items()]
NOTE = Page("笔记", Source("笔记.md", "notes"), "民为贵是孟子的话。")


def built(folder, setting, value):
    with patch(f"index_build.{setting}", value):
        build([], folder, pages=[*PAGES, Page("孟", WIKIPEDIA, "孟子", senses=[("孟子", "")]), NOTE], starter=False)
    return Engine.open(folder)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return built(tmp_path_factory.mktemp("large"), "merge.MOST_WITH_PHRASES", 0)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return built(tmp_path_factory.mktemp("stored"), "chunks._LONG_PAGE", -1)


def test_only_the_notes_have_a_phrase_index(large, stored):
    assert (large.index.fulltext[PHRASES].size, stored.index.fulltext[PHRASES].size) == (1, len(PAGES) + 1)


@pytest.mark.parametrize(
    ("quotes", "found"),
    [
        (["民为贵社稷次之"], {"孟子"}),
        (["民為貴"], {"孟子", "民本", "笔记"}),
        (["民为贵", "得道者多助", "无处可寻"], {"孟子"}),
        (["民为贵", "孟子的话"], {"笔记"}),
        (["君为轻，民为贵"], set()),
        (["郡县"], {"郡县制"}),
        (["先天下之忧而忧，后天下之乐而乐"], {"长文"}),
    ],
)
def test_quotations(large, stored, quotes, found):
    for index in (large.index, stored.index):
        assert {index.page(page).title for page in quote_pages(index, quotes)} == found


def test_search_finds_a_character_that_opens_a_word(large):
    assert [hit.title for hit in large.search("郡")] == ["郡县制"]


def test_pairs_on_several_pages_are_counted_as_the_phrase_index_counts_them(large, stored):
    pairs = sorted({pair for page in PAGES for pair in bigrams(squeeze(fold(page.title + page.text)))} | {"无处"})
    in_note = large.index.fulltext[PHRASES].frequency
    for pair, count, exact in zip(pairs, *(it.index.pair_frequencies(pairs) for it in (large, stored)), strict=True):
        assert count == (exact if exact - in_note(pair) > 1 else in_note(pair))


def test_words_counted_on_reading_are_those_that_would_be_stored(large, stored):
    for page in large.index.numbers():
        read, kept = (engine.index.vectors["words"].row(page) for engine in (large, stored))
        assert (read.columns.tolist(), read.weights.tolist()) == (kept.columns.tolist(), kept.weights.tolist())
        assert len(read.columns)
