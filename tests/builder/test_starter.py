from collections import Counter

import pytest

from gaokao_qa.index.keys import tidy_title
from gaokao_qa.index.page import Page
from gaokao_qa.score.dates import spans_in
from gaokao_qa.text import fold
from index_build.starter import starter_pages


@pytest.fixture(scope="module")
def pages():
    return list(starter_pages())


@pytest.fixture(scope="module")
def articles(pages):
    return [page for page in pages if not (page.redirect or page.is_category or page.senses)]


def test_the_markup_is_whole(pages, articles):
    assert all(isinstance(page, Page) for page in pages)
    assert [page.title for page in articles if {*"[]{}"} & {*page.text}] == []


def test_size(articles):
    assert len(articles) >= 900
    assert [page.title for page in articles if not 180 <= len(page.text) <= 700] == []


def test_no_duplicate_titles(pages):
    counts = Counter((page.is_category, fold(page.title)) for page in pages)
    assert [title for title, count in counts.items() if count > 1] == []


def test_no_dead_links(pages):
    titles = {tidy_title(page.title) for page in pages if not page.is_category}
    assert [(page.title, link) for page in pages for link in page.links if link not in titles] == []


def test_every_article_is_in_the_category_tree(pages, articles):
    parents = {page.title: page.categories for page in pages if page.is_category}
    assert [page.title for page in articles if not page.categories] == []
    assert {name for page in pages for name in page.categories} <= parents.keys()
    assert len([name for name, above in parents.items() if not above]) == 1


def test_every_article_is_dated(articles):
    assert [page.title for page in articles if not spans_in(fold(page.text))] == []


def test_every_article_is_history_and_none_claims_wikipedia(starter):
    index = starter.index
    assert all(index.in_domain(page, "history") for page in range(index.size))
    assert {(page.source.name, page.url) for page in index.stored_pages()} == {("starter (model-written)", None)}
