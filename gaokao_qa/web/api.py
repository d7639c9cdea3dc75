"""The JSON API."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from gaokao_qa import __version__
from gaokao_qa.answer import Evidence
from gaokao_qa.errors import InputError
from gaokao_qa.explain import keycheck
from gaokao_qa.export.answered import FORMATS, FormatName
from gaokao_qa.plugins import name_of
from gaokao_qa.web import schemas
from gaokao_qa.web.limits import LIMITS
from gaokao_qa.web.rendering import download
from gaokao_qa.web.service import MethodName, Served
from gaokao_qa.web.turns import at_once
from gaokao_qa.web.uploads import BODY, Asked, AskedExport, answer_upload

router = APIRouter(prefix="/api", tags=["JSON API"])


@router.post("/answer", openapi_extra=BODY, response_model=schemas.Answers)
async def answer(request: Request, service: Served, asked: Annotated[Asked, Query()]) -> dict[str, Any]:
    """Answer one question or a whole paper."""
    upload = await answer_upload(request, service, asked)
    return upload.unread() | {"answers": [item.answer.to_json() for item in upload.paper]}


@router.post("/check", openapi_extra=BODY, response_model=schemas.KeyCheck)
async def check(request: Request, service: Served, asked: Annotated[Asked, Query()]) -> dict[str, Any]:
    """Answer a paper that has keys, and flag those worth a second look."""
    upload = await answer_upload(request, service, asked)
    if not any(item.question.answer for item in upload.paper):
        raise InputError("no question has a key to check", "no_keys", advice="这些题目都没有答案，无从核对。")
    figures = keycheck.measured(upload.paper[0].answer.method)
    return upload.unread() | {"answers": [item.to_json() for item in upload.paper], "measured": figures}


@router.post("/export/{format}", openapi_extra=BODY, response_class=Response)
async def export(
    request: Request, service: Served, format: FormatName, asked: Annotated[AskedExport, Query()]
) -> Response:
    """Answer a paper and return it as a file. The header `X-Unread` counts the questions that could not be read."""
    upload = await answer_upload(request, service, asked)
    edition = upload.edition(for_students=asked.edition == "student")
    content = await at_once(request, upload.is_long, partial(FORMATS[format].write, edition))
    name = f"{edition.title}-{'学生版' if edition.for_students else '作答'}.{format}"
    response = download(content, name, FORMATS[format].media_type)
    response.headers["X-Unread"] = str(len(upload.reading.unread))
    return response


@router.post("/solve")
def solve(service: Served, problem: schemas.Problem) -> dict[str, Any]:
    """Solve a math word problem, as `gaokao-qa solve --json` does."""
    return service.solver.solve(problem.text).to_json()


@router.get("/page")
def page(service: Served, title: str, source: str = "") -> list[dict[str, Any]]:
    """The pages with a title, in either script, following redirects."""
    return [found.to_json() for found in service.pages(title, source)]


@router.get("/search")
def search(service: Served, q: str, limit: Annotated[int, Query(ge=1, le=100)] = 10) -> list[Evidence]:
    """The best passage of each of the best pages."""
    return service.engine.search(q, limit)


@router.get("/info")
async def info(service: Served) -> schemas.Info:
    """The index, the methods and the limits."""
    index, reader = service.engine.index, name_of(service.reader) if service.reader else None
    return schemas.Info(
        version=__version__, index=index.name, pages=index.size, reader=reader, methods=list(MethodName), limits=LIMITS
    )
