"""Denials, wrong claims and opposites."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaokao_qa import Question
from gaokao_qa.methods.best import Best
from gaokao_qa.score.polarity import DENIED, NEGATED, WRONG_CLAIM, directions, edges
from gaokao_qa.text import fold


def against(engine_of, sentence, claim):
    corpus = engine_of({"甲岛": sentence, "乙岛": "别的内容。"}).index
    question = Question("关于甲岛，正确的是", {"A": claim, "B": "其他"})
    return Best().match(corpus, question)


@pytest.mark.parametrize(
    ("sentence", "claim", "is_reversed"),
    [
        ("甲岛的运输需要消耗能量。", "运输需要消耗能量", False),
        ("甲岛的运输不需要消耗能量。", "运输需要消耗能量", True),
        ("甲岛的运输需要消耗能量。", "运输不需要消耗能量", True),
        ("甲岛的运输不需要消耗能量。", "运输不需要消耗能量", False),
        ("甲岛的粮食产量不断增加。", "粮食产量上升", False),
        ("甲岛的粮食产量增加。", "粮食产量下降", True),
        ("甲岛的粮食产量没有增加。", "粮食产量增加", True),
        ("甲岛的粮食产量先增加后减少。", "粮食产量下降", False),
        ("甲岛的海禁不利于贸易发展。", "海禁促进贸易发展", True),
    ],
)
def test_a_sentence_that_says_the_reverse_is_told_apart(engine_of, sentence, claim, is_reversed):
    assert against(engine_of, sentence, claim).is_reversed[0, 0] == is_reversed


@pytest.mark.parametrize("mark", ["错误说法：", "误区一：", "【常见错误】", "【误】", "2. 错误观点:"])
def test_a_claim_marked_wrong_never_counts_as_stated(engine_of, mark):
    match = against(engine_of, f"{mark}甲岛出产香料，并向北方运销。", "向北方运销香料")
    assert match.overlap.is_wrong[0] and match.shared[0].max() > 0.8 and match.in_sentences[0].max() == 0


@pytest.mark.parametrize("sentence", ["这次会议纠正了错误观点，确立了新路线。", "误区在于轻敌。"])
def test_speaking_of_errors_is_no_mark(sentence):
    assert not WRONG_CLAIM.match(fold(sentence)) and not DENIED.search(fold(sentence))


def test_all_passages_read_at_once_give_what_each_sentence_gives_alone(starter):
    options = {"A": "主动运输不需要能量", "B": "自由扩散的速率增加", "C": "水分子进入细胞", "D": "载体蛋白"}
    question = Question("关于物质跨膜运输，错误的是", options, subject="biology")
    overlap = Best().match(starter.index, question).overlap
    assert overlap.is_wrong.any() and overlap.denied.any() and overlap.directions.any() and overlap.in_title.any()
    for row, owner in enumerate(overlap.owners):
        page, written = overlap.sentence(row)
        sentence = fold(written)
        assert overlap.folded(row) == sentence
        assert overlap.held[row].tolist() == [term in sentence for term in overlap.terms]
        assert overlap.in_title[owner].tolist() == [term in fold(page.title) for term in overlap.terms]
        assert overlap.is_wrong[row] == bool(WRONG_CLAIM.match(sentence))
        assert (overlap.directions[row] == directions(sentence)).all()
        if not NEGATED.search(sentence):
            assert not overlap.negated[row].any()


@given(st.lists(st.sampled_from(["不", "没有", "增加", "减少", "误区:", "粮", ",", "。", "\n"])).map("".join))
def test_stretches_are_in_order_and_opposites_cancel(text):
    for stretch in (DENIED, NEGATED):
        assert edges(stretch, text) == sorted(edges(stretch, text))
    assert (directions(text.translate(str.maketrans("增加减少", "减少增加"))) == -directions(text)).all()
