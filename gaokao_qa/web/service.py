"""What the operator chose, shared by every request."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import groupby
from threading import Event
from typing import Annotated, Protocol, runtime_checkable

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from gaokao_qa import plugins
from gaokao_qa.answer import Answer
from gaokao_qa.engine import Engine, blind
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.explain.conclusion import conclude
from gaokao_qa.explain.keycheck import Checked
from gaokao_qa.index.page import Page
from gaokao_qa.plugins import Reader
from gaokao_qa.questions import Question
from gaokao_qa.solver import Solver

# A request names a method, but none of its settings, some of which are costly.
MethodName = StrEnum("MethodName", {name: name for name in plugins.names("method", "retriever")})  # type: ignore[misc]
DEFAULT_METHOD = MethodName("best")
SESSION_COOKIE = "gaokao_qa_session"
_shared_solver = cache(Solver)


@runtime_checkable
class _Stoppable(Protocol):
    def until(self, cancel: Event) -> Reader:
        """The same reader, whose work ends in Cancelled once the event is set."""


@runtime_checkable
class _Explaining(Protocol):
    def explained(self, question: Question, answer: Answer) -> Answer:
        """The answer with a 解析 in prose."""


@dataclass
class Service:
    """A warm engine, and the reader that follows it, if any."""

    engine: Engine
    reader: Reader | None = None
    takes_model: bool = True  # whether a local model that is fetched while it runs becomes its reader

    @property
    def has_prose(self) -> bool:
        """Whether its reader can write a 解析."""
        return isinstance(self.reader, _Explaining)

    def answer(self, questions: Sequence[Question], method: MethodName) -> list[Checked]:
        """Each question with its answer."""
        return list(self.answers(questions, method))

    def answers(
        self,
        questions: Sequence[Question],
        method: MethodName,
        read: int | None = None,
        prose: Collection[int] = (),
        cancel: Event | None = None,
    ) -> Iterator[Checked]:
        """The same, lazily. A reader's endpoint that fails is no fault of the request.

        The reader revises the first `read` answers, by default all, and revises and explains those at the places in
        `prose`. It stops, with Cancelled, once `cancel` is set.
        """
        reader = self.reader
        if cancel and isinstance(reader, _Stoppable):
            reader = reader.until(cancel)
        explained = set(prose) if self.has_prose else set()

        def is_read(at: int) -> bool:
            return bool(reader) and (read is None or at < read or at in explained)

        for uses_reader, run in groupby(range(len(questions)), is_read):
            places = list(run)
            asked = [questions[at] for at in places]
            answers = self.engine.answer_all(asked, method.value, reader=reader if uses_reader else None)
            try:
                for at, question, answer in zip(places, asked, answers, strict=True):
                    if at in explained and isinstance(reader, _Explaining):
                        answer = _with_prose(reader, blind(question), answer)
                    yield Checked(question, answer)
            except InputError as error:
                if not uses_reader:
                    raise
                raise Refused(f"the reader failed: {error}", "reader_failed", status=502, advice=error.advice) from None

    def pages(self, title: str, source: str = "") -> list[Page]:
        """The pages of a title, from one source if it is named."""
        if pages := [page for page in self.engine.page(title) if source in ("", page.source.name)]:
            return pages
        raise Refused(f"no page {title[:100]!r}", "no_page", status=404)

    @property
    def solver(self) -> Solver:
        """Loaded on first use."""
        return _shared_solver()


def _with_prose(reader: _Explaining, question: Question, answer: Answer) -> Answer:
    if not answer.scores or answer.kind == "math":
        return answer
    return conclude(question, reader.explained(question, answer))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    if SESSION_COOKIE in request.cookies:
        service = await run_in_threadpool(request.app.state.workbench.service_for, request)
    return service


Served = Annotated[Service, Depends(_service)]
