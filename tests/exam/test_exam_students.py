"""The students' application, as a student and as a stranger."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from exam_samples import QUESTIONS, RIGHT, SECRET, Phone, choice, paper_of
from workbench import serving

from gaokao_qa.bank import Bank
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.exam.exams import Exams
from gaokao_qa.exam.records import Exam
from gaokao_qa.exam.sheet import Student
from gaokao_qa.questions.question import Picture
from gaokao_qa.store import Database, back_up, restore
from gaokao_qa.web.students import create_students_app

CLASS = [Student("01", "张三"), Student("02", "李四")]
TICKET = "0123456789abcdef"


@pytest.fixture
def client(database):
    with serving(create_students_app(database)) as client:
        yield client


@pytest.fixture
def exams(database):
    return Exams(database)


@pytest.fixture
def publish(exams, client):
    """Gives the exam and a phone for each student."""

    def publish(students=CLASS, papers=(QUESTIONS,), opens_in=0, **settings):
        now, bank = time.time(), Bank(exams.database)
        exam = Exam("期中", "list" if students else "open", now + opens_in, now + 3600, **settings)
        held = exams.get(exams.publish(exam, [paper_of(bank, it) for it in papers], students))
        return held.exam, *(Phone(client, it.code) for it in held.sittings)

    return publish


@pytest.fixture
def wait(monkeypatch):
    """Moves the server's clock on."""

    def wait(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return wait


def release(exams, exam):
    exams.close(exam.id)
    exams.set_released(exam.id, True)


def test_every_route_gives_a_stranger_nothing_and_a_student_no_key(publish, client, exams):
    exam, first, second = publish(opens_in=600)
    routes = create_students_app(exams.database).routes
    body = {"name": "张三", "number": "01", "ticket": TICKET}

    def everything(code):
        headers = {"Authorization": f"Bearer {code}".strip()}
        methods = [(min(route.methods), route.path) for route in routes]
        return {path: client.request(method, path, headers=headers, json=body) for method, path in methods}

    def check(may_see_questions):
        for code in ("", "01", "2222222222", exam.code):
            replies = {path: it for path, it in everything(code).items() if path.startswith("/api/")}
            assert [path for path, it in replies.items() if it.is_success] == ["/api/exam"] * (code == exam.code)
            assert not any(word in it.text for it in replies.values() for word in ("秦朝", "张三", first.code))
        seen = "".join(it.text for path, it in everything(first.code).items() if path.startswith("/api/"))
        assert "张三" in seen and ("秦朝" in seen) == may_see_questions
        assert not any(word in seen for word in (SECRET, "开封", '"key"', '"score"', "李四", "别人的", second.code))

    check(may_see_questions=False)
    exams.open_now(exam.id)
    second.start().answer({"简述": "别人的作答"})
    check(may_see_questions=True)
    first.start().answer(RIGHT, hand_in=True)
    check(may_see_questions=False)
    with pytest.raises(Refused, match="still open"):
        exams.set_released(exam.id, True)
    release(exams, exam)
    results = first.ask("sitting").text
    assert SECRET in results and "李四" not in results and "别人的" not in results
    exams.set_released(exam.id, False)
    check(may_see_questions=False)
    for path in ("/teacher/", "/api/answer", "/search", "/docs", "/openapi.json", "/v1/models", "/static/page.js"):
        assert client.get(path).status_code == 404


def test_shuffled_answers_are_marked_by_their_text(publish, exams):
    exam, *phones = publish([Student(str(at), "生") for at in range(12)])
    for phone in phones:
        phone.start().answer(RIGHT, hand_in=True).raise_for_status()
    options = [next(it["options"] for it in phone.questions if "秦朝" in it["stem"][0]) for phone in phones]
    assert len({str(it) for it in options}) > 1 and all(it[3] == ["以上都对"] for it in options)
    assert len({phone.questions[0]["stem"][0] for phone in phones}) > 1
    assert [it.points for it in exams.get(exam.id).analysis().students] == [[2, 2, 2, 2, 2, None]] * 12


def test_questions_on_one_passage_stay_together_and_name_no_numbers(publish):
    passage = "图示为某地的河流。据此完成7～8题。"
    pair = [choice(f"{passage}\n{stem}", "甲 乙", "A", passage=passage) for stem in ("流向是", "汛期在")]
    _, *phones = publish([Student(str(at), "生") for at in range(6)], [[*QUESTIONS[:2], *pair, *QUESTIONS[2:]]])
    for phone in phones:
        stems = "|".join(it["stem"][0] for it in phone.start().questions)
        assert "完成本题。\n流向是|图示为某地的河流。据此完成本题。\n汛期在" in stems


def test_another_phone_resumes_after_a_restart_and_a_late_request_undoes_nothing(publish, database_url, exams):
    exam, phone, _ = publish()
    phone.start().answer({"秦朝": ["分封制"]})
    phone.answer(RIGHT)
    phone.version = 0
    phone.answer({"秦朝": ["行省制"]}).raise_for_status()
    with Database(database_url) as reopened, serving(create_students_app(reopened)) as restarted:
        resumed = Phone(restarted, f"{phone.code[:5]} {phone.code[5:]}".lower()).start().look()
    assert resumed["questions"] == phone.questions and resumed["deadline"] == phone.look()["deadline"]
    asked = {resumed["questions"][it["at"]]["stem"][0][:2]: (it["at"], it["text"]) for it in resumed["responses"]}
    at, letter = asked["秦朝"]
    assert len(asked) == 6 and resumed["questions"][at]["options"]["ABCD".index(letter)] == ["郡县制"]
    assert next(iter(exams.get(exam.id).scripts.values())).responses[:3] == ["B", "C", "AC"]


def test_the_server_keeps_the_clock(publish, exams, wait):
    exam, early, late = publish(minutes=10)
    early.start().answer({"秦朝": ["郡县制"]})
    wait(604)
    assert early.look()["stage"] == "handed_in" and early.answer(RIGHT).status_code == 409
    assert [it.score for it in exams.get(exam.id).analysis().students] == [2]
    exams.extend(exam.id, 5)
    assert early.answer(RIGHT, hand_in=True).is_success and early.answer(RIGHT).status_code == 409
    exams.let_back_in(exam.id, exams.get(exam.id).sittings[0].id)
    assert early.look()["stage"] == "writing"
    wait(3000)
    assert late.start().look()["deadline"] == pytest.approx(exam.closes_at + 300, abs=0.01)
    release(exams, exam)
    assert late.answer(RIGHT).status_code == 409  # not even within the grace, now that the keys are out
    with pytest.raises(Refused, match="released"):
        exams.extend(exam.id, 5)


def test_a_contest_is_open_to_anyone_but_a_name_opens_nobody_elses_paper(publish, client, exams):
    (exam,) = publish(students=(), shows_ranking=True)

    def join(name, number="", ticket=TICKET):
        return Phone(client, exam.code).ask("join", {"name": name, "number": number, "ticket": ticket})

    first = Phone(client, join("张伟", "7").json()["code"])
    assert join("张伟", "7").json()["code"] == first.code  # a retry
    assert join("张伟", "7", TICKET * 2).json()["error"] == "number_taken"
    assert [join(name).status_code for name in (" \0", "长" * 41)] == [400, 400]
    first.start().answer(RIGHT, hand_in=True)
    namesake = Phone(client, join("张伟", ticket=TICKET * 2).json()["code"]).start()
    assert namesake.look()["responses"] == []
    namesake.answer({"下列": ["火药"]})
    release(exams, exam)
    results = namesake.look()
    assert (results["rank"], [it["score"] for it in results["ranking"]]) == (2, [10, 1])
    assert join("迟到").json()["error"] == "closed"


def test_one_bad_request_among_many_spoils_no_other(publish, exams):
    exam, *phones = publish([Student(str(at), "生") for at in range(16)], shuffles=False)
    good = {"at": 0, "text": "B", "version": 1}
    bad = [{"at": 6}, {"at": -1}, {"text": "E"}, {"version": 2**63}, {"at": 5, "text": "长" * 10_001}, {"seconds": -1}]
    bodies = [{"responses": [good, good | it]} for it in bad]
    bodies += [{"responses": [good, good | {"at": 5, "text": "a\0b"}]}] * 10
    with ThreadPoolExecutor(16) as pool:
        statuses = list(pool.map(lambda phone, body: phone.start().ask("save", body).status_code, phones, bodies))
    assert statuses == [400] * 6 + [200] * 10
    assert ["".join(it.responses) for it in exams.get(exam.id).scripts.values()] == [""] * 6 + ["Bab"] * 10


def test_parallel_papers_are_frozen_with_their_pictures_and_survive_a_backup(publish, exams, tmp_path):
    pictured = choice("如图[图]所示", "甲[图] 乙", "A", explanation="[图]")
    pictures = tuple(Picture(data, "image/png") for data in (b"stem", b"opt", b"why"))
    exam, first, second = publish(papers=[[replace(pictured, pictures=pictures)], QUESTIONS[:1]])
    bank = Bank(exams.database)
    bank.edit({it.id: {"stem": "改过", "answer": "A"} for it in bank.questions()})
    assert second.start().questions[0]["stem"] == [QUESTIONS[0].stem]
    shown = first.start().questions[0]
    assert shown["stem"] == ["如图", {"picture": "data:image/png;base64,c3RlbQ=="}, "所示"]
    assert "b3B0" in str(shown["options"][0]) and "d2h5" not in first.ask("sitting").text
    second.answer(RIGHT, hand_in=True)
    with Database(tmp_path / "restored") as other:
        restore(other, back_up(exams.database))
        assert Exams(other).get(exam.id).analysis(1).students[0].score == 2
    with pytest.raises(InputError, match="equal full marks"):
        publish(papers=[QUESTIONS, QUESTIONS[:1]])


def test_a_deleted_exam_leaves_no_name_or_answer(publish, exams):
    exam, phone, _ = publish()
    phone.start().answer(RIGHT)
    exams.delete(exam.id)
    assert phone.ask("sitting").status_code == 401 and not exams.listed()
    file = exams.database.file
    stored = b"".join(it.read_bytes() for it in file.parent.glob(f"{file.name}*")) if file else back_up(exams.database)
    assert "秦朝".encode() in stored and "张三".encode() not in stored and "富国强兵".encode() not in stored
