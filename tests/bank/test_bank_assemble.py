"""Blueprints, and the papers drawn from them."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from gaokao_qa.bank import Blueprint, assemble_papers, read_blueprint
from gaokao_qa.bank.blueprint import ahp_weights
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question

_DRAW = random.Random(0)
BANK = [
    Question(
        "".join(chr(_DRAW.randrange(0x4E00, 0x6000)) for _ in range(20)),
        {},
        at,
        type="填空题",
        topic="甲乙"[at % 2],
        difficulty=at % 5 + 1,
    )
    for at in range(200)
]
SECTION = "[[sections]]\ncount = 5\npoints = 2\n"


def plan(count=10, **settings):
    return Blueprint.model_validate(
        {"papers": 2, "sections": [{"type": "填空", "count": count, "points": 1, "minutes": 2}], **settings}
    )


def drawn(bank, blueprint, seed=0):
    return [paper.sections[0] for paper in assemble_papers(bank, blueprint, seed)]


def test_goals_are_met_and_seeds_repeat():
    blueprint = plan(topics={"甲": 80, "乙": 20}, difficulty=4.2, minutes=20)
    papers = drawn(BANK, blueprint)
    for paper in papers:
        assert Counter(question.topic for question in paper) == {"甲": 8, "乙": 2}
        assert sum(question.difficulty for question in paper) == 42
    assert papers == drawn(BANK, blueprint) != drawn(BANK, blueprint, 1)


def test_near_duplicates_are_kept_apart():
    bank = [replace(question, stem=question.stem + "的" * copy) for question in BANK[:20] for copy in range(3)]
    assert sorted(question.id for paper in drawn(bank, plan()) for question in paper) == list(range(20))


def test_a_goal_that_takes_the_few_right_questions_of_the_whole_bank():
    bank = [replace(question, difficulty=5 - question.id / 1000) for question in BANK]
    blueprint = plan(2, papers=1, difficulty=4.9995, tolerance={"difficulty": 0.0001})
    assert {question.id for question in drawn(bank, blueprint)[0]} == {0, 1}


@pytest.mark.parametrize(("favoured", "missed"), [("topics", "difficulty"), ("difficulty", "topics")])
def test_weights_decide_between_goals_in_conflict(favoured, missed):
    bank = [replace(question, difficulty=1 + question.id % 2) for question in BANK]
    blueprint = plan(topics={"甲": 100, "乙": 0}, difficulty=2, comparisons=[(favoured, missed, 5)])
    assert {goal.name for goal, total in assemble_papers(bank, blueprint)[0].totals if goal.miss(total)} == {missed}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"count": 101}, r"section 1 \(填空\) needs 202 .* has 200"),
        ({"difficulty": 6, "minutes": 20}, r"have\n  difficulty: 5, wanted 5.95 to 6.05\nChange"),
        ({"minutes": 60, "difficulty": 3}, r"have\n  minutes: 20, wanted 55 to 65\nChange"),
        ({"theme": {"words": ["航天"], "share": 0.2}}, "theme: 0%, wanted at least 20%"),
        ({"topics": {"甲": 50, "丙": 50}}, "topic 丙; the bank's topics: 乙, 甲"),
        ({"sections": [{"count": 60, "points": 1}] * 2}, "together they need more"),
    ],
)
def test_an_impossible_blueprint_names_the_fault(settings, message):
    with pytest.raises(InputError, match=message):
        assemble_papers(BANK, plan(**settings))


def test_ahp_recovers_consistent_weights():
    assert ahp_weights([("a", "b", 2), ("c", "a", 1 / 6), ("b", "c", 3)]) == pytest.approx(
        {"a": 0.6, "b": 0.3, "c": 0.1}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SECTION + "point = 1", "sections.1.point: no such setting"),
        (SECTION.replace("5", "0"), "sections.1.count: .* greater than 0"),
        (SECTION.replace("2", "nan"), "sections.1.points"),
        (SECTION + "[topics]\n古代史 = 100", "line 5.*straight quotes"),
        (SECTION + '[topics]\n"古代史" = 60', "add up to 60"),
        (SECTION + "[weights]\nminutes = 1", "minutes has a weight but no goal"),
        ('comparisons = [["topics", "theme", 2], ["theme", "minutes", 2]]\n' + SECTION, "each pair"),
        (
            'comparisons = [["topics", "theme", 5], ["theme", "minutes", 5], ["minutes", "topics", 5]]\n' + SECTION,
            "contradict",
        ),
    ],
)
def test_bad_blueprints(tmp_path, text, message):
    (path := tmp_path / "plan.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_blueprint(path)


def test_a_blueprint_saved_by_notepad(tmp_path):
    (path := tmp_path / "plan.toml").write_text(
        SECTION + '[topics]\n"甲" = "75%"\n"乙" = "25%"', "gb18030", newline="\r\n"
    )
    assert read_blueprint(path).topic_shares == {"甲": 0.75, "乙": 0.25}


@pytest.mark.parametrize("value", ["[" * 2000, "9" * 5000], ids=["nested", "long"])
def test_a_blueprint_past_the_limits_of_toml(tmp_path, value):
    (path := tmp_path / "b.toml").write_text(f"papers = {value}")
    with pytest.raises(InputError, match="TOML"):
        read_blueprint(path)


def test_a_blueprint_copied_from_markdown(tmp_path):
    (path := tmp_path / "b.toml").write_text("```toml\n[[sections]]\ncount = 3\npoints = 2\n```\n")
    assert read_blueprint(path).points == 6
