"""The teacher's pages, over HTTP."""

import io
import re
import threading
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import pytest
from bs4 import BeautifulSoup
from web_samples import MARKUP, PHOTO, PNG, QUESTION

from gaokao_qa import Question, read_questions
from gaokao_qa.bank.traits import unit_of
from gaokao_qa.common.files import cache_folder
from gaokao_qa.errors import InputError
from gaokao_qa.questions import parse_questions
from gaokao_qa.questions.formats.document import picture_from_uri
from gaokao_qa.questions.question import Picture
from gaokao_qa.score.readers import Cancelled, local

BANK = Path(__file__).parents[2] / "examples/bank.csv"
NOTE = "# 青河书院\n青河书院由山长柳问渠创办于青河县，以算学闻名。"


def soup(response):
    assert response.status_code == 200, response.text
    return BeautifulSoup(response.text, "lxml")


def fields(form):
    """What a browser would send for a form that is left as it is."""
    sent = {}
    for it in form.select("[name]:not(button, [type=file], [type=checkbox]:not([checked]))"):
        if it.name == "select":
            option = it.select_one("[selected]") or it.option
            value = option.get("value", option.text)
        else:
            value = it.text.replace("\n", "\r\n") if it.name == "textarea" else it.get("value", "on")
        sent.setdefault(it["name"], []).append(value)
    return sent


def submit(client, path, selector="main > form, main > div > form, #editor", files=None, **changes):
    form = soup(client.get(path)).select_one(selector)
    return client.post("/" + form["action"], data=fields(form) | changes, files=files)


def preview(client, name, data):
    return client.post("/teacher/bank/import", files={"file": (name, data)})


def ids_on(client, **query):
    return [int(box["value"]) for box in soup(client.get("/teacher/bank", params=query)).select("[name=id]")]


@pytest.fixture
def filled(teacher, desk):
    submit(teacher, preview(teacher, "bank.csv", BANK.read_bytes()).url)
    return desk.bank.questions()


@pytest.mark.parametrize("site_database", ["sqlite", "postgresql"], indirect=True)
def test_from_a_file_to_a_printed_paper_and_back_from_a_backup(teacher, desk, filled):
    in_file = read_questions(BANK, need_options=False)
    del in_file[7]  # a copy of the first
    assert [it.stem for it in filled] == [it.stem for it in in_file]
    assert filled[0].lesson == "h1.3" and 1 in ids_on(teacher, node="unit:h1.1", words="郡縣", level="易")
    assert 1 not in ids_on(teacher, node="unit:h1.5") + ids_on(teacher, level="难") + ids_on(teacher, node="-")
    teacher.post("/teacher/sources/notes", files={"files": ("书院.md", NOTE)})
    teacher.post("/teacher/papers/pick", data={"id": [2, 1], "back": "teacher/bank"})
    backup = teacher.get("/teacher/settings/backup").content
    teacher.post("/teacher/bank/delete", data={"id": [1]})
    teacher.post("/teacher/sources/notes/remove", data={"name": "书院.md"})
    assert ids_on(teacher, deleted=1) == [1]
    assert "不是完整的" in teacher.post("/teacher/settings/restore", files={"file": ("b", backup[:9000])}).text
    assert "已从备份恢复" in teacher.post("/teacher/settings/restore", files={"file": ("b", backup)}).text
    assert desk.bank.questions() == filled and "柳问渠" in teacher.get("/page?title=青河书院").text
    printed = docx.Document(io.BytesIO(teacher.get("/teacher/papers/1/download/paper").content))
    assert any(it.text.startswith("2．\t秦朝在地方") for it in printed.paragraphs)


def test_a_preview_stores_nothing_and_an_import_happens_once(teacher, desk, filled):
    copy = f"1．{filled[0].stem}\nA．分封制 B．郡县制 C．行省制 D．郡国并行制\n【答案】B\n"
    text = (
        copy
        + copy.replace("1．", "2．").replace("】B", "】C")
        + "3．新题\nA．甲\nB．乙\n4．缺了字母\nA．甲\nB．乙\nD．丁"
    )
    shown, twin = (preview(teacher, "期中.txt", text.encode("gb18030")) for _ in range(2))
    assert [it.text for it in soup(shown).select(".tally dd")] == ["1", "1", "1", "1"]
    assert "两题答案不同" in shown.text and desk.bank.questions() == filled
    done = submit(teacher, shown.url, skip="1")
    assert [it.stem for it in desk.bank.questions()[len(filled) :]] == ["新题"]
    assert teacher.post(shown.url).status_code == 404
    assert "题库里都有了" in submit(teacher, twin.url, skip="1").text
    teacher.post("/" + soup(done).select_one(".done form")["action"])
    assert desk.bank.questions() == filled


def test_what_is_exported_is_what_is_filtered_and_reads_back(teacher, filled):
    history = [(it.text, it.answer, it.lesson) for it in filled if it.subject == "history"]
    for kind in ("xlsx", "docx"):
        content = teacher.get(f"/teacher/bank/export/{kind}?subject=history").content
        assert [
            (it.text, it.answer, it.lesson) for it in parse_questions(content, need_options=False).questions
        ] == history


def test_saving_an_untouched_form_changes_nothing(teacher, desk, filled):
    pictures = (Picture(PNG, "image/png"), Picture(b"", ""), Picture(PNG + b"2", "image/png"))
    odd = Question(f"{MARKUP}\n读图[图][图]", {"A": "甲\n乙", "B": "A、B两地"}, explanation="见[图]", pictures=pictures)
    desk.bank.add([replace(odd, subject="科学", lesson="第一讲", knowledge_points=("甲、乙",), difficulty=4)])
    for question in desk.bank.questions()[::-6]:
        response = submit(teacher, f"/teacher/bank/questions/{question.id}")
        assert "没有改动" in response.text and MARKUP not in response.text


def test_a_question_is_typed_and_edited_with_its_pictures(teacher, desk):
    typed = {"stem": "读图[图]，回答", "option": ["甲", "乙", "", ""], "answer": "ｂ"}
    assert "不在选项之中" in teacher.post("/teacher/bank/new", data=typed | {"answer": "C"}).text
    assert "图片须为" in teacher.post("/teacher/bank/new", data=typed, files={"picture": ("a.png", "<svg/>")}).text
    path = teacher.post("/teacher/bank/new", data=typed, files={"picture": ("a.png", PNG)}).url
    submit(teacher, path, files={"picture": ("b.png", PNG + b"2")})
    submit(teacher, path, stem="[图2]在前", explanation="[图1]在后")
    [saved] = desk.bank.questions()
    assert (saved.stem, saved.answer, saved.explanation) == ("[图]在前", "B", "[图]在后")
    shown = soup(teacher.get("/teacher/bank")).select(".card img")
    assert [picture_from_uri(it["src"]).data for it in shown] == [PNG + b"2", PNG]
    assert teacher.get("/" + soup(teacher.get(path)).select_one(".pictures img")["src"]).content == PNG + b"2"


def test_the_text_of_a_photo_is_corrected_before_it_is_imported(teacher, desk, misread):
    shown = preview(teacher, "照片.jpg", PHOTO)
    assert soup(shown).textarea.text == misread
    submit(teacher, submit(teacher, shown.url, text=QUESTION).url)
    assert [(it.options["B"], it.extra["source"]) for it in desk.bank.questions()] == [("郡县制", "照片.jpg")]


def test_a_picture_is_never_served_as_a_page(teacher, desk):
    desk.bank.add([Question("[图]", {}, pictures=(picture := Picture(MARKUP.encode(), "text/html"),))])
    assert teacher.get(f"/teacher/pictures/{picture.digest}").headers["content-type"] == "application/octet-stream"


def test_duplicates_are_merged_side_by_side(teacher, desk):
    [first] = parse_questions(QUESTION).questions
    desk.bank.add([replace(first, answer="B"), replace(first, answer="B"), replace(first, answer="C", topic="秦")])
    assert "去掉 1 道" in teacher.get("/teacher/bank/duplicates").text
    shown = soup(teacher.post("/teacher/bank/merge-copies"))
    assert [it["value"] for it in shown.select("[name=pair]")] == ["1 3", "3 1"]
    assert "没有发现" in submit(teacher, "/teacher/bank/duplicates", pair="1 3").text
    assert [(it.id, it.answer, it.topic) for it in desk.bank.questions()] == [(1, "B", "秦")]


def test_missing_lessons_and_difficulties_are_filled_in_and_nothing_else(teacher, desk, filled):
    desk.bank.edit({1: {"lesson": None, "difficulty": None}, 2: {"lesson": "h1.20"}})
    teacher.post("/teacher/bank/classify")
    teacher.post("/teacher/bank/difficulty")
    assert [it.lesson for it in desk.bank.questions([1, 2])] == ["h1.3", "h1.20"]
    assert all(("难度估计" in it.extra) == (it.difficulty is None) for it in desk.bank.questions())
    assert any(1 in ids_on(teacher, level=level, words="秦朝") for level in "易中难")
    assert "估计难度" in teacher.get("/teacher/bank/history").text


def test_papers_are_drawn_from_a_form(teacher, desk, filled):
    form = "/teacher/papers/compose"
    assert "需要 200 道题" in submit(teacher, form, count=["200", "", "", ""]).text
    assert "请填写每个大题" in submit(teacher, form, count=[""] * 4).text
    submit(teacher, form, count=["3", "", "", ""], papers="2", subject="history", difficulty="0.5", theme="改革，变法")
    submit(teacher, form, count=["3", "", "", ""], subject="history", unused="on")
    assert len({number for paper in desk.papers.listed() for number in paper.question_ids}) == 9
    submit(teacher, form, count=["2", "", "", ""], subject="history", node=["unit:h1.1", "unit:h1.5"])
    assert sorted(unit_of(it).split()[1] for it, _ in desk.papers.get(4).items) == ["第一单元", "第二单元"]


@pytest.mark.parametrize(
    ("shares", "ticked", "drawn"),
    [
        ({"h1.1": "75", "h1.5": "25"}, [], [3, 1]),
        ({"h1.1": "25"}, ["unit:h1.5"], [1, 3]),
        ({"h1.1": "0"}, ["unit:h1.5"], [0, 4]),
        ({"h1.1": "60"}, [], "加起来是 60%"),
        ({"h1.1": "60", "h1.5": "60"}, [], "加起来是 120%"),
    ],
)
def test_units_get_the_shares_that_are_typed(teacher, desk, shares, ticked, drawn):
    stems = iter("甲乙丙丁戊己庚辛")
    desk.bank.add([Question(next(stems) * 9, {}, lesson=lesson) for lesson in ("h1.1", "h1.5") * 4])
    form = {"type": "", "count": "4", "points": "5", "node": ticked}
    page = submit(teacher, "/teacher/papers/compose", share=[shares.get(it, "") for it in ("h1.1", "h1.5")], **form)
    if isinstance(drawn, str):
        assert drawn in page.text and not desk.papers.listed()
    else:
        lessons = [question.lesson for question, _ in desk.papers.get(1).items]
        assert [lessons.count("h1.1"), lessons.count("h1.5")] == drawn


def test_a_paper_is_rearranged_and_downloaded(teacher, desk, filled):
    def order():
        return [(question.id, points) for question, points in desk.papers.get(1).items]

    assert "请先勾选" in teacher.post("/teacher/papers/pick").text
    teacher.post("/teacher/papers/pick", data={"id": [3, 1, 2]})
    teacher.post("/teacher/papers/pick", data={"id": [1], "paper": 1})
    submit(teacher, "/teacher/papers/1", points=["2", "2.5", "4"], title="期中/一", step="down 3")
    assert order() == [(1, 2.5), (3, 2), (2, 4)]
    submit(teacher, "/teacher/papers/1", step="syllabus")
    offered = submit(teacher, "/teacher/papers/1", step="swap 2")
    new = int(soup(offered).select_one("[name=new]")["value"])
    teacher.post(offered.url, data={"new": new})
    submit(teacher, "/teacher/papers/1", step="remove 3")
    assert order() == [(1, 2.5), (new, 4)] and new > 3
    names = zipfile.ZipFile(io.BytesIO(teacher.get("/teacher/papers/1/download/all").content)).namelist()
    assert len(set(names)) == 8 and "期中_一（B卷）-答案与解析.docx" in names
    assert "已删除的试卷（1）" in teacher.post("/teacher/papers/1/delete").text


@pytest.mark.parametrize(
    "path",
    [f"{it}{10**30}" for it in ("bank/questions/", "papers/", "bank?page=", "bank/import/", "papers/1/swap/")]
    + ["pictures/%00", "bank/export/exe", "bank?level=x", "sources/notes?name=%00", "nowhere"],
)
def test_a_bad_address_gets_advice(teacher, path):
    response = teacher.get(f"/teacher/{path}")
    assert response.status_code in (400, 404) and re.search('class="problem">[^<]*[一-鿿]', response.text)


def test_notes_are_searched_for_the_teacher_alone(teacher, stranger):
    asked = "青河书院的创办者是\nA．朱熹\nB．柳问渠\nC．王守仁\nD．顾炎武"

    def sees(client):
        replies = [
            client.get(path) for path in ("/api/search?q=青河书院", "/api/page?title=青河书院", "/search?q=书院 青河")
        ]
        return {"以算学闻名" in it.text for it in [*replies, client.post("/api/answer", content=asked)]}

    assert "1 个条目" in teacher.post("/teacher/sources/notes", files={"files": ("../书院.md", NOTE)}).text
    assert (sees(teacher), sees(stranger)) == ({True}, {False})
    for name, data, advice in [
        ("_书院.md", "别的", "已经有"),
        ("a.exe", "MZ", "不能作为资料"),
        ("坏.docx", "PK", "docx"),
    ]:
        refused = teacher.post("/teacher/sources/notes", files=[("files", ("好.txt", NOTE)), ("files", (name, data))])
        assert refused.status_code == 400 and advice in refused.text and "/tmp" not in refused.text
    assert "好.txt" not in teacher.post("/teacher/sources/notes/remove", data={"name": "_书院.md"}).text
    assert sees(teacher) == {False}


def test_a_removed_note_leaves_no_index_behind(teacher):
    before = set(cache_folder().glob("notes/*/*"))
    teacher.post("/teacher/sources/notes", files={"files": ("书院.md", NOTE)})
    assert len(set(cache_folder().glob("notes/*/*")) - before) == 1
    teacher.post("/teacher/sources/notes/remove", data={"name": "书院.md"})
    assert set(cache_folder().glob("notes/*/*")) == before


def test_the_model_is_fetched_with_progress_and_can_be_paused(teacher, desk, monkeypatch):
    arrived, mirrors = threading.Event(), []

    def fetch(model, mirror, progress, cancel):
        mirrors.append(mirror)
        if mirror == "huggingface":
            raise InputError("no connection")
        progress("download", 2**20, 2**22)
        while not arrived.wait(0.01):
            if cancel.is_set():
                raise Cancelled

    def page_says(text):
        for _ in range(500):
            if text in teacher.get("/teacher/sources").text:
                return True
            time.sleep(0.02)
        return False

    monkeypatch.setattr(local, "fetch", fetch)
    monkeypatch.setattr(local, "status", lambda: local.Status(is_installed=True))
    monkeypatch.setattr(local, "default_reader", lambda: "local")
    teacher.post("/teacher/sources/model", data={"mirror": "huggingface"})
    assert page_says("下载没有完成")
    assert teacher.post("/teacher/sources/model", data={"mirror": "http://127.0.0.1:1"}).status_code == 400
    for _ in range(2):
        teacher.post("/teacher/sources/model")
    assert page_says("1 / 4 MB") and mirrors == ["huggingface", None]
    teacher.post("/teacher/sources/model/cancel")
    assert page_says("下载模型")
    arrived.set()
    teacher.post("/teacher/sources/model", data={"mirror": "modelscope"})
    assert page_says("正在使用") and teacher.get("/api/info").json()["reader"] == "local"
