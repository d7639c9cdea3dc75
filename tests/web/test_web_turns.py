"""Requests that are long, abandoned or interrupted, and what else the answering page does besides choosing."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
from web_samples import PAPER, QUESTION, Stepped
from workbench import serving

from gaokao_qa.web import create_app

LONG = "\n".join(f"{number}．{QUESTION}" for number in range(1, 101)).encode()


def send(client, path, body, length=None, headers=""):
    """A request whose reply is never read."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {length or len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


def test_short_requests_overtake_long_ones_which_stop_when_abandoned(small_engine, monkeypatch, caplog):
    app, begun, release = create_app(small_engine), threading.Event(), threading.Event()
    answer_all, answered = small_engine.answer_all, []

    def stuck_if_long(questions, *others, **settings):
        for answer in answer_all(questions, *others, **settings):
            if len(questions) > 3:
                answered.append(answer)
                begun.set()
                release.wait(60)
            time.sleep(0.06)  # longer than a turn
            yield answer

    monkeypatch.setattr(small_engine, "answer_all", stuck_if_long)
    with serving(app) as client:
        with ExitStack() as waiting:
            for _ in range(45):
                waiting.enter_context(send(client, "/api/answer", LONG))
            assert begun.wait(30)
            assert [client.post("/api/answer", content=it, timeout=30).status_code for it in (QUESTION, PAPER)] == [
                200
            ] * 2
        client.get("/api/info")
        release.set()
    assert len(answered) < 20 and not caplog.records


@pytest.mark.parametrize("path", ["/api/answer", "/results", "/results/revised"])
def test_a_model_stops_reading_for_a_client_that_has_left(small_engine, path, caplog):
    with serving(create_app(small_engine, model := Stepped())) as client:
        model.steps.release()
        with send(client, path, PAPER.encode()):
            while not model.seen:
                time.sleep(0.01)
            time.sleep(0.2)
    assert model.seen == {1} and not caplog.records


def test_an_interrupted_upload_logs_nothing(small_engine, caplog):
    form = "Content-Type: multipart/form-data; boundary=x\r\n"
    with serving(create_app(small_engine)) as client:
        for path in ("/api/answer", "/results", "/results/revised", "/v1/completions"):
            for headers in ("", form):
                send(client, path, b"--x\r\n", 5000, headers).close()
        assert client.get("/api/info").status_code == 200
    assert not caplog.records


def test_a_failing_model_is_named_and_the_instant_answers_need_none(client):
    assert "把握" in client.post("/results?read=0", content="断线" + QUESTION).text
    assert "没有响应" in client.post("/results/revised", content="断线" + QUESTION).json()["problem"]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("一本书有240页，小明看了它的25%，还剩多少页没有看？", ["180"]),
        ("1．3x+2=11\n2．一堆煤有60吨，用去25%，还剩多少吨？", ["x=3", "45"]),
        ("1.5+2.5", ["4"]),
        ("1.5吨煤，用去0.3吨，还剩多少吨？", ["1.2"]),
    ],
)
def test_word_problems_are_solved(plain_client, text, answers):
    html = plain_client.post("/results", content=text).text
    assert all(f'"choice">答案 {answer}' in html for answer in answers)


def test_a_history_question_without_options_is_not_taken_for_math(plain_client):
    assert "没有找到选项" in plain_client.post("/results", content="1840年到1842年的鸦片战争有什么影响？").text


def test_scripts_keep_their_type_where_the_system_says_otherwise():
    script = "import mimetypes as m; m.add_type('text/plain', '.js'); import gaokao_qa.web; print(m.guess_type('a.js'))"
    assert "text/javascript" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
