"""What the operator chose, shared by every request."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from gaokao_qa import plugins
from gaokao_qa.engine import Engine
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.explain.keycheck import Checked, pair
from gaokao_qa.index.page import Page
from gaokao_qa.plugins import Reader
from gaokao_qa.questions import Question
from gaokao_qa.solver import Solver

# A request names a method, but none of its settings, some of which are costly.
MethodName = StrEnum("MethodName", {name: name for name in plugins.names("method", "retriever")})  # type: ignore[misc]
DEFAULT_METHOD = MethodName("best")
SESSION_COOKIE = "gaokao_qa_session"


@dataclass
class Service:
    """A warm engine, and the reader that follows it, if any."""

    engine: Engine
    reader: Reader | None = None

    def answer(self, questions: Sequence[Question], method: MethodName) -> list[Checked]:
        """Each question with its answer. A reader's endpoint that fails is no fault of the request."""
        answers = self.engine.answer_all(questions, method.value, reader=self.reader)
        try:
            return pair(questions, answers)
        except InputError as error:
            if not self.reader:
                raise
            raise Refused(f"the reader failed: {error}", "reader_failed", status=502) from None

    def pages(self, title: str, source: str = "") -> list[Page]:
        """The pages of a title, from one source if it is named."""
        if pages := [page for page in self.engine.page(title) if source in ("", page.source.name)]:
            return pages
        raise Refused(f"no page {title[:100]!r}", "no_page", status=404)

    @cached_property
    def solver(self) -> Solver:
        """Loaded on first use."""
        return Solver()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    if SESSION_COOKIE in request.cookies:
        service = await run_in_threadpool(request.app.state.workbench.service_for, request)
    return service


Served = Annotated[Service, Depends(_service)]
