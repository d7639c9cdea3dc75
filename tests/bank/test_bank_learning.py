"""Difficulty and labels learned from a bank."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from gaokao_qa.bank import estimate_difficulty, guess_labels
from gaokao_qa.bank.classify import filed, label_scores
from gaokao_qa.bank.difficulty import _grade
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question

EASY, HARD = (
    "小明有{}个苹果，吃了2个，还剩几个？",
    "饲养场的圆柱形水池容积是{}升，先用去25%，又用去余下的1/3，还剩几升？",
)
GRADED = [
    Question(text.format(number * size), {}, extra={"grade": grade})
    for text, size, grade in ((EASY, 1, "一年级"), (HARD, 9999, "初一"))
    for number in range(3, 10)
]


def estimates(*questions):
    return estimate_difficulty([*GRADED, *questions])[1][len(GRADED) :]


def test_difficulty_follows_grades_and_names_its_drivers():
    easy, hard = estimates(
        Question("树上有9只鸟，飞了3只，还剩几只？", {}), Question("圆柱的容积增加20%是多少升？", {})
    )
    assert easy.score < hard.score
    assert {"含百分数", "“圆柱”"} <= hard.drivers.keys()


def test_large_numbers_and_rare_characters_do_not_raise_it():
    texts = [
        EASY.format(8),
        EASY.format("98,765,432"),
        EASY.format("9" * 60),
        EASY.format("三千五百万"),
        EASY.format(8).replace("小明", "龘靐饕餮"),
    ]
    plain, *changed = estimates(*(Question(text, {}) for text in texts))
    assert max(it.score for it in changed) <= plain.score


def test_more_students_move_it_further():
    unrated, few, many = estimates(
        *(
            Question(EASY.format(8), {}, extra=extra)
            for extra in ({}, {"correct_rate": 0.1, "responses": 10}, {"correct_rate": 0.1, "responses": 5000})
        )
    )
    assert few.score == pytest.approx((unrated.score + 0.9) / 2)
    assert many.score == pytest.approx(0.9, abs=0.01)


def test_a_bank_without_difficulties_is_refused():
    with pytest.raises(InputError, match="learn from"):
        estimate_difficulty([replace(question, extra={}) for question in GRADED])


def test_a_bank_without_labels_gets_subjects_and_lessons():
    bank = [
        Question("最低一级的天体系统是", {"A": "太阳系", "B": "地月系"}, answer="B"),
        Question("简述八大行星绕日公转的特征。", {}),
        Question("一本书有240页，小明看了25%，还剩多少页？", {}),
        Question("秦始皇统一了文字。", {}, subject="history", lesson="校本课程"),
    ]
    found = [{field: guess.labels[0] for field, guess in guesses.items()} for guesses in guess_labels(bank)]
    assert found == [
        {"subject": "geography", "lesson": "g1.1"},
        {"subject": "geography", "lesson": "g1.1"},
        {"subject": "math"},
        {},
    ]


def test_only_missing_fields_are_guessed_and_within_the_stated_subject():
    rows = [("细胞的结构", "biology", "细胞"), ("基因的遗传", "biology", "遗传"), ("秦朝的制度", "history", "古代史")]
    bank = [Question(stem, {}, subject=subject, topic=topic, lesson="-") for stem, subject, topic in rows * 3]
    *labelled, free, bound = guess_labels(
        [*bank, Question("基因", {}, lesson="-"), replace(bank[2], stem="细胞", topic=None)]
    )
    assert not any(labelled)
    assert {field: guess.labels for field, guess in free.items()} == {"subject": ("biology",), "topic": ("遗传",)}
    assert {field: guess.labels for field, guess in bound.items()} == {"topic": ("古代史",)}


def test_scores_and_confusions():
    report = label_scores([("a",), ("a",), ("b",)], [("a",), ("b",), ("b",)], "topic")
    assert report["confusion"] == [[1, 1], [0, 1]]
    assert report["labels"]["b"] == pytest.approx({"precision": 0.5, "recall": 1, "f1": 2 / 3})
    points = label_scores([("a", "b", "c")], [("a", "d")], "knowledge_points")
    assert (points["precision"], points["recall"]) == pytest.approx((1 / 2, 1 / 3))


@pytest.mark.skipif("GAOKAO_QA_DATA" not in os.environ, reason="GAOKAO_QA_DATA is not set")
def test_unseen_cmath_problems_are_ranked_by_grade():
    from scipy.stats import spearmanr

    lines = Path(os.environ["GAOKAO_QA_DATA"], "math/cmath-dev.jsonl").read_text("utf-8").splitlines()
    records = list(map(json.loads, lines))
    bank = [Question(it["input"], {}, difficulty=it["grade"] if at % 4 else None) for at, it in enumerate(records)]
    scores = [estimate.score for estimate in estimate_difficulty(bank)[1][::4]]
    assert spearmanr(scores, [it["grade"] for it in records[::4]])[0] > 0.7


@pytest.mark.parametrize(
    ("written", "year"),
    [("三年级上", 3), ("初二年级", 8), ("高一年级", 10), ("高中三年级", 12), ("十一年级", 11), ("12年级", 12), (7, 7)],
)
def test_a_grade_counts_the_years_of_school(written, year):
    assert _grade(Question("题", {}, extra={"grade": written})) == year


def test_a_file_of_several_subjects_lends_none_of_them_to_a_question_of_another():
    stated = [Question("题", {}, subject=subject) for subject in ("physics", "chemistry")]
    asked = Question("秦始皇统一六国后，为加强中央集权，在地方上全面推行", {"A": "分封制", "B": "郡县制"})
    assert filed([*stated, asked])[-1].subject == "history"
