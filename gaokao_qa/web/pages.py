"""The web page. The server renders all HTML; the page's script only fetches it and puts it in place."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from gaokao_qa.errors import InputError, Refused
from gaokao_qa.explain.keycheck import measured, tally
from gaokao_qa.export.advice import advice
from gaokao_qa.export.answered import templates
from gaokao_qa.export.output import printable
from gaokao_qa.retrieve.search import query_terms
from gaokao_qa.web.limits import LIMITS
from gaokao_qa.web.refusals import code_of, status_of
from gaokao_qa.web.service import Served
from gaokao_qa.web.uploads import Asked, answer_upload

router = APIRouter(include_in_schema=False)
_TEMPLATES = templates("gaokao_qa.web")
_HEADERS = {"Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"}


@router.get("/")
def home(service: Served) -> HTMLResponse:
    """The form."""
    return _render("home.html", index=service.engine.index, reader=service.reader, limits=LIMITS, measured=measured())


@router.get("/answers.css")
def style() -> Response:
    """The style that the page shares with saved papers."""
    return Response(_TEMPLATES.get_template("answers.css").render(), media_type="text/css")


@router.post("/results")
async def results(request: Request, service: Served, asked: Annotated[Asked, Query()]) -> HTMLResponse:
    """The answers to a pasted or uploaded paper."""
    try:
        upload = await answer_upload(request, service, asked)
    except (InputError, HTTPException) as error:
        return _problem(error)
    return await run_in_threadpool(_render, "results.html", upload=upload, counts=tally(upload.paper))


@router.get("/page")
def page(service: Served, title: str, source: str = "", quote: str = "") -> HTMLResponse:
    """The articles of a title, with the quoted evidence marked."""
    try:
        return _render("page.html", title=title, pages=service.pages(title, source), quote=quote)
    except InputError as error:
        return _problem(error)


@router.get("/search")
def search(service: Served, q: str = "") -> HTMLResponse:
    """The articles that a query finds."""
    try:
        hits = service.engine.search(q)
        return _render("search.html", title=q, hits=hits, terms=[*q.split(), *query_terms(service.engine.index, q)])
    except InputError as error:
        return _problem(error)


def _problem(error: InputError | HTTPException) -> HTMLResponse:
    if isinstance(error, HTTPException):
        error = Refused(error.detail, code_of(error), status=error.status_code)
    return _render("problem.html", status_of(error), errors=error.parts or [error])


def _render(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(printable(_TEMPLATES.get_template(template).render(values, advice=advice)), status, _HEADERS)
