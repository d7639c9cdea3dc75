"""Replies in the form that a harness asks for, and log-likelihoods."""

import math
import re

import pytest
from fastapi.testclient import TestClient

from gaokao_qa.web import create_app

ASKED = "秦朝在地方上全面推行\nA. 分封制\nB. 郡县制\nC. 行省制\n"
SOLVED = "唐朝的选官制度是\nA. 科举制\nB. 察举制\n答案： A\n\n"


@pytest.fixture(scope="module")
def client(starter):
    return TestClient(create_app(starter, hosts=["testserver"]))


def complete(client, prompt, **fields):
    return client.post("/v1/completions", json={"model": "gaokao-qa", "prompt": prompt} | fields).json()["choices"]


@pytest.mark.parametrize("max_tokens", [None, 20])
@pytest.mark.parametrize(
    ("instruction", "pattern"),
    [
        ("请回答单项选择题, 最后一行的格式是 '答案: $选项'. 请一步步思考.\n\n", r"答案\s*:\s*\W*([A-D])"),
        ('以下是选择题。请逐步思考，然后以"答案是 (X)"结束您的回答。\n问题：\n', r"答案是 \(?([A-J])\)?"),
        ("Answer the following question. End with 'ANSWER: $LETTER'.\n\n问题：", r"ANSWER\s*:\s*([A-D])"),
        ("请一步步思考，把字母写在 \\boxed{} 里。\n", r"\\boxed\{([A-D])\}"),
        ("请你做一道选择题，将答案写在【答案】和<eoa>之间。题目如下：", r"【答案】([A-D]) <eoa>"),
    ],
)
def test_the_reply_has_the_form_asked_for(client, instruction, pattern, max_tokens):
    fields = {"model": "gaokao-qa", "max_tokens": max_tokens}
    messages = [{"role": "user", "content": instruction + ASKED}]
    chat = client.post("/v1/chat/completions", json=fields | {"messages": messages}).json()
    for text in (chat["choices"][0]["message"]["content"], complete(client, instruction + ASKED, **fields)[0]["text"]):
        assert re.findall(pattern, text) == ["B"]


@pytest.mark.parametrize(
    ("context", "endings"),
    [
        (f"{SOLVED}{ASKED}答案：", [" A", " B", " C"]),
        (f"问题：{ASKED}答案：从A到D, 我们应选择", [" (A)分封制", " (B)郡县制", " (C)行省制"]),
    ],
)
def test_an_endings_likelihood_is_its_options_score(client, starter, context, endings):
    prompts = [client.post("/tokenize", json={"prompt": context + it}).json()["tokens"] for it in endings]
    choices = complete(client, prompts, echo=True, logprobs=1, max_tokens=1)
    likelihoods = [math.exp(sum(it["logprobs"]["token_logprobs"][len(context) : -1])) for it in choices]
    assert likelihoods == pytest.approx(list(starter.answer(ASKED).scores.values()))
    assert client.post("/detokenize", json={"tokens": prompts[0]}).json() == {"prompt": context + endings[0]}


def test_one_token_is_the_letter_with_its_rivals(client, starter):
    (choice,) = complete(client, f"{ASKED}答案：", logprobs=5, max_tokens=1)
    chances = {label: math.exp(it) for label, it in choice["logprobs"]["top_logprobs"][0].items()}
    assert choice["text"] == "B" and chances == pytest.approx(starter.answer(ASKED).scores)


def test_an_unreadable_prompt_ends_no_run_and_a_bad_token_is_refused(client):
    (choice,) = complete(client, "你好\n答案： A", echo=True, logprobs=1, max_tokens=1)
    assert set(choice["logprobs"]["token_logprobs"]) == {0}
    assert client.post("/v1/completions", json={"model": "gaokao-qa", "prompt": [-1]}).status_code in (400, 422)
