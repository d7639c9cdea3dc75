"""Setting the password, logging in and logging out."""

from fastapi import APIRouter, Request, Response

from gaokao_qa.errors import InputError, Refused
from gaokao_qa.store.access import SESSION_SECONDS, SHORTEST_PASSWORD
from gaokao_qa.web.service import SESSION_COOKIE
from gaokao_qa.web.teacher.desk import AtDesk, Desk
from gaokao_qa.web.teacher.forms import Typed
from gaokao_qa.web.teacher.gate import is_same_secret
from gaokao_qa.web.teacher.replies import go_to, page

router = APIRouter()


@router.get("/")
def home(request: Request) -> Response:
    """The bank is the first page."""
    return go_to(request, "teacher/bank")


@router.get("/login")
def login_form(request: Request, desk: AtDesk, then: str = "") -> Response:
    """Asks for the password, or says how to set one."""
    return page(request, "login.html", has_password=desk.access.has_password(), then=then)


@router.post("/login")
def log_in(request: Request, desk: AtDesk, password: Typed = "", then: Typed = "") -> Response:
    """Start a session."""
    _check_password(request, desk, password)
    return _with_session(go_to(request, then), request, desk)


@router.get("/setup")
def setup_form(request: Request, desk: AtDesk, token: str = "") -> Response:
    """Where the link that the terminal prints leads."""
    if desk.access.has_password():
        return go_to(request, "teacher/")
    _check_link(desk, token)
    return page(request, "setup.html", token=token, shortest=SHORTEST_PASSWORD)


@router.post("/setup")
def set_up(request: Request, desk: AtDesk, token: Typed = "", password: Typed = "", again: Typed = "") -> Response:
    """Set the first password. The link then works no more."""
    _check_link(desk, token)
    desk.access.set_password(_typed_twice(password, again), is_first=True)
    desk.link_token = ""
    return _with_session(go_to(request, "teacher/bank", "密码已设置。"), request, desk)


@router.post("/password")
def change_password(
    request: Request, desk: AtDesk, old: Typed = "", password: Typed = "", again: Typed = ""
) -> Response:
    """Every other browser is logged out."""
    _check_password(request, desk, old)
    desk.access.set_password(_typed_twice(password, again))
    return _with_session(go_to(request, "teacher/settings", "密码已修改，其他设备需要重新登录。"), request, desk)


@router.post("/logout")
def log_out(request: Request, desk: AtDesk) -> Response:
    """End this session."""
    desk.access.end_session(request.cookies[SESSION_COOKIE])
    response = go_to(request, "teacher/login")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _check_password(request: Request, desk: Desk, guess: str) -> None:
    with desk.guesses.attempt(request):
        if not desk.access.is_password(guess):
            raise Refused("wrong password", "wrong_password", status=403, advice="密码不对。")


def _check_link(desk: Desk, token: str) -> None:
    if not (desk.link_token and is_same_secret(token, desk.link_token)):
        advice = "这个链接已失效。请使用程序这次启动时在终端里显示的链接。"
        raise Refused("the link is wrong or has been used", "link_used", status=403, advice=advice)


def _typed_twice(password: str, again: str) -> str:
    if password != again:
        raise InputError("the two passwords differ", "passwords_differ", advice="两次输入的密码不一样。")
    return password


def _with_session(response: Response, request: Request, desk: Desk) -> Response:
    is_https = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    secret = desk.access.open_session()
    response.set_cookie(SESSION_COOKIE, secret, SESSION_SECONDS, secure=is_https, httponly=True, samesite="lax")
    return response
