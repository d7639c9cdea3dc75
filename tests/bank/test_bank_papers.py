"""Composed papers: keeping them, reordering them and printing them."""

from dataclasses import replace
from random import Random

import pytest

from gaokao_qa import InputError, Question
from gaokao_qa.bank import Bank, Composed, Papers, arranging, printing, read_blueprint, shuffle
from gaokao_qa.bank.papers import PaperSection, Placed
from gaokao_qa.store import back_up, restore


def choice(stem, *options, **fields):
    return Question(stem, dict(zip("ABCDE", options or "甲乙丙丁", strict=False)), **fields)


def paper_of(*questions):
    return Composed("期中", [PaperSection("试题", [Placed(question, 2) for question in questions])])


def stems(paper):
    return [question.stem for question, _ in paper.items]


def test_a_paper_follows_edits_and_survives_deletions_and_a_restore(database):
    bank = Bank(database)
    bank.add([choice("一"), choice("二")])
    papers = Papers(bank)
    number = papers.add(paper_of(*bank.questions()))
    bank.edit({1: {"stem": "壹"}})
    bank.delete([2])
    backup = back_up(database)
    papers.set_deleted(number, True)
    assert papers.listed() == []
    restore(database, backup)
    assert stems(papers.get(number)) == ["壹", "二"]
    assert [(it.question_ids, it.points) for it in papers.listed()] == [([1, 2], 4)]
    assert papers.add(Composed("期末")) > number


def test_the_b_version_has_the_same_right_answers():
    questions = [choice(f"第{at}题", answer=key, explanation="故选A") for at, key in enumerate(["A", "BD", "C"] * 4)]
    other = shuffle.shuffled(paper_of(*questions))
    assert stems(other) != [it.stem for it in questions] and other == shuffle.shuffled(paper_of(*questions))
    right = {it.stem: {it.options[letter] for letter in it.answer} for it in questions}
    assert {it.stem: {it.options[letter] for letter in it.answer} for it, _ in other.items} == right
    for question, _ in other.items:
        moved_to = next(letter for letter, text in question.options.items() if text == "甲")
        assert moved_to == "A" or f"A即本卷{moved_to}" in question.explanation


@pytest.mark.parametrize(("last", "orders"), [("丁", 24), ("以上都对", 6), ("都不是", 6), ("A和B", 1), ("[图]", 1)])
def test_options_that_depend_on_their_place_keep_it(last, orders):
    found = {"".join(shuffle.option_order(choice("题", *"甲乙丙", last), Random(seed))) for seed in range(300)}
    assert len(found) == orders and (orders == 24 or all(order.endswith("D") for order in found))


def test_a_question_stays_after_the_one_it_refers_to():
    questions = [choice("一"), choice("二"), choice("上题中的人物是"), choice("四")]
    assert all("1, 2" in str(shuffle.question_order(questions, Random(seed))) for seed in range(20))


def test_by_date_and_by_syllabus(starter):
    given = ["无从断代", "1919年的学生运动", "商鞅变法的内容", "唐朝的选官制度"]
    paper = paper_of(
        *(choice(stem, lesson=it) for stem, it in zip(given, [None, "h1.20", "h1.2", "h1.7"], strict=True))
    )
    for rank in (shuffle.place_in_syllabus, lambda question: shuffle.year_of(question, starter.index)):
        assert stems(shuffle.ordered(paper, rank)) == [given[at] for at in (2, 3, 1, 0)]


def test_the_answer_sheet_numbers_questions_as_the_paper_does():
    paper = paper_of(choice("一"), Question("论述", {}), choice("三", *"甲乙丙"))
    paper = replace(paper, sections=[PaperSection("空", []), *paper.sections])
    cells = [cell.text.strip() for table in printing.answer_sheet(paper).tables for cell in table._cells if cell.text]
    assert cells == ["1 [A] [B] [C] [D]", "3 [A] [B] [C]", "2．（2分）"]
    assert "一、试题（共3题，每题2分，共6分）" in [it.text for it in printing.students_document(paper).paragraphs]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("papers = 1\ntitle = “期中”\n", "line 2: “ is a Chinese quotation mark"),
        ('title = "期中”', "line 1: ” is a Chinese quotation mark"),
        ('title = "“期中”"\n[topics]\n‘古代史’ = 100\n', "line 3: ‘ is a Chinese"),
        ('[theme]\nwords = ["甲，乙"，"丙"]\n', "line 2: ， is full-width.*type , in"),
        ("【topics】\n", "line 1: 【 is full-width"),
    ],
)
def test_a_blueprint_typed_on_a_chinese_keyboard(tmp_path, text, message):
    (path := tmp_path / "plan.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_blueprint(path)


def test_a_question_named_twice_is_placed_once():
    one, two = choice("一", id=1), choice("二", id=2)
    assert stems(arranging.with_questions(paper_of(one), [two, one, two])) == ["一", "二"]
