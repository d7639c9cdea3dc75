"""Keeps strangers out. It trusts no address, since behind a proxy everyone comes from this machine."""

import hmac
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gaokao_qa.errors import InputError, Refused
from gaokao_qa.store import Access
from gaokao_qa.web.limits import TEACHERS_UPLOAD_BYTES
from gaokao_qa.web.rendering import outage, own_path, problem, way_to_root
from gaokao_qa.web.service import SESSION_COOKIE

OPEN_PATHS = ("teacher/login", "teacher/setup")
_OPEN_BODY_BYTES = 4096
_READING = ("GET", "HEAD")


class Gate:
    """Refuses a request without a session before its body is read, and keeps every reply out of caches."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._access = access
        self._open = RequestBodyLimitMiddleware(app, _OPEN_BODY_BYTES)
        self._private = RequestBodyLimitMiddleware(app, TEACHERS_UPLOAD_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse the request, or pass it on."""

        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
                MutableHeaders(scope=message)["X-Content-Type-Options"] = "nosniff"
            await send(message)

        destination = await self._destination(Request(scope)) if scope["type"] == "http" else WebSocketClose()
        await destination(scope, receive, send_uncached)

    async def _destination(self, request: Request) -> ASGIApp:
        if own_path(request) in OPEN_PATHS:
            return self._open
        secret = request.cookies.get(SESSION_COOKIE)
        try:
            is_teacher = await run_in_threadpool(self._access.is_session, secret) if secret else False
        except InputError as error:
            return outage(request, error)
        return self._private if is_teacher else _to_login(request)


def _to_login(request: Request) -> Response:
    if request.method in _READING:
        wanted = urlencode({"then": f"{own_path(request)}?{request.url.query}".removesuffix("?")})
        return RedirectResponse(f"{way_to_root(request)}teacher/login?{wanted}", 303)
    advice = "登录已过期。请在新标签页里重新登录。"
    return problem(request, Refused("not logged in", "not_logged_in", status=401, advice=advice))


def csrf_token(secret: str) -> str:
    """What a session's forms must send back. Another site can neither read it nor work it out."""
    return hmac.new(secret.encode(errors="replace"), b"csrf", "sha256").hexdigest()


def is_same_secret(given: object, secret: str) -> bool:
    """Compared in constant time."""
    return hmac.compare_digest(str(given).encode(errors="replace"), secret.encode())


async def check_csrf(request: Request) -> None:
    """A request that changes anything needs the token, in the header X-CSRF-Token or the form's field `csrf`."""
    if request.method in _READING or own_path(request) in OPEN_PATHS:
        return
    given = request.headers.get("x-csrf-token") or (await request.form()).get("csrf")
    if not is_same_secret(given, csrf_token(request.cookies[SESSION_COOKIE])):
        raise Refused("the CSRF token is wrong", "bad_csrf", status=403, advice="页面已过期，请刷新后再试。")


class Guesses:
    """Limits wrong passwords from one address, and from all together, since a proxy's header can be forged."""

    SECONDS, FROM_ONE, FROM_ALL = 600, 8, 40

    def __init__(self) -> None:
        self._wrong: list[tuple[float, str]] = []
        self._lock = threading.Lock()

    @contextmanager
    def attempt(self, request: Request) -> Iterator[None]:
        """One at a time. An attempt that raises an error counts as wrong."""
        address = request.client.host if request.client else ""
        with self._lock:
            self._wrong = [(at, who) for at, who in self._wrong if at > time.monotonic() - self.SECONDS]
            if len(self._wrong) >= self.FROM_ALL or sum(who == address for _, who in self._wrong) >= self.FROM_ONE:
                advice = f"密码错误次数太多。请 {self.SECONDS // 60} 分钟后再试，或重新启动程序。"
                raise Refused("too many wrong passwords", "too_many_guesses", status=429, advice=advice)
            self._wrong.append((time.monotonic(), address))
            yield
            self._wrong.pop()
