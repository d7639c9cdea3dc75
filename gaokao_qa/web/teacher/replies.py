"""What the teacher's routes return: a page in the shared layout, a move to another page, or a file."""

from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from gaokao_qa.bank.traits import lacks_figure, type_of
from gaokao_qa.questions.question import Picture
from gaokao_qa.web.rendering import TEMPLATES, render, way_to_root
from gaokao_qa.web.service import SESSION_COOKIE
from gaokao_qa.web.teacher.gate import csrf_token
from gaokao_qa.web.teacher.outline import lesson_name, level_name, subject_name

_NOTICE_COOKIE = "gaokao_qa_notice"
_LONGEST_NOTICE = 200
# A file may call anything a picture, and SVG runs scripts.
_SAFE_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def local_time(moment: str) -> str:
    """An ISO 8601 time by this machine's clock."""
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


TEMPLATES.globals |= {
    it.__name__: it for it in (lacks_figure, lesson_name, level_name, local_time, subject_name, type_of)
}


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    """A template of the `teacher` folder, with any notice that the last request left."""
    notice = dict(parse_qsl(request.cookies.get(_NOTICE_COOKIE, "")))
    csrf = csrf_token(request.cookies.get(SESSION_COOKIE, ""))
    response = render(
        request, f"teacher/{template}", status, csrf=csrf, notice=notice, query=request.url.query, **values
    )
    if notice:
        response.delete_cookie(_NOTICE_COOKIE)
    return response


def go_to(request: Request, path: str, notice: str = "", undo: int | None = None) -> Response:
    """After a form, go to a path like `teacher/bank`, and say there what was done. `undo` is a change to the bank."""
    target = way_to_root(request) + (path if path.startswith("teacher/") and path.isprintable() else "teacher/")
    is_scripted = "x-stay" in request.headers  # the page's script sent the form, and moves on by itself
    response = JSONResponse({"location": target}) if is_scripted else RedirectResponse(target, 303)
    if notice:
        left = urlencode({"text": notice[:_LONGEST_NOTICE], "undo": undo or ""})
        response.set_cookie(_NOTICE_COOKIE, left, max_age=60, httponly=True, samesite="lax")
    return response


def picture_response(picture: Picture) -> Response:
    """A picture that is named by its digest, and so never changes."""
    kind = picture.media_type if picture.media_type in _SAFE_PICTURES else "application/octet-stream"
    return Response(picture.data, headers={"Cache-Control": "private, max-age=3600"}, media_type=kind)
