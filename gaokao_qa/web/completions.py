"""OpenAI's text completions, with the log-likelihoods by which harnesses score multiple-choice tasks.

A token is a character and its number is its code point. The tokenizer routes, in vLLM's form, tell a harness so.
"""

import time
import uuid
from functools import cache, partial
from math import log
from typing import Annotated

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field

from gaokao_qa.answer import Answer
from gaokao_qa.errors import InputError
from gaokao_qa.questions import last_question
from gaokao_qa.questions.prompts import answer_form, chosen_place
from gaokao_qa.web.chat import DECLINED, EXAMPLE, MODELS, Json, answered, method_of, reply, usage_of
from gaokao_qa.web.limits import LIMITS
from gaokao_qa.web.service import MethodName, Served, Service

router = APIRouter(tags=["OpenAI-compatible"])
END_OF_TEXT = "\x04"
_LEAST_CHANCE = 1e-12


def _not_a_surrogate(point: int) -> int:
    return 0xFFFD if 0xD800 <= point < 0xE000 else point


Tokens = list[Annotated[int, Field(ge=0, le=0x10FFFF), AfterValidator(_not_a_surrogate)]]
_BATCH = Field(max_length=LIMITS.questions)


class Completion(BaseModel):
    """Other fields, such as `temperature`, are accepted and have no effect."""

    model: Annotated[str, Field(examples=list(MODELS))]
    prompt: Annotated[
        str | Tokens | Annotated[list[str], _BATCH] | Annotated[list[Tokens], _BATCH],
        Field(examples=[EXAMPLE]),
    ]
    echo: bool = False
    logprobs: int | None = None
    stop: str | list[str] | None = None
    max_tokens: Annotated[int | None, Field(ge=0)] = None

    @property
    def prompts(self) -> list[str]:
        """Each prompt as text."""
        if isinstance(self.prompt, str):
            return [self.prompt]
        batch: list[str | Tokens] = [it for it in self.prompt if not isinstance(it, int)]
        batch = batch or [[it for it in self.prompt if isinstance(it, int)]]
        return [it if isinstance(it, str) else "".join(map(chr, it)) for it in batch]


class Text(BaseModel):
    """What is to be cut into tokens."""

    prompt: str


class Tokenized(BaseModel):
    """A text's code points."""

    tokens: Tokens


@router.post("/v1/completions")
def complete(service: Served, asked: Completion) -> Json:
    """Continue each prompt with its answer; or with `echo`, score the choice that it already ends in."""
    answer_to = cache(partial(_answer, service, method_of(asked.model)))  # a harness sends a prompt for each option
    prompts = asked.prompts
    choices, written = [], 0
    for number, prompt in enumerate(prompts):
        place = chosen_place(prompt) if asked.echo else None
        answer = answer_to(prompt[:place])
        added = _continuation(asked, prompt, answer, has_choice=place is not None)
        echoed = prompt if asked.echo else ""
        text = echoed + added
        written += len(added)
        if place is None and answer and answer.answer and answer.answer in added:
            place = len(echoed) + added.index(answer.answer)
        logprobs = None if asked.logprobs is None else _logprobs(text, place, answer)
        choices.append({"index": number, "text": text, "finish_reason": "stop", "logprobs": logprobs})
    usage = usage_of(sum(map(len, prompts)), written)
    head = {"id": f"cmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": asked.model}
    return head | {"object": "text_completion", "choices": choices, "usage": usage}


@router.get("/tokenizer_info")
async def tokenizer_info() -> Json:
    """The one special token."""
    return {"eos_token": END_OF_TEXT, "bos_token": None, "pad_token": None}


@router.post("/tokenize")
def tokenize(text: Text) -> Tokenized:
    """A text's tokens."""
    return Tokenized(tokens=list(map(ord, text.prompt)))


@router.post("/detokenize")
def detokenize(tokenized: Tokenized) -> Text:
    """The text of some tokens."""
    return Text(prompt="".join(map(chr, tokenized.tokens)))


def _answer(service: Service, method: MethodName, prompt: str) -> Answer | None:
    try:
        question = last_question(prompt)
    except InputError:
        return None
    answer = answered(service, question, method)
    return answer if answer.answer else None


def _continuation(asked: Completion, prompt: str, answer: Answer | None, has_choice: bool) -> str:
    if asked.max_tokens == 0:
        return ""
    if asked.echo and (has_choice or asked.max_tokens == 1):
        return END_OF_TEXT  # a harness drops one token from the end
    return reply(answer, asked.stop, asked.max_tokens, answer_form(prompt)) if answer else DECLINED


def _logprobs(text: str, place: int | None, answer: Answer | None) -> Json:
    """The letter at `place` has its option's probability, and every other token is certain."""
    own, alternatives = [0.0] * len(text), [{token: 0.0} for token in text]
    if answer and place is not None:
        alternatives[place] = {label: log(max(score, _LEAST_CHANCE)) for label, score in answer.scores.items()}
        own[place] = alternatives[place].get(text[place], log(_LEAST_CHANCE))
    return {"tokens": [*text], "token_logprobs": own, "top_logprobs": alternatives, "text_offset": [*range(len(text))]}
