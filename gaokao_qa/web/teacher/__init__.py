"""The teacher's workbench. Any route that is added here needs her session, and her CSRF token unless it is a GET."""

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from gaokao_qa.errors import InputError
from gaokao_qa.store import Database
from gaokao_qa.web.rendering import outage, own_path, problem
from gaokao_qa.web.service import Service
from gaokao_qa.web.students.door import Door
from gaokao_qa.web.teacher import (
    bank,
    composing,
    editor,
    exam_results,
    exams,
    importing,
    login,
    papers,
    settings,
    sources,
)
from gaokao_qa.web.teacher.desk import Desk
from gaokao_qa.web.teacher.gate import OPEN_PATHS, Gate, check_csrf

ROUTERS = [login.router, settings.router, sources.router]
ROUTERS += [bank.router, editor.router, importing.router, composing.router, papers.router]
ROUTERS += [exams.router, exam_results.router]
_NAMING_THE_DATABASE = ("database", "damaged_database")  # the codes of such errors


def create_teacher_app(database: Database, service: Service, link_token: str, door: Door) -> FastAPI:
    """The application that is mounted at /teacher."""
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        dependencies=[Depends(check_csrf)],
        exception_handlers=dict.fromkeys(
            (HTTPException, RequestValidationError, InputError, ClientDisconnect), _explain
        ),
    )
    app.state.desk = desk = Desk(database, service, link_token, door)
    for router in ROUTERS:
        app.include_router(router)
    app.add_middleware(Gate, desk.access)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=400)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc'][1:]))[:100]}: {first['msg']}"
        error = InputError(message, "bad_parameter", advice="有一项没有填写，或填得不对。请检查后再试。")
    if isinstance(error, InputError) and error.code in _NAMING_THE_DATABASE and own_path(request) in OPEN_PATHS:
        return outage(request, error)
    assert isinstance(error, InputError | HTTPException)
    return problem(request, error)
