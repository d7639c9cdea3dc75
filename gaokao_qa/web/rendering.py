"""Pages and files as responses. Every link is relative to the site's root, so it also works under a proxy's prefix."""

from mimetypes import guess_type
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from gaokao_qa.common.files import as_file_name
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.export.advice import advice
from gaokao_qa.export.answered import templates
from gaokao_qa.export.output import printable
from gaokao_qa.web.refusals import code_of, status_of

TEMPLATES = templates("gaokao_qa.web")
TEMPLATES.globals["advice"] = advice
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}


def own_path(request: Request) -> str:
    """The request's path below the site's root, such as `teacher/bank`."""
    prefix = request.scope.get("app_root_path", request.scope.get("root_path", ""))
    path: str = request.scope["path"]
    return path.removeprefix(prefix).removeprefix("/")


def way_to_root(request: Request) -> str:
    """The site's root as a relative URL."""
    return "../" * own_path(request).count("/") or "./"


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """A page."""
    html = TEMPLATES.get_template(template).render(values, root=way_to_root(request), path=own_path(request))
    return HTMLResponse(printable(html), status, _HEADERS)


def download(content: bytes, name: str, media_type: str | None = None) -> Response:
    """A file to save."""
    quoted = quote(as_file_name(name), safe="", errors="replace")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quoted}"}
    return Response(
        content, headers=headers, media_type=media_type or guess_type(name)[0] or "application/octet-stream"
    )


def problem(request: Request, error: InputError | HTTPException) -> HTMLResponse:
    """A page that says what went wrong."""
    if isinstance(error, HTTPException):
        error = Refused(error.detail, code_of(error), status=error.status_code)
    return render(request, "problem.html", status_of(error), errors=error.parts or [error])


def outage(request: Request, error: InputError) -> HTMLResponse:
    """A fault of the database as a stranger may see it, without the database's name."""
    return problem(request, Refused("the database cannot be used", error.code, status=503, advice=error.advice))
