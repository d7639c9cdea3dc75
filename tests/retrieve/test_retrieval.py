import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaokao_qa.retrieve.concepts import leftmost_longest, on_word_boundaries
from gaokao_qa.retrieve.disambiguation import context_score, resolve
from gaokao_qa.retrieve.quotes import quote_pages, quotes_in

LETTERS = "甲乙丙"


@pytest.fixture(scope="module")
def index(engine_of):
    pages = dict.fromkeys(["人民", "中华人民共和国", "在中", "国历", "中国历史", "下列", "赵匡胤", "刘裕"], "正文。")
    pages |= {
        "宋": "* [[刘宋]]：刘裕所建\n* [[宋朝]]：赵匡胤所建\n* [[没有的页]]\n{{消歧义}}",
        "大宋": "#REDIRECT [[宋]]",
        "刘宋": "刘裕称帝。",
        "宋朝": "赵匡胤称帝，赵匡胤定都开封。\n== 后来 ==\n赵匡胤收兵权，刘裕无关。",
        "环一": "#REDIRECT [[环二]]",
        "环二": "#REDIRECT [[环一]]",
        "链一": "#REDIRECT [[链二]]",
        "链二": "#REDIRECT [[宋朝]]",
        "後漢": "刘知远建立，赵匡胤曾从军。",
        "后汉": "刘秀建立。",
        "孟子": "孟子曰：「民為貴，社稷次之，君為輕。」又曰：「得道者多助。」",
        "民本": "民为贵是民本思想。",
    }
    return engine_of(pages).index


def titles(index, pages):
    return [index.page(page).title for page in pages]


def naive(keys, text):
    found, at = [], 0
    while at < len(text):
        longest = max((key for key in keys if text.startswith(key, at)), key=len, default="")
        found += [longest] if longest else []
        at += len(longest) or 1
    return found


@settings(max_examples=15)
@given(
    st.sets(st.text(LETTERS, min_size=1, max_size=5), min_size=1, max_size=12),
    st.lists(st.text(LETTERS + "𠀀 ", max_size=30), min_size=30, max_size=30),
)
def test_the_matcher_agrees_with_a_naive_one(engine_of, keys, texts):
    index = engine_of(dict.fromkeys(sorted(keys), "正文。")).index
    for text in texts:
        assert [concept.text for concept in leftmost_longest(index, text)] == naive(keys, text)


def test_a_short_title_inside_a_failed_long_one(index):
    assert [concept.text for concept in leftmost_longest(index, "中华人民")] == ["人民"]


def test_stop_words_and_script(index):
    assert [concept.text for concept in leftmost_longest(index, "下列趙匡胤")] == ["趙匡胤"]
    assert len(leftmost_longest(index, "下列趙匡胤", skip_stop_words=False)) == 2


def test_word_boundaries(index):
    assert [concept.text for concept in leftmost_longest(index, "在中国历史上")] == ["在中", "国历"]
    assert [concept.text for concept in on_word_boundaries(index, "在中国历史上")] == ["中国历史"]


def test_a_common_word_that_nobody_links_is_no_concept(engine_of):
    pages = {f"页{at}": "发展[[农业]]。" for at in range(80)} | {"发展": "词。", "农业": "产业。"}
    assert [concept.text for concept in on_word_boundaries(engine_of(pages).index, "发展农业")] == ["农业"]


def test_redirect_chains_and_loops(index):
    assert titles(index, index.find("链一")) == ["宋朝"]
    assert index.find("环一") == []


def test_context_score(index):
    # 赵匡胤: twice in the abstract, once in the body, once in the description; 刘裕: once in the body.
    score = context_score(index, index.find("宋朝")[0], "赵匡胤所建", ["赵匡胤", "刘裕"])
    assert score == pytest.approx(0.8 * 2 + 0.5 * 1 + 1.0 * 1 + 0.5 * 1)


@pytest.mark.parametrize(
    ("text", "meant"),
    [("大宋与赵匡胤", "宋朝"), ("大宋与刘裕", "刘宋"), ("后汉与赵匡胤", "後漢"), ("后汉", "后汉"), ("後漢", "後漢")],
)
def test_context_chooses_the_sense(index, text, meant):
    concepts = leftmost_longest(index, text)
    assert titles(index, resolve(index, concepts[0], [concept.title for concept in concepts])) == [meant]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("“民为贵 社稷次之”", {"孟子"}),
        ('"民为贵……君为轻"', {"孟子"}),
        ("“民为贵”与“得道者多助”与“无处可寻”", {"孟子"}),
        ("「民為貴」", {"孟子", "民本"}),
        ("“君为轻，民为贵”", set()),
    ],
)
def test_quotes(index, text, found):
    assert set(titles(index, quote_pages(index, quotes_in(text)))) == found
