"""Hosted services, each played by a mock of what its users report."""

import json
import socket
import threading
import time

import httpx
import pytest
from llm_samples import ANSWER, QUESTION, ask, chat, prompt_of

from gaokao_qa.common import network
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm import LLMReader


def refusal(status, code, message):
    return status, {}, json.dumps({"error": {"code": code, "message": message}}).encode()


def run(server, stems, concurrency=1):
    items = [(Question(stem, QUESTION.options), ANSWER) for stem in stems]
    return list(LLMReader(server.url, "small", concurrency=concurrency, cache=False).read_all(items))


def sent(server):
    return [json.loads(request.body) for request in server.requests]


def test_thinking_is_switched_off_for_a_service_that_demands_it(serve):
    def dashscope(request):
        if json.loads(request.body).get("enable_thinking") is False:
            return chat("C")
        message = "parameter.enable_thinking must be set to false for non-streaming calls"
        return refusal(400, "invalid_parameter_error", message)

    server = serve(dashscope)
    assert [it.answer for it in run(server, "甲乙丙")] == ["C"] * 3
    assert len(server.requests) == 4
    assert all(request["logprobs"] and request["temperature"] == 0 for request in sent(server))


def test_an_account_limited_to_one_request_at_a_time_gets_every_answer(serve):
    busy, refused = threading.Lock(), []

    def one_at_a_time(_):
        if not busy.acquire(blocking=False):
            refused.append(True)
            return refusal(429, "1302", "您当前使用该API的并发数过高")
        time.sleep(0.02)
        busy.release()
        return chat("C")

    assert [it.answer for it in run(serve(one_at_a_time), ["题"] * 12, concurrency=4)] == ["C"] * 12
    assert 0 < len(refused) <= 6


@pytest.mark.parametrize(
    "response",
    [
        refusal(400, "data_inspection_failed", "Input data may contain inappropriate content."),
        refusal(400, "1301", "系统检测到输入或生成内容可能包含不安全或敏感内容"),
        refusal(400, "invalid_request_error", "Content Exists Risk"),
        chat("答案：A", finish="content_filter"),
    ],
)
def test_a_content_filter_fails_its_question_by_name_and_changes_nothing(serve, response):
    server = serve(lambda request: response if "禁" in prompt_of(request) else chat("C"))
    refused, answered = run(server, "禁乙")
    assert (refused.status, answered.answer) == ("failed", "C")
    assert "content filter" in refused.explanation
    assert [request["logprobs"] for request in sent(server)] == [True, True]


def test_a_setting_that_was_dropped_on_a_guess_comes_back(serve):
    responses = iter([refusal(400, "9", "try later"), chat("C"), chat("C")])
    run(server := serve(lambda _: next(responses)), "甲乙")
    assert ["logprobs" in request for request in sent(server)] == [True, False, True]


def test_only_the_setting_that_is_named_is_dropped(serve):
    refused = refusal(400, "unsupported_value", "'temperature' does not support 0 with this model")
    run(server := serve(lambda request: refused if b"temperature" in request.body else chat("C")), "甲乙")
    assert [("temperature" in it, "logprobs" in it) for it in sent(server)] == [(True, True), *[(False, True)] * 2]


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (refusal(429, "1113", "余额不足或无可用资源包,请充值。"), "balance"),
        (refusal(429, 1113, ""), "balance"),
        (refusal(429, "insufficient_quota", "You exceeded your current quota"), "balance"),
        (refusal(400, "Arrearage", "Access denied"), "balance"),
        (refusal(400, "invalid_request_error", "Model Not Exist"), "model's name"),
        (refusal(400, "1211", "模型不存在，请检查模型代码。"), "model's name"),
    ],
)
def test_an_empty_balance_or_a_wrong_model_stops_the_run_at_once(serve, waits, response, advice):
    server = serve(lambda _: response)
    with pytest.raises(InputError, match=advice):
        run(server, ["题"] * 12)
    assert (len(server.requests), waits) == (1, [])


def test_a_socks_proxy_is_used(monkeypatch):
    """The proxy itself plays the endpoint, whose name no resolver is asked for."""
    asked = []

    def proxy(listener):
        with listener.accept()[0] as connection:
            connection.recv(99)
            connection.sendall(b"\5\0")
            asked.append(connection.recv(99))
            connection.sendall(b"\5\0\0\1" + bytes(6))
            connection.recv(999)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")

    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=proxy, args=(listener,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        with network.connect(url := httpx.URL("http://model.invalid/"), 1, 5) as client:
            assert client.get(url).text == "ok"
    assert b"model.invalid" in asked[0]


def test_a_rate_limit_is_waited_out_for_a_minute(serve, waits):
    assert ask(serve(lambda _: refusal(429, "rate_limit", "slow down")).url).status == "failed"
    assert 60 < sum(waits) < 70
