"""The web page. The server renders all HTML; the page's script only fetches it and puts it in place."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from gaokao_qa.errors import InputError
from gaokao_qa.explain.keycheck import measured, tally
from gaokao_qa.retrieve.search import query_terms
from gaokao_qa.web.limits import LIMITS
from gaokao_qa.web.rendering import TEMPLATES, problem, render
from gaokao_qa.web.service import Served
from gaokao_qa.web.uploads import Asked, answer_upload

router = APIRouter(include_in_schema=False)


@router.get("/")
def home(request: Request, service: Served) -> HTMLResponse:
    """The form."""
    return render(
        request, "home.html", index=service.engine.index, reader=service.reader, limits=LIMITS, measured=measured()
    )


@router.get("/answers.css")
def style() -> Response:
    """The style that the page shares with saved papers."""
    return Response(TEMPLATES.get_template("answers.css").render(), media_type="text/css")


@router.post("/results")
async def results(request: Request, service: Served, asked: Annotated[Asked, Query()]) -> HTMLResponse:
    """The answers to a pasted or uploaded paper."""
    try:
        upload = await answer_upload(request, service, asked)
    except (InputError, HTTPException) as error:
        return problem(request, error)
    return await run_in_threadpool(render, request, "results.html", upload=upload, counts=tally(upload.paper))


@router.get("/page")
def page(request: Request, service: Served, title: str, source: str = "", quote: str = "") -> HTMLResponse:
    """The articles of a title, with the quoted evidence marked."""
    try:
        return render(request, "page.html", title=title, pages=service.pages(title, source), quote=quote)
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
