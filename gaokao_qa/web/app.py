"""Puts the routes, the guards and the error handlers together."""

import mimetypes
from collections.abc import Collection
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect

from gaokao_qa import __version__
from gaokao_qa.engine import Engine
from gaokao_qa.errors import InputError
from gaokao_qa.plugins import Reader
from gaokao_qa.web import api, chat, completions, pages
from gaokao_qa.web.limits import LIMITS
from gaokao_qa.web.refusals import Guard, refuse
from gaokao_qa.web.schemas import Error
from gaokao_qa.web.service import Service
from gaokao_qa.web.turns import Turns, queued
from gaokao_qa.web.workbench import Workbench

# Windows takes these types from its registry, where they may be text/plain, and browsers then refuse the files.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("image/svg+xml", ".svg")


def create_app(
    engine: Engine, reader: Reader | None = None, hosts: Collection[str] = (), database: str | Path | None = None
) -> FastAPI:
    """An ASGI application. `hosts` are the names, besides its own address, by which it may be reached.

    `database` is the teacher's, as for `Database`. It is opened when her workbench is first visited.
    """
    app = FastAPIOffline(
        title="gaokao-qa",
        summary="Answers gaokao multiple-choice questions, with evidence.",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        responses={"4XX": {"model": Error, "description": "Refused"}},
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, InputError, ClientDisconnect), refuse),
    )
    app.state.service = Service(engine, reader)
    app.state.workbench = Workbench(app.state.service, database)
    app.state.turns = Turns()
    for routes in (pages, api):
        app.include_router(routes.router)
    for routes in (chat, completions):
        app.include_router(routes.router, dependencies=[Depends(queued)])
    app.mount("/teacher", app.state.workbench)
    app.mount("/static", StaticFiles(packages=[("gaokao_qa.web", "static")]))
    app.add_middleware(RequestBodyLimitMiddleware, LIMITS.upload_bytes)  # for bodies that state no length
    app.add_middleware(Guard, hosts)
    engine.answer({"stem": "秦朝在地方上推行", "options": ["郡县制", "分封制"]})  # loads the tables now
    return app
