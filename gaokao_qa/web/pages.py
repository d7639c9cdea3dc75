"""The web page. The server renders all HTML; the page's script only fetches it and puts it in place."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from gaokao_qa.errors import InputError
from gaokao_qa.explain.keycheck import Checked, measured, tally
from gaokao_qa.export.advice import advice
from gaokao_qa.export.edition import Edition
from gaokao_qa.export.output import printable
from gaokao_qa.plugins import name_of
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.binary import is_printed
from gaokao_qa.retrieve.search import query_terms
from gaokao_qa.solver.solution import Solution
from gaokao_qa.web.limits import LIMITS
from gaokao_qa.web.rendering import TEMPLATES, problem, render
from gaokao_qa.web.service import Served, Service
from gaokao_qa.web.turns import at_once, in_turns, watching
from gaokao_qa.web.uploads import Asked, answer_upload, answers_in_turn, printed_document, read_upload

router = APIRouter(include_in_schema=False)
_OPENS_WITH_A_DECIMAL = re.compile(r"\d+\.\d(?!.*\n\s*2[.．、])", re.DOTALL)  # 1.5吨, with no second question


@router.get("/")
def home(request: Request, service: Served) -> HTMLResponse:
    """The form."""
    figures = measured(name_of(service.reader) if service.reader else "")
    return render(request, "home.html", service=service, limits=LIMITS, measured=figures)


@router.get("/answers.css")
def style() -> Response:
    """The style that the page shares with saved papers."""
    return Response(TEMPLATES.get_template("answers.css").render(), media_type="text/css")


@router.post("/results")
async def results(request: Request, service: Served, asked: Annotated[Asked, Query()]) -> HTMLResponse:
    """The answers to a pasted or uploaded paper, or else to math word problems. A photo first comes back as text."""
    try:
        data = await request.body()
        document = await at_once(request, is_printed(data), partial(printed_document, data, asked.name or "<body>"))
        if document and document.recognised and document.text:
            return render(request, "recognised.html", text=document.text)
        upload = await answer_upload(request, service, asked, document)
    except InputError as error:
        solved = await _solved(request, service, asked) if error.code == "no_options" else []
        return render(request, "solved.html", solved=solved) if solved else problem(request, error)
    except HTTPException as error:
        return problem(request, error)
    shown = {"upload": upload, "counts": tally(upload.paper), "has_prose": service.has_prose}
    return await at_once(request, upload.is_long, partial(render, request, "results.html", **shown))


class AskedRevision(Asked):
    """`only` is the place of the one question that is wanted."""

    only: Annotated[int | None, Field(ge=0)] = None


@router.post("/results/revised")
async def revised(request: Request, service: Served, asked: Annotated[AskedRevision, Query()]) -> Response:
    """The reader's answers as they come: JSON lines, with the `html` of the card `at` a place, or a `problem`."""
    questions, first = (await read_upload(request, asked)).questions, asked.only or 0
    if asked.only is not None:
        questions, asked = questions[first : first + 1], AskedRevision(method=asked.method, prose=[0])

    def line(at: int, item: Checked) -> bytes:
        card = TEMPLATES.get_template("revised.html").render(
            item=Edition("", [item]).items[0], has_prose=service.has_prose
        )
        return orjson.dumps({"at": at, "html": printable(card)}, option=orjson.OPT_APPEND_NEWLINE)

    async def lines() -> AsyncIterator[bytes]:
        places = count(first)
        try:
            async for some in answers_in_turn(request, service, asked, questions):
                yield b"".join(line(next(places), item) for item in some)
        except InputError as error:
            yield orjson.dumps({"problem": advice(error)}, option=orjson.OPT_APPEND_NEWLINE)
        except ClientDisconnect:
            pass

    return StreamingResponse(lines(), media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})


async def _solved(request: Request, service: Service, asked: Asked) -> list[tuple[Question, Solution]]:
    """Nothing, unless the solver finds an equation for one of the questions."""
    questions = [Question(text := (await request.body()).decode(errors="replace").strip(), {})]
    if not _OPENS_WITH_A_DECIMAL.match(text):
        with suppress(InputError):  # as when a lone problem has no number before it
            questions = (await read_upload(request, asked, need_options=False)).questions
    with watching(request) as gone:
        solving = ((question, _solution(service, question)) for question in questions)
        turns = in_turns(request, solving, len(questions), gone, uses_reader=False)
        solved = [pair async for some in turns for pair in some]
    return solved if any(solution.values or solution.confidence for _, solution in solved) else []


def _solution(service: Service, question: Question) -> Solution:
    try:
        return service.solver.solve(question.stem)
    except InputError as error:
        return Solution("none", reason=str(error))


@router.get("/page")
def page(request: Request, service: Served, title: str, source: str = "", quote: str = "") -> HTMLResponse:
    """The articles of a title, with the quoted evidence marked."""
    try:
        pages = service.pages(title, source)
        return render(request, "page.html", title=title, pages=pages, quote=quote, find=service.engine.index.find)
    except InputError as error:
        return problem(request, error)


@router.get("/search")
def search(request: Request, service: Served, q: str = "") -> HTMLResponse:
    """The articles that a query finds."""
    try:
        hits = service.engine.search(q)
        return render(
            request, "search.html", title=q, hits=hits, terms=[*q.split(), *query_terms(service.engine.index, q)]
        )
    except InputError as error:
        return problem(request, error)
