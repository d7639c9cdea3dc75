"""The OpenAI-compatible API, through which harnesses test the engine as a model."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from gaokao_qa.answer import Answer
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.export import chinese
from gaokao_qa.questions import Question, last_question
from gaokao_qa.questions.prompts import answer_form
from gaokao_qa.web.service import DEFAULT_METHOD, MethodName, Served, Service

router = APIRouter(prefix="/v1", tags=["OpenAI-compatible"])
MODELS = {"gaokao-qa" + ("" if method is DEFAULT_METHOD else f"-{method}"): method for method in MethodName}
Json = dict[str, Any]
EXAMPLE = "秦朝在地方上推行\nA. 分封制\nB. 郡县制\n答案："
DECLINED = "无法作答：没有读到一道可以回答的选择题。"  # holds no letter that a scorer could take for a choice


class Part(BaseModel):
    """Text, or something that the engine cannot read, such as a picture."""

    type: str
    text: str = ""


class Message(BaseModel):
    """One turn of the conversation."""

    role: str
    content: str | list[Part] | None = None

    @property
    def parts(self) -> list[Part]:
        """The content in its general form."""
        return self.content if isinstance(self.content, list) else [Part(type="text", text=self.content or "")]

    @property
    def text(self) -> str:
        """The text parts, joined."""
        return "\n".join(part.text for part in self.parts if part.text)


class Chat(BaseModel):
    """Other fields, such as `temperature`, are accepted and have no effect. A token is a character."""

    model: Annotated[str, Field(examples=list(MODELS))]
    messages: Annotated[list[Message], Field(examples=[[{"role": "user", "content": EXAMPLE}]])]
    stream: bool | None = False
    stream_options: dict[str, bool | None] | None = None
    n: Annotated[int | None, Field(ge=1, le=16)] = 1
    stop: str | list[str] | None = None
    max_tokens: Annotated[int | None, Field(ge=1)] = None
    max_completion_tokens: Annotated[int | None, Field(ge=1)] = None


@router.get("/models")
async def models() -> Json:
    """One model for each method."""
    return {"object": "list", "data": [await model(name) for name in MODELS]}


@router.get("/models/{name}")
async def model(name: str) -> Json:
    """One of the models."""
    method_of(name)
    return {"id": name, "object": "model", "created": 0, "owned_by": "gaokao-qa"}


@router.post("/chat/completions", response_model=None)
def complete(service: Served, chat: Chat) -> Json | Response:
    """Answer the last question of the last user message. The reply ends in the form asked for, or `【答案】C <eoa>`."""
    message, details = _respond(service, chat)
    indexes = range(chat.n or 1)
    usage = usage_of(sum(len(it.text) for it in chat.messages), len(message["content"]) * len(indexes))
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": chat.model}
    if not chat.stream:
        choices = [{"index": at, "message": message, "finish_reason": "stop", "logprobs": None} for at in indexes]
        return head | {"object": "chat.completion", "choices": choices, "usage": usage, "gaokao_qa": details}
    steps: list[Json] = [{"delta": message, "finish_reason": None}, {"delta": {}, "finish_reason": "stop"}]
    chunks: list[Json] = [{"choices": [{"index": at} | step]} for step in steps for at in indexes]
    if (chat.stream_options or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    events = [*(orjson.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks), b"[DONE]"]
    return Response(b"".join(b"data: %s\n\n" % event for event in events), media_type="text/event-stream")


def usage_of(read: int, written: int) -> Json:
    """A reply's `usage`, from these counts of characters."""
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def method_of(name: str) -> MethodName:
    """The method that a model's name stands for."""
    if name not in MODELS:
        message = f"no model {name[:100]!r}; choose from {', '.join(MODELS)}"
        raise Refused(message, "model_not_found", status=404, advice="没有这个模型。")
    return MODELS[name]


def _respond(service: Service, chat: Chat) -> tuple[Json, Json | None]:
    """An unreadable question is declined, not refused with an error, which would end a harness's whole run."""
    method, declined = method_of(chat.model), {"role": "assistant", "content": DECLINED}
    if not (asked := next((it for it in reversed(chat.messages) if it.role == "user"), None)):
        raise InputError("messages holds no user message", "no_message", advice="没有收到题目。")
    try:
        question = last_question(asked.text)
    except InputError as error:
        return declined | {"refusal": str(error)}, None
    if any(part.type != "text" for part in asked.parts):
        question = replace(question, needs_figure=True)
    answer = answered(service, question, method)
    if answer.answer is None:
        return declined | {"refusal": answer.explanation}, answer.to_json()
    form = answer_form("\n".join(it.text for it in chat.messages if it.role != "assistant"))
    content = reply(answer, chat.stop, chat.max_completion_tokens or chat.max_tokens, form)
    return {"role": "assistant", "content": content, "refusal": None}, answer.to_json()


def answered(service: Service, question: Question, method: MethodName) -> Answer:
    """A question's answer, unless the reader failed."""
    answer = service.answer([question], method)[0].answer
    if answer.status == "failed":
        raise Refused(f"the reader failed: {answer.explanation}", "reader_failed", status=502)
    return answer


def reply(answer: Answer, stop: str | Sequence[str] | None, max_characters: int | None, form: str | None = None) -> str:
    """The fullest reply that a stop sequence or the length limit would not cut, since a cut would lose the answer.

    Some scorers take the first capital letter and others the last, so the choice stands at both ends. The last
    line takes the `form` that the prompt asks for.
    """
    letter = answer.answer or ""
    evidence = [chinese.cited(it) for it in answer.evidence if it.option in letter and it.stance != "background"]
    reasons = "".join([f"{chinese.choice(answer)}。", *chinese.cautions(answer), answer.explanation or "", *evidence])
    closings = [form.format(letter)] if form else [f"【答案】{letter} <eoa>", f"【答案】{letter}"]
    stops = [stop] if isinstance(stop, str) else stop or []
    for text in [f"答案是{letter}。\n【解析】{reasons} <eoe>\n{closings[0]}", *closings]:
        if len(text) <= (max_characters or len(text)) and not any(it and it in text for it in stops):
            return text
    return letter
