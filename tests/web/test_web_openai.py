"""The /v1 API, through the real client."""

import re

import openai
import pytest
from web_samples import QUESTION, SENTENCE

SOLVED = "西周推行的是\nA. 分封制\nB. 科举制\nC. 察举制\nD. 内阁制\n答案：A\n\n"
BENCH = "请你做一道历史选择题\n你将从A，B，C，D中选出正确的答案。\n例如：【答案】: A <eoa>\n题目如下："


@pytest.fixture(scope="module")
def api(client):
    http = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=str(client.base_url.join("/v1")), api_key="-", max_retries=0, http_client=http) as it:
        yield it


def ask(api, content=QUESTION, model="gaokao-qa", before=(), **more):
    return api.chat.completions.create(model=model, messages=[*before, {"role": "user", "content": content}], **more)


def test_each_listed_model_is_a_method(api):
    methods = [ask(api, model=model.id).gaokao_qa["method"] for model in api.models.list()]
    assert methods == ["best+dictated", "paper+dictated", "bm25+dictated"]
    assert api.models.retrieve("gaokao-qa-bm25").id == "gaokao-qa-bm25"


@pytest.mark.parametrize(
    "prompt",
    [
        BENCH + QUESTION,
        f"以下是中国关于历史考试的单项选择题，请选出其中的正确答案。\n\n{SOLVED}{QUESTION}\n答案：",
        [{"type": "text", "text": part} for part in QUESTION.split("\n", 1)],
    ],
)
def test_the_last_question_is_answered_at_both_ends_of_the_reply(api, small_engine, prompt):
    earlier = [{"role": "user", "content": SOLVED}, {"role": "assistant", "content": "A"}]
    completion = ask(api, prompt, before=earlier, temperature=0, seed=1)
    text = completion.choices[0].message.content
    assert text.endswith("【答案】B <eoa>")
    assert re.search("[A-Z]", text)[0] == "B"
    assert f"{SENTENCE}（《郡县制》，模型撰写）" in text
    assert completion.gaokao_qa["concepts"] == small_engine.answer(QUESTION).concepts


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"stop": ["\n", ""]}, "【答案】B <eoa>"),
        ({"max_tokens": 32}, "【答案】B <eoa>"),
        ({"stop": "<eoa>"}, "【答案】B"),
        ({"max_completion_tokens": 1}, "B"),
    ],
)
def test_a_limit_shortens_the_reply_but_keeps_the_answer(api, limits, expected):
    assert [choice.message.content for choice in ask(api, n=2, **limits).choices] == [expected] * 2


def test_streaming_gives_the_same_reply_and_usage(api):
    whole = ask(api)
    *chunks, last = ask(api, stream=True, stream_options={"include_usage": True})
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole.choices[0].message.content
    assert (chunks[-1].choices[0].finish_reason, last.usage) == ("stop", whole.usage)


@pytest.mark.parametrize("prompt", ["你好", ""])
def test_a_declined_prompt_holds_no_letter_to_score(api, prompt):
    message = ask(api, prompt).choices[0].message
    assert message.refusal
    assert not re.search("[A-Za-z]", message.content)


def test_a_picture_makes_the_answer_a_guess(api):
    parts = [{"type": "text", "text": QUESTION}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    assert "只是猜测" in ask(api, parts).choices[0].message.content


def test_errors_are_the_clients_own(api):
    with pytest.raises(openai.NotFoundError, match="choose from gaokao-qa"):
        ask(api, model="other")
    with pytest.raises(openai.BadRequestError) as raised:
        ask(api, n=0)
    assert (raised.value.type, raised.value.param) == ("invalid_request_error", "n")
    with pytest.raises(openai.BadRequestError, match="no user message"):
        api.chat.completions.create(model="gaokao-qa", messages=[])
    with pytest.raises(openai.InternalServerError, match="no letter"):
        ask(api, f"乱答{QUESTION}")
