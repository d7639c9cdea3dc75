"""The teacher's pages, from publishing to the next assembly."""

import io
import re
from dataclasses import replace

import httpx
import openpyxl
import pytest
from exam_samples import ALIKE, QUESTIONS, RIGHT, SECRET, Phone, choice, paper_of
from hypothesis import given
from hypothesis import strategies as st

from gaokao_qa.bank import Blueprint, assemble_papers
from gaokao_qa.bank.shuffle import shuffled
from gaokao_qa.errors import InputError
from gaokao_qa.exam.class_list import read_class_list
from gaokao_qa.questions.question import Picture

MARKUP = "=1+1<script>x</script>"


@pytest.fixture
def paper(desk):
    return desk.papers.add(paper_of(desk.bank, QUESTIONS))


@pytest.fixture
def publish(teacher, desk, paper):
    """Gives the exam's page and a phone for each student, on the door that the teacher opens."""
    teacher.post("/teacher/exams/door", data={"is_open": "true"}).raise_for_status()
    with httpx.Client(base_url=desk.door.address, trust_env=False, timeout=60) as client:

        def publish(students="007 张三\n008 李四", paper=paper):
            form = {"paper": paper, "closes_at": "2100-01-01T08:00", "utc_offset": 480, "students": students}
            home = teacher.post("/teacher/exams", data=form | {"shuffles": "on"}).raise_for_status().url.path
            return home, *(Phone(client, it.code) for it in desk.exams.get(int(home.split("/")[-1])).sittings)

        yield publish


def release(teacher, home):
    for step in ("close", "release"):
        teacher.post(f"{home}/{step}").raise_for_status()


def upload(teacher, paper, text, **form):
    return teacher.post(
        "/teacher/exams/sheet", data={"paper": paper, **form}, files={"file": ("一班.csv", text.encode())}
    )


def test_an_exam_is_given_marked_corrected_and_exported(teacher, desk, publish):
    home, first, second = publish(f"学号\t姓名\n007\t张三\n008\t{MARKUP}")
    held = desk.exams.get(1)
    assert held.exam.closes_at == 4102444800  # midnight UTC
    first.start().answer(RIGHT, hand_in=True)
    second.start().answer({"秦朝": ["行省制"], "科举": ["唐朝"], "简述": MARKUP})
    watching = teacher.get(home).text
    assert "已交卷 1，正在答题 1" in watching and held.exam.code in watching and first.code[:5] not in watching
    assert first.code[:5] in teacher.get(f"{home}/codes").text
    assert "请先结束考试" in teacher.post(f"{home}/release").text
    release(teacher, home)
    assert [first.look()["score"], second.look()["score"]] == [10, 0]
    assert "系统" not in str(first.look()) and "隋" in "".join(first.look()["questions"][1]["drafted"])

    questions, marks = f"{home}/papers/0/questions", {"sitting": [it.id for it in held.sittings]}
    assert "0 至 2" in teacher.post(f"{questions}/6/marks", data=marks | {"points": ["3", ""]}).text
    teacher.post(f"{questions}/6/marks", data=marks | {"points": ["1.5", ""]})
    assert (first.look()["score"], second.look()["questions"][5]["earned"]) == (11.5, None)
    assert "有效答案" in teacher.post(f"{questions}/1/key", data={"key": "E"}).text
    teacher.post(f"{questions}/1/key", data={"key": "ｃ", "explanation": SECRET, "in_bank": "on"})
    assert [first.look()["score"], second.look()["score"]] == [9.5, 2]
    assert [(it.answer, it.explanation) for it in desk.bank.questions([1])] == [("C", None)]
    teacher.post(f"{questions}/2/key", data={"key": "CB"})
    teacher.post(f"{questions}/4/key", data={"key": "对", "is_free": "on"})
    assert [first.look()["score"], second.look()["score"]] == [9.5, 6]

    for path in ("/teacher/exams", "/teacher/exams/new?paper=1", f"{home}/papers/0/plots/1", f"{questions}/5"):
        teacher.get(path).raise_for_status()
    for path in (home, f"{home}/codes", f"{home}/papers/0", f"{questions}/6"):
        assert "&lt;script&gt;x" in (text := teacher.get(path).text) and "<script>x" not in text
    for path in (
        "/teacher/exams/9",
        f"{home}/papers/1",
        f"{questions}/0",
        f"{questions}/7",
        f"{home}/papers/0/plots/2",
    ):
        assert teacher.get(path).status_code == 404
    book = openpyxl.load_workbook(io.BytesIO(teacher.get(f"{home}/results.xlsx").content))
    assert [it.value for it in book["成绩"][3][:4]] == [2, "008", MARKUP, 6]
    assert book["成绩"]["C3"].data_type == book["作答"]["H3"].data_type == "s"
    assert "还没有考试" in teacher.post(f"{home}/delete").text


def test_parallel_papers_are_exported_together(teacher, desk, publish):
    papers = [desk.papers.add(paper_of(desk.bank, [it])) for it in QUESTIONS[:2]]
    home, first, second = publish(paper=papers)
    teacher.get(f"{home}/papers/1").raise_for_status()  # before anyone has handed in
    first.start().answer({}, hand_in=True)
    second.start().answer(RIGHT, hand_in=True)
    book = openpyxl.load_workbook(io.BytesIO(teacher.get(f"{home}/results.xlsx").content))
    assert list(book["总成绩"].values)[1:] == [(1, "008", "李四", "B", 2), (2, "007", "张三", "A", 0)]


def test_the_door_closes_and_is_remembered(teacher, desk, publish):
    home, phone, _ = publish()
    assert desk.access.students_door() == ("", True)
    teacher.post("/teacher/exams/address", data={"address": " exam.example "})
    assert "http://exam.example/#" in teacher.get(home).text
    teacher.post("/teacher/exams/door", data={"is_open": "false"})
    assert desk.access.students_door() == ("http://exam.example/", False)
    with pytest.raises(httpx.ConnectError):
        phone.look()


def test_practice_never_shows_a_question_of_an_unreleased_exam(teacher, desk, publish):
    desk.bank.add([*ALIKE, QUESTIONS[0]])
    home, phone, absent = publish()
    phone.start().answer({}, hand_in=True)
    release(teacher, home)

    def practice():
        return {it["stem"][0] for question in phone.look()["questions"] for it in question["practice"]}

    assert practice() == {it.stem for it in ALIKE}
    assert SECRET not in absent.ask("sitting").text
    copy = replace(ALIKE[0], stem=ALIKE[0].stem + "（ ）")
    later, *_ = publish(paper=desk.papers.add(paper_of(desk.bank, [copy])))
    assert practice() == {ALIKE[1].stem}
    release(teacher, later)
    assert len(practice()) == 2


def test_a_drafted_explanation_never_quotes_the_teachers_notes(teacher, desk, publish):
    note = f"# 青河书院\n青河书院的创办者是柳问渠，这一点{SECRET}。"
    teacher.post("/teacher/sources/notes", files={"files": ("备课.md", note)}).raise_for_status()
    asked = [choice("青河书院的创办者是", "朱熹 柳问渠 王守仁 顾炎武", "B"), QUESTIONS[1]]
    home, phone, _ = publish(paper=desk.papers.add(paper_of(desk.bank, asked)))
    phone.start().answer({}, hand_in=True)
    release(teacher, home)
    assert [bool(it["drafted"]) for it in phone.look()["questions"]] == [False, True]


def test_an_outdated_explanation_takes_its_picture_with_it(teacher, desk, publish):
    map_, working = Picture(b"map", "image/png"), Picture(b"working", "image/png")
    asked = choice("图中[图]的制度是", "分封制 郡县制", "A", explanation="见[图]", pictures=(map_, working))
    home, *_ = publish(paper=desk.papers.add(paper_of(desk.bank, [asked])))
    teacher.post(f"{home}/papers/0/questions/1/key", data={"key": "B", "explanation": "见[图]", "in_bank": "on"})
    in_bank, in_exam = desk.bank.questions()[-1], desk.exams.get(1).papers[0][0].question
    assert [(it.explanation, it.pictures) for it in (in_bank, in_exam)] == [(None, (map_,))] * 2


def test_releasing_warns_of_another_exam_with_the_same_questions(teacher, publish):
    (home, *_), _ = publish(), publish()
    assert "会泄露" in teacher.post(f"{home}/close").text


def test_what_was_measured_steers_the_next_assembly_and_counts_once(teacher, desk, publish):
    desk.bank.edit({1: {"extra": {"minutes": 5}}, 2: {"difficulty": 0.1, "extra": {"minutes": 5}}})

    def easy_one(**goals):
        blueprint = Blueprint.model_validate({"sections": [{"count": 1, "points": 1}], **goals})
        return re.search("秦朝|科举", str(assemble_papers(desk.bank.questions([1, 2]), blueprint)))[0]

    easy = {"difficulty": 0.1, "tolerance": {"difficulty": 0.2}}
    assert easy_one(**easy) == "科举"
    home, *phones = publish("\n".join(f"{at} 生" for at in range(30)))
    for phone in phones:
        phone.start().answer({"秦朝": ["郡县制"]}, seconds=60)
    release(teacher, home)
    measured = {"correct_rate": 1, "responses": 30, "minutes": 2, "难度估计": 0.225}
    assert desk.bank.questions([1])[0].extra == measured
    assert easy_one(**easy) == easy_one(minutes=2, tolerance={"minutes": 0.5}) == "秦朝"
    changes = len(desk.bank.history())
    for step in ("flow-back", "withdraw", "release", "delete"):
        teacher.post(f"{home}/{step}").raise_for_status()
    assert desk.bank.questions([1])[0].extra == measured and len(desk.bank.history()) == changes


def test_a_sheet_is_marked_once_and_a_suspect_key_stays_out_of_the_bank(teacher, desk):
    questions = [choice(f"第{at}个问题", "甲 乙 丙 丁", "A", difficulty=at % 5 + 1) for at in range(8)]
    paper = desk.papers.add(paper_of(desk.bank, questions))
    rows = [f"{at:03},生{at},{'AAAAAAAC' if at % 2 else 'BCDBCDBA'}" for at in range(20)]
    sheet = "\n".join(["学号,姓名,答案", *rows, "099,漏写,AB"])
    assert "此行没有计分" in upload(teacher, paper, sheet).text and not desk.exams.listed()
    home = upload(teacher, paper, sheet, anyway="on").raise_for_status().url.path
    assert upload(teacher, paper, sheet, anyway="on").status_code == 409
    assert "第 8 题</a>的答案可能有误" in teacher.get(home).text
    assert "待复核的答案" in teacher.get(f"{home}/papers/0").text
    assert "多选 C" in teacher.get(f"{home}/papers/0/questions/8").text
    assert "7 道题" in teacher.post(f"{home}/flow-back").text
    assert "responses" not in desk.bank.questions([8])[0].extra
    teacher.post(f"{home}/papers/0/questions/8/key", data={"key": "C", "in_bank": "on"})
    assert [it.extra["responses"] for it in desk.bank.questions()] == [20] * 8
    assert desk.bank.questions([1])[0].extra["难度估计"] == 2  # on this bank's scale: (10 * 1 + 20 * 2.5) / 30
    teacher.post(f"{home}/delete")
    for text in (sheet, sheet.replace("生", "二班")):
        teacher.post(f"{upload(teacher, paper, text, anyway='on').url.path}/flow-back")
    assert desk.bank.questions([1])[0].extra["responses"] == 40


def test_a_sheet_of_version_b_is_marked_by_its_own_keys(teacher, desk):
    paper = desk.papers.add(paper_of(desk.bank, [*QUESTIONS[:2], *ALIKE]))
    keys = "".join(it.question.answer for it in shuffled(desk.papers.get(paper)).items)
    home = upload(teacher, paper, f"学号,姓名,答案\n1,甲,{keys}", is_version_b="on").url.path
    assert keys != "BCAA" and desk.exams.get(1).analysis().students[0].score == 8
    assert "4 道题" in teacher.post(f"{home}/flow-back").text


@pytest.mark.parametrize(
    "text",
    [
        "007 张三\n008 Li Si",
        "张三　００７\r\n\r\nLi Si，008",
        "007张三\n008\tLi Si",
        "1. 007 张三\n2、008 Li Si",
        "学号 姓名\n007 张三\n008 Li Si",
        "高一（3）班名单\n序号\t姓 名\t学号\t性别\n1\t张三\t007\t男\n2\tLi Si\t008\t",
    ],
)
def test_a_class_list_as_it_is_typed_or_pasted(text):
    assert read_class_list(text) == [("007", "张三"), ("008", "Li Si")]


def test_an_unclear_class_list_is_refused(teacher, paper):
    with pytest.raises(InputError, match="line 2"):
        read_class_list("007 张三\n1\t008\t李四")
    form = {"paper": paper, "closes_at": "2100-01-01T08:00"}
    assert "出现了两次" in teacher.post("/teacher/exams", data=form | {"students": "1 甲\n1 乙"}).text
    assert "学生名单" in teacher.post("/teacher/exams", data=form).text


@given(
    st.lists(st.tuples(st.text("0179", min_size=1), st.text("张李学生·", min_size=1))),
    st.sampled_from(" \t,"),
)
def test_a_class_list_reads_back(students, separator):
    assert read_class_list("\n".join(map(separator.join, students))) == students
