"""Turns the offline engine's answers into a language model's."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import httpx

from gaokao_qa.answer import Answer, Status
from gaokao_qa.common import network
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm import cache
from gaokao_qa.score.readers.llm.completion import ReplyError
from gaokao_qa.score.readers.llm.endpoint import Endpoint
from gaokao_qa.score.readers.llm.excerpts import check_citations
from gaokao_qa.score.readers.llm.prompt import select_evidence, write_prompt
from gaokao_qa.score.readers.llm.reply import parse_reply


class LLMReader:
    """Asks `model` at `url` to choose from the engine's evidence, or with `closed_book` from its own knowledge."""

    def __init__(
        self,
        url: str,
        model: str,
        *,
        closed_book: bool = False,
        concurrency: int = 4,
        timeout: float = 120,
        cache: bool = True,
        max_tokens: int = 4096,
    ) -> None:
        if not model.strip():
            raise InputError("the LLM reader needs the name of a model")
        if concurrency < 1 or max_tokens < 1 or not 0 < timeout < 10**6:
            raise InputError("the LLM reader's concurrency, timeout and token limit must be positive and finite")
        self.name = "llm-closed-book" if closed_book else "llm"
        self._endpoint = Endpoint(url, model, max_tokens)
        self._closed_book, self._concurrency, self._timeout = closed_book, concurrency, timeout
        self._cached_as = (str(self._endpoint.url), model, max_tokens) if cache else None

    def read_all(self, items: Iterable[tuple[Question, Answer]]) -> Iterator[Answer]:
        """The model's answers, lazily and in order. Raises InputError if the endpoint cannot serve any question."""
        with network.connect(self._endpoint.url, self._concurrency, self._timeout) as client:
            yield from network.concurrently(partial(self._read, client), items, self._concurrency)

    def _read(self, client: httpx.Client, item: tuple[Question, Answer]) -> Answer:
        question, answer = item
        if not answer.scores or answer.kind == "math":
            return answer
        try:
            return self._ask(client, question, answer)
        except ReplyError as error:
            return replace(answer, scores={}, status="failed", evidence=[], decided_by=None, explanation=str(error))

    def _ask(self, client: httpx.Client, question: Question, answer: Answer) -> Answer:
        given = [] if self._closed_book else select_evidence(answer)
        prompt = write_prompt(question, given)
        entry = cache.entry(self._cached_as, prompt) if self._cached_as else None
        stored = cache.load(entry) if entry else None
        completion = stored or self._endpoint.complete(client, prompt)
        try:
            reply = parse_reply(completion.text, question.options, answer.kind == "negative")
        except ReplyError as error:
            raise ReplyError(f"cut off at the token limit; {error}" if completion.cut_off else error) from None
        if entry and not stored:
            cache.store(entry, completion)
        explanation, cited = check_citations(reply.explanation, given)
        status: Status = "ok" if cited else "no_evidence"
        return replace(
            answer,
            scores=completion.scores(list(question.options), reply.choice, reply.position),
            status="needs_figure" if answer.status == "needs_figure" else status,
            evidence=cited,
            decided_by="model",
            explanation=explanation or None,
        )
