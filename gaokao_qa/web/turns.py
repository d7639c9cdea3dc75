"""Long requests take turns, so that a short one never waits behind them, and stop once their client has gone."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

from anyio import CapacityLimiter, Semaphore, to_thread
from fastapi import Request
from starlette.requests import ClientDisconnect

from gaokao_qa.score.readers import Cancelled

Result = TypeVar("Result")
SHORT_BODY_BYTES = 32 * 2**10  # a whole paper as text
SHORT_PAPER = 60  # questions
_TURN_SECONDS = 0.05
_READING_AT_ONCE, _WHOLE_AT_ONCE = 8, 2


class Turns:
    """A server's queues. The engine uses about one core however many threads it has, while a reader may only wait."""

    def __init__(self) -> None:
        self.short, self.long = CapacityLimiter(1), CapacityLimiter(1)  # papers
        self.reader = CapacityLimiter(_READING_AT_ONCE)
        self.whole = Semaphore(_WHOLE_AT_ONCE)  # for long work that cannot be cut into turns

    def queue_for(self, questions: int, uses_reader: bool) -> CapacityLimiter | None:
        """One question for the engine alone needs no queue."""
        if uses_reader:
            return self.reader
        if questions == 1:
            return None
        return self.short if questions <= SHORT_PAPER else self.long


@contextmanager
def watching(request: Request) -> Iterator[Event]:
    """An event that is set when the client leaves, or else at the end. The body must have been read."""
    gone = Event()

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        gone.set()

    watcher = asyncio.create_task(watch())
    try:
        yield gone
    finally:
        watcher.cancel()
        gone.set()


async def at_once(request: Request, is_long: bool, work: Callable[[], Result]) -> Result:
    """Work that is done in one piece, on a thread."""
    if not is_long:
        return await to_thread.run_sync(work)
    async with request.app.state.turns.whole:
        if await request.is_disconnected():
            raise ClientDisconnect
        return await to_thread.run_sync(work)


async def in_turns(
    request: Request, items: Iterator[Result], count: int, gone: Event, uses_reader: bool
) -> AsyncIterator[list[Result]]:
    """The `count` items of a slow iterator, a turn's worth at a time, in the queue for work of that size.

    A reader's come one at a time, since the next may keep it waiting for seconds.
    """

    def turn() -> list[Result]:
        taken, deadline = [], time.monotonic() + _TURN_SECONDS
        if gone.is_set():
            raise Cancelled
        for item in items:
            taken.append(item)
            if uses_reader or time.monotonic() > deadline:
                break
        return taken

    turns: Turns = request.app.state.turns
    queue = turns.queue_for(count, uses_reader)
    try:
        while count and (taken := await to_thread.run_sync(turn, limiter=queue)):
            count -= len(taken)
            yield taken
    except Cancelled:
        raise ClientDisconnect from None


async def queued(request: Request) -> AsyncIterator[None]:
    """A dependency that makes a route with a long body wait for its place, without holding a thread."""
    if len(await request.body()) <= SHORT_BODY_BYTES:
        yield
        return
    async with request.app.state.turns.whole:
        if await request.is_disconnected():
            raise ClientDisconnect
        yield
