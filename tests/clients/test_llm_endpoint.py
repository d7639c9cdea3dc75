"""Failures, retries, and where the key may go."""

import json
import threading
from email.utils import formatdate
from urllib.parse import quote

import pytest
from llm_samples import ANSWER, QUESTION, ask, chat

from gaokao_qa.common import network
from gaokao_qa.errors import InputError
from gaokao_qa.score.readers.llm import LLMReader

KEY = "sk-made/up+0123456789abcdef"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("GAOKAO_QA_API_KEY", KEY)


@pytest.mark.parametrize(
    ("given", "path"),
    [("", "/v1/chat/completions"), ("/api/v4/", "/api/v4/chat/completions"), ("/v1/chat/completions?a=1", None)],
)
def test_the_route(serve, given, path):
    server = serve(lambda _: chat("C"))
    ask(server.url + given)
    assert server.requests[0].path == (path or given)


@pytest.mark.parametrize(
    ("response", "cause", "requests"),
    [
        (chat("无法确定"), "no single option: 无法确定", 1),
        (chat("<think>答案：A", finish="length"), "token limit", 1),
        ((200, {}, b"<html>Sign in"), "not a chat completion: <html>Sign in", 1),
        ((200, {}, b'{"choices": []}'), "not a chat completion", 1),
        ((400, {}, b"context too long"), "HTTP 400 Bad Request: context too long", 3),
        ((503, {}, b"loading"), "HTTP 503", 4),
        ((200, {"Content-Length": 99}, b"{"), "transfer failed", 4),
    ],
)
def test_a_failure_is_reported_and_not_cached(serve, response, cause, requests):
    server = serve(lambda _: response)
    result = ask(server.url)
    assert (result.status, result.scores, result.evidence, result.decided_by) == ("failed", {}, [], None)
    assert cause in result.explanation
    assert len(server.requests) == requests
    server.reply = lambda _: chat("C")
    assert ask(server.url).answer == "C"


def test_a_silent_server_times_out(serve):
    done = threading.Event()
    result = ask(serve(lambda _: done.wait(5) and chat("C")).url, timeout=0.05)
    done.set()
    assert (result.status, result.explanation) == ("failed", "timed out")


@pytest.mark.parametrize(
    ("header", "least", "most"), [("7", 7, 7), (formatdate(60, usegmt=True), 60, 60), ("?", 0.5, 1)]
)
def test_retry_after(serve, waits, monkeypatch, header, least, most):
    monkeypatch.setattr("time.time", lambda: 0)
    responses = iter([(429, {"Retry-After": header}, b""), chat("C")])
    assert ask(serve(lambda _: next(responses)).url).answer == "C"
    [wait] = waits
    assert least <= wait <= most


def test_settings_that_a_server_refuses_are_dropped_for_good(serve):
    server = serve(lambda request: (400, {}, b"no logprobs") if b"logprobs" in request.body else chat("C"))
    reader = LLMReader(server.url, "small", concurrency=1, cache=False)
    assert [answer.answer for answer in reader.read_all([(QUESTION, ANSWER)] * 3)] == ["C"] * 3
    assert [json.loads(request.body)["temperature"] for request in server.requests] == [0] * 4


@pytest.mark.parametrize(
    ("status", "headers", "advice"),
    [(401, {}, "GAOKAO_QA_API_KEY"), (404, {}, "model's name"), (429, {"Retry-After": 3600}, "wait of 3600 s")],
)
def test_a_hopeless_endpoint_stops_the_run(serve, waits, status, headers, advice):
    server = serve(lambda _: (status, headers, KEY.encode()))
    with pytest.raises(InputError, match=advice) as raised:
        list(LLMReader(server.url, "small", concurrency=1).read_all([(QUESTION, ANSWER)] * 50))
    assert len(server.requests) <= 2
    assert not waits
    assert KEY not in str(raised.value)


def test_a_refused_connection_stops_the_run(refusing_url, waits):
    with pytest.raises(InputError, match="cannot connect"):
        list(LLMReader(refusing_url, "small", concurrency=1).read_all([(QUESTION, ANSWER)] * 50))
    assert len(waits) <= 2 * network.ATTEMPTS


@pytest.mark.parametrize("echo", [KEY, KEY.replace("/", "\\/"), quote(KEY, safe=""), KEY[5:], "x" * 258 + KEY])
def test_an_echoed_key_is_neither_shown_nor_cached(serve, cache, echo):
    for response in ((500, {}, echo.encode()), (200, {}, echo.encode()), chat(f"故选C，{echo}")):
        server = serve(lambda _, response=response: response)
        explanation = ask(server.url).explanation
        assert "***" in explanation
        assert "0123" not in explanation
        assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    [entry] = cache.rglob("*.json")
    assert "0123" not in entry.read_text()


def test_no_other_variable_supplies_a_key(serve, monkeypatch):
    monkeypatch.delenv("GAOKAO_QA_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = serve(lambda _: chat("C"))
    ask(server.url)
    assert "Authorization" not in server.requests[0].headers


def test_a_malformed_key_is_refused_without_being_shown(refusing_url, monkeypatch):
    monkeypatch.setenv("GAOKAO_QA_API_KEY", f"{KEY}\n密钥")
    with pytest.raises(InputError, match="HTTP header") as raised:
        LLMReader(refusing_url, "small")
    assert KEY not in str(raised.value)


def test_redirects_are_not_followed(serve):
    other = serve(lambda _: chat("C"))
    with pytest.raises(InputError, match="redirects"):
        ask(serve(lambda _: (307, {"Location": other.url}, b"")).url)
    assert not other.requests


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_loopback_endpoint_bypasses_the_proxy(serve, monkeypatch, host):
    monkeypatch.setenv("http_proxy", serve(lambda _: chat("A")).url)
    monkeypatch.setenv("no_proxy", "")
    assert ask(serve(lambda _: chat("C")).url.replace("127.0.0.1", host)).answer == "C"


@pytest.mark.parametrize("url", ["", "localhost:8080", "http://", "http://localhost:x", "http://a:b@localhost"])
def test_bad_urls(url):
    with pytest.raises(InputError, match="URL must look like"):
        LLMReader(url, "small")
