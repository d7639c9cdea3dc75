from collections import Counter

import pytest

from gaokao_qa.index.keys import tidy_title
from gaokao_qa.index.page import Page
from gaokao_qa.score.dates import spans_in
from gaokao_qa.syllabus import SUBJECTS, lesson_named, lessons
from gaokao_qa.text import fold
from index_build.starter import starter_pages


@pytest.fixture(scope="module")
def pages():
    return list(starter_pages())


@pytest.fixture(scope="module")
def articles(pages):
    return [page for page in pages if not (page.redirect or page.is_category or page.senses)]


def subject_of(page):
    return lessons()[page.lesson].subject


def test_the_markup_is_whole(pages, articles):
    assert all(isinstance(page, Page) for page in pages)
    assert [page.title for page in articles if {*"[]{}@"} & {*page.text}] == []


def test_size(articles):
    counts = Counter(map(subject_of, articles))
    assert counts["history"] >= 3400 and min(counts[subject] for subject in SUBJECTS) >= 600
    assert [page.title for page in articles if not 120 <= len(page.text) <= 800] == []


def test_no_subject_uses_a_title_twice(articles):
    counts = Counter((subject_of(page), fold(page.title)) for page in articles)
    assert [title for title, count in counts.items() if count > 1] == []


def test_no_dead_links(pages):
    titles = {tidy_title(page.title) for page in pages if not page.is_category}
    assert [(page.title, link) for page in pages for link in page.links if link not in titles] == []


def test_every_article_has_a_lesson_and_every_lesson_an_article(articles):
    assert {page.lesson for page in articles} == lessons().keys()
    assert all(lesson_named(lesson.path) == lesson_named(lesson.id) == lesson for lesson in lessons().values())


def test_nearly_every_history_article_is_dated(articles):
    dated = [bool(spans_in(fold(page.text))) for page in articles if subject_of(page) == "history"]
    assert sum(dated) > 0.98 * len(dated)


def test_every_article_is_indexed_in_its_subject_and_none_claims_wikipedia(starter, pages):
    index = starter.index
    assert index.size == sum(not (page.redirect or page.is_category) for page in pages)
    assert all(index.in_domain(page, subject_of(index.page(page))) for page in index.numbers())
    assert {(page.source.name, page.url) for page in index.stored_pages()} == {("starter (model-written)", None)}


@pytest.mark.parametrize(
    ("stem", "options", "subject"),
    [
        ("无锡的面粉厂和棉纺织厂，影响其布局的主要区位因素是", ["原料", "市场", "动力", "技术"], "geography"),
        ("荣氏兄弟在一战期间扩建面粉厂，主要得益于", ["列强放松侵略", "洋务运动", "币制改革", "三大改造"], "history"),
        ("下列关于线粒体的叙述，正确的是", ["是有氧呼吸的主要场所", "含有叶绿素", "只有一层膜"], "biology"),
        ("“拔苗助长”的哲学寓意是", ["要尊重客观规律", "矛盾具有普遍性", "量变引起质变"], "politics"),
    ],
)
def test_a_question_is_answered_from_its_own_subjects_articles(starter, stem, options, subject):
    answer = starter.answer({"stem": stem, "options": options})
    assert answer.subject == answer.lesson.subject == subject
    assert answer.context and all(subject in map(subject_of, starter.page(it.title)) for it in answer.context)
