"""Refusals, which all have the shape of OpenAI's errors, and the guard that makes the earliest ones."""

from collections.abc import Collection
from http import HTTPStatus

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from gaokao_qa.errors import InputError, Refused
from gaokao_qa.export.output import printable
from gaokao_qa.web.limits import LIMITS
from gaokao_qa.web.schemas import Error, ErrorDetail


def refusal(status: int, message: str, code: str, param: str | None = None) -> JSONResponse:
    """An error response."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return JSONResponse(
        Error(error=ErrorDetail(message=printable(message), type=kind, param=param, code=code)).model_dump(), status
    )


async def refuse(_: Request, error: Exception) -> JSONResponse:
    """The response to an HTTPException, a request of the wrong shape, an InputError, or a client that has left."""
    if isinstance(error, ClientDisconnect):
        return refusal(400, "the request was abandoned", "abandoned")
    if isinstance(error, HTTPException):
        response = refusal(error.status_code, error.detail, code_of(error))
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        param = printable(".".join(map(str, first["loc"][1:] or first["loc"])))[:100]
        return refusal(400, f"{param}: {first['msg']}", "bad_parameter", param)
    assert isinstance(error, InputError)
    return refusal(status_of(error), str(error), error.code)


def code_of(error: HTTPException) -> str:
    """A code for what the web framework itself refuses, such as `not_found`."""
    return "too_large" if error.status_code == 413 else HTTPStatus(error.status_code).name.lower()


def status_of(error: InputError) -> int:
    """The HTTP status that goes with an error."""
    return error.status if isinstance(error, Refused) else 400


class Guard:
    """Keeps other web sites out: a foreign Host means DNS rebinding, and a foreign Origin a cross-site request.

    A Host may be a loopback name, the address that the connection came in on, or one of `hosts`.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, {"localhost", "127.0.0.1", "::1", *map(_without_port, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse the request before its body is read, or pass it on."""
        objection = self._objection(scope) if scope["type"] == "http" else None
        await (objection or self._app)(scope, receive, send)

    def _objection(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, length = headers.get("host", "").lower(), headers.get("content-length", "")
        if _without_port(host) not in {*self._hosts, (scope.get("server") or [None])[0]}:
            return refusal(403, "this Host is not served; start the server with --allow-host to add it", "foreign_host")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "requests from other web sites are refused", "foreign_origin")
        is_teachers = "/teacher/" in scope["path"]  # the workbench's gate sets its own limits
        if length.isdecimal() and int(length) > LIMITS.upload_bytes and not is_teachers:
            return refusal(413, f"the upload is larger than the limit of {LIMITS.upload_bytes >> 20} MB", "too_large")
        return None


def _without_port(host: str) -> str:
    name, _, port = host.lower().rpartition(":")
    return (name if name and port.isdecimal() else host.lower()).removeprefix("[").removesuffix("]")
