"""Similar questions, problem types and near-duplicates."""

from pathlib import Path

import pytest

from gaokao_qa.bank import Similarity, find_duplicates, reports
from gaokao_qa.bank.duplicates import duplicate_groups
from gaokao_qa.bank.problem_types import ProblemTypes, type_by_rule
from gaokao_qa.index.locate import open_index
from gaokao_qa.questions import Question, read_questions

BANK = read_questions(Path(__file__).parents[2] / "examples/bank.csv", need_options=False)
BY_ID = {question.id: question for question in BANK}
STEM = "关于北宋在各州设置通判这一做法的叙述，正确的是"
OPTIONS = ["加快政务处理", "减少官员数量", "分散长官权力", "加强边境防御"]


def choice(stem=STEM, options=OPTIONS, answer="C"):
    return Question(stem, dict(zip("ABCD", options, strict=True)), answer=answer)


def test_same_structure_outranks_same_story():
    matches = {BANK[match.at].id: match for match in Similarity(BANK).nearest(BY_ID["M01"], 3)}
    assert list(matches) == ["M02", "M03", "M04"]
    assert matches["M03"].signals["text"] < matches["M04"].signals["text"]


def test_shared_concepts_are_named_and_counted():
    match = Similarity(BANK, open_index("starter")).nearest(BY_ID["H19"], 1)[0]
    assert "分封制" in match.shared
    assert match.score == pytest.approx(0.8 * match.signals["text"] + 0.2 * match.signals["concepts"])


def test_nothing_is_like_a_query_with_no_word_in_common():
    assert Similarity(BANK).nearest(Question("龘靐", {})) == []


def test_the_classifier_types_a_problem_that_no_rule_does():
    stories = ["火车从甲城开往乙城,速度是{}千米", "修一条水渠,甲队单独要{}天", "商店里钢笔的单价是{}元"]
    unruled = "火车从甲城开往乙城,走了80千米"
    assert type_by_rule(unruled) == ""
    types = ProblemTypes([story.format(number) for story in stories for number in range(9)])
    assert types.of([unruled, "鸡和兔有8个头", "龘"]) == ["行程", "鸡兔同笼", ""]


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        (choice("（2019·模拟）關於北宋在各州設置通判這一做法的敘述正確的是", OPTIONS[::-1], "B"), "duplicate"),
        (choice(options=OPTIONS[::-1]), "keys differ"),
        (choice(STEM.replace("正确", "不正确")), "variant"),
        (choice(options=["始于秦朝", "属于军职", "由地方推举", "可以世袭"]), None),
        (choice("明太祖废除丞相的目的是"), None),
    ],
)
def test_kinds_of_duplicate(other, kind):
    bank = [choice(), other]
    assert [reports.duplicate_record(pair, bank)["kind"] for pair in find_duplicates(bank)] == ([kind] if kind else [])


@pytest.mark.parametrize(("answers", "is_variant"), [((None, None), True), (("2", "8/3"), True), (("2", "2"), False)])
def test_reworded_problems_are_copies_only_if_their_answers_agree(answers, is_variant):
    stems = ["一根彩带长3米，剪去1/3，还剩多少米？", "一根彩带长3米，剪去1/3米，还剩多少米？"]
    (pair,) = find_duplicates([Question(stem, {}, answer=answer) for stem, answer in zip(stems, answers, strict=True)])
    assert pair.is_variant == is_variant


def test_a_copy_is_found_among_thousands_of_variants_without_comparing_them_all():
    bank = [Question(f"一本书有{pages}页，看了20页，还剩多少页？", {}) for pages in [*range(30, 3030), 777]]
    pairs = find_duplicates(bank)
    assert len(pairs) < 2 * len(bank)
    assert [pair[:2] for pair in pairs if not pair.is_variant] == [(747, 3000)]
    assert len(set(duplicate_groups(bank, pairs))) == 1
