"""The students' application: the one thing that is opened to the network. It has only the routes of an exam.

A student's personal code goes with each request as a bearer token. There is no cookie for another site to borrow.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import files
from typing import Annotated, Any, TypeVar

import orjson
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from gaokao_qa.errors import InputError, Refused
from gaokao_qa.exam import hall
from gaokao_qa.exam.exams import MAX_QUESTIONS
from gaokao_qa.exam.records import MAX_NAME, as_code
from gaokao_qa.exam.sheet import Student
from gaokao_qa.exam.views import Views
from gaokao_qa.store import Database
from gaokao_qa.web.refusals import code_of, status_of
from gaokao_qa.web.students.writer import Writer

Body = TypeVar("Body", bound=BaseModel)
Read = TypeVar("Read")
_READERS = 3  # with the writer, fewer than the connections that the database keeps open
_MOST_BYTES = 2**20
_FILES = {
    "/": ("index.html", "text/html"),
    "/exam.css": ("exam.css", "text/css"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in ("main", "parts", "paper", "results")},
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Entry(BaseModel):
    name: str = Field(max_length=MAX_NAME)
    number: str = Field("", max_length=MAX_NAME)
    ticket: str = Field(min_length=16, max_length=100)


class _Response(BaseModel):
    at: int
    text: str = Field(max_length=hall.MAX_RESPONSE_CHARACTERS)
    version: int = Field(ge=0, lt=2**53)
    seconds: float = Field(0, ge=0, le=10**6)


class _Saving(BaseModel):
    responses: Annotated[list[_Response], Field(max_length=MAX_QUESTIONS)] = []
    hand_in: bool = False


def create_students_app(database: Database | None = None) -> Starlette:
    """An ASGI application. It keeps no state of its own, so several processes can serve one database."""
    routes = [Route(path, partial(_file, *file)) for path, file in _FILES.items()]
    routes += [
        Route("/api/exam", _exam),
        Route("/api/join", _join, methods=["POST"]),
        Route("/api/sitting", _sitting),
        Route("/api/start", _start, methods=["POST"]),
        Route("/api/save", _save, methods=["POST"]),
    ]
    handlers = dict.fromkeys((HTTPException, InputError, ClientDisconnect), _refuse)
    app = Starlette(routes=routes, exception_handlers=handlers)
    app.add_middleware(RequestBodyLimitMiddleware, _MOST_BYTES)
    database = database or Database()
    app.state.views, app.state.writer = Views(database), Writer(database)
    app.state.readers = ThreadPoolExecutor(_READERS)
    return app


async def _file(name: str, media_type: str, _: Request) -> Response:
    return Response((files(__name__) / "static" / name).read_bytes(), headers=_HEADERS, media_type=media_type)


async def _exam(request: Request) -> Response:
    return _reply(await _read(request, Views.exam))


async def _join(request: Request) -> Response:
    entry = await _body(request, _Entry)
    joining = hall.Joining(_code(request), time.time(), Student(entry.number, entry.name), entry.ticket)
    return _reply({"code": await request.app.state.writer.run(joining)})


async def _sitting(request: Request) -> Response:
    return _reply(await _read(request, Views.sitting))


async def _start(request: Request) -> Response:
    items = await _read(request, Views.items)
    await request.app.state.writer.run(hall.Starting(_code(request), time.time(), items))
    return await _sitting(request)


async def _save(request: Request) -> Response:
    """The time is taken after the body has arrived, so a request that is held open gains none."""
    sent = await _body(request, _Saving)
    responses = [hall.Response(it.at, it.text, it.version, it.seconds) for it in sent.responses]
    saving = hall.Saving(_code(request), time.time(), responses, sent.hand_in)
    return _reply({"deadline": await request.app.state.writer.run(saving)})


async def _read(request: Request, view: Callable[[Views, str], Read]) -> Read:
    state = request.app.state
    return await asyncio.get_running_loop().run_in_executor(state.readers, view, state.views, _code(request))


def _code(request: Request) -> str:
    return as_code(request.headers.get("authorization", "").removeprefix("Bearer "))


async def _body(request: Request, shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(await request.body())
    except ValidationError:
        raise InputError("the request is malformed", "bad_parameter", advice="填写的内容太长或不完整。") from None


def _reply(content: dict[str, Any], status: int = 200) -> Response:
    return Response(orjson.dumps(content | {"now": time.time()}), status, _HEADERS, "application/json")


async def _refuse(_: Request, error: Exception) -> Response:
    """An error's own message may name the database, so students get only its code and advice."""
    if isinstance(error, HTTPException):
        error = Refused(error.detail, code_of(error), status=error.status_code)
    if not isinstance(error, InputError):
        error = InputError("the request was cut off", "abandoned", advice="连接中断了，请重试。")
    return _reply({"error": error.code, "advice": error.advice or "无法处理这个请求。"}, status_of(error))
