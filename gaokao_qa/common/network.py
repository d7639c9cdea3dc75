"""What the HTTP clients share: the connection, failures that say whether to try again, and the retries."""

import ipaddress
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from multiprocessing.pool import AsyncResult, ThreadPool
from time import sleep
from typing import Any, TypeVar

import httpx
import tenacity

from gaokao_qa import __version__
from gaokao_qa.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

USER_AGENT = f"gaokao-qa/{__version__} (exam question answering from Chinese Wikipedia) httpx/{httpx.__version__}"
ATTEMPTS = 4
_ATTEMPTS_WHEN_LIMITED = 8  # whose waits add up to just over a minute, the span of most rate limits
LONGEST_WAIT = 120  # seconds of Retry-After
MAX_BODY_BYTES = 32 * 2**20
_CONNECT_TIMEOUT = 5


class RequestError(InputError):
    """A request failed. `status` is None where no whole response came."""

    def __init__(self, message: str, status: int | None = None, retry_after: float = 0, body: str = "") -> None:
        super().__init__(message)
        self.status, self.retry_after, self.body = status, retry_after, body

    @property
    def transient(self) -> bool:
        """Whether the same request may succeed soon."""
        passing = self.status is None or self.status in (408, 429) or (self.status >= 500 and self.status != 501)
        return passing and self.retry_after <= LONGEST_WAIT


class Unreachable(RequestError):
    """No connection could be made."""


def parse_url(text: str) -> httpx.URL:
    """An http or https address. The error does not repeat the text, which may hold a secret."""
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(text.strip())
        url.raw_host.decode().encode("idna")  # as the resolver will
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16 and not url.userinfo:
            return url
    raise InputError("the URL must look like http://HOST[:PORT]/PATH or https://..., with no user name or password")


def connect(url: httpx.URL, connections: int, timeout: float) -> httpx.Client:
    """A client for a server. Proxies in the environment apply unless the server is on this machine."""
    limits = httpx.Limits(max_connections=connections)
    try:
        return httpx.Client(
            headers={"User-Agent": USER_AGENT},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT)),
            limits=limits,
            transport=httpx.HTTPTransport(limits=limits) if _is_local(url.host) else None,
        )
    except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
        raise InputError(f"the proxy or certificate settings in the environment cannot be used: {error}") from None


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


@contextmanager
def stream(client: httpx.Client, method: str, url: httpx.URL, **options: Any) -> Iterator[httpx.Response]:
    """A successful response, still unread. Every failure, also while it is read, is a RequestError."""
    try:
        with client.stream(method, url, **options) as response:
            if not response.is_success:
                status, wait = response.status_code, _retry_after(response)
                message = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
                message += f", and asks for a wait of {wait:.0f} s" if wait else ""
                raise RequestError(message, status, wait, read(response).decode(errors="replace"))
            yield response
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise Unreachable(f"cannot connect: {error}") from None
    except httpx.TimeoutException:
        raise RequestError("timed out") from None
    except httpx.RequestError as error:
        raise RequestError(f"the transfer failed: {error}") from None


def read(response: httpx.Response) -> bytes:
    """A small body. It must end within the timeout, so a server that trickles cannot hold the caller for ever."""
    body, deadline = bytearray(), time.monotonic() + response.request.extensions["timeout"]["read"]
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise RequestError("the response is too large", response.status_code)
        if time.monotonic() > deadline:
            raise RequestError("timed out")
    return bytes(body)


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        return max(0.0, mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else float(value))
    return 0.0


def with_retries(attempt: Callable[[], Result]) -> Result:
    """Repeat after a transient failure, waiting about 0.5, 1, 2 s and so on, or Retry-After if that is longer."""
    backoff = tenacity.wait_exponential(0.5) + tenacity.wait_random(0, 0.25)

    def wait(state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        return max(backoff(state), error.retry_after if isinstance(error, RequestError) else 0)

    transient = tenacity.retry_if_exception(lambda error: isinstance(error, RequestError) and error.transient)

    def stop(state: tenacity.RetryCallState) -> bool:
        error = state.outcome and state.outcome.exception()
        is_limited = isinstance(error, RequestError) and error.status == httpx.codes.TOO_MANY_REQUESTS
        return state.attempt_number >= (_ATTEMPTS_WHEN_LIMITED if is_limited else ATTEMPTS)

    return tenacity.Retrying(sleep=sleep, stop=stop, wait=wait, retry=transient, reraise=True)(attempt)


class Throttle:
    """Limits the requests in flight. When the server says that they are too many, the limit falls for good."""

    def __init__(self, limit: int) -> None:
        self._limit, self._in_flight, self._changed = limit, 0, threading.Condition()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for room, and hold it for one request."""
        with self._changed:
            self._changed.wait_for(lambda: self._in_flight < self._limit)
            self._in_flight += 1
        try:
            yield
        except RequestError as error:
            if error.status == httpx.codes.TOO_MANY_REQUESTS:
                with self._changed:
                    self._limit = max(1, self._limit // 2)
            raise
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()


def concurrently(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """A lazy `map` on daemon threads: unlike an executor's, they let an error or Ctrl-C end the program at once."""
    failures: list[Exception] = []

    def unless_failed(item: Item) -> Result:
        if failures:  # the run is ending, and its client may be closed
            raise failures[0]
        try:
            return work(item)
        except Exception as error:
            failures.append(error)
            raise

    with ThreadPool(threads) as pool:
        pending: deque[AsyncResult[Result]] = deque()
        for item in items:
            pending.append(pool.apply_async(unless_failed, (item,)))
            while pending and (len(pending) >= 2 * threads or pending[0].ready()):
                yield pending.popleft().get()
        yield from (result.get() for result in pending)
