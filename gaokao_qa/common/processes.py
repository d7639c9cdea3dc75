"""Work spread over processes, with results in input order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from multiprocessing.reduction import ForkingPickler
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_BATCH = 50
_MOST_ON_WINDOWS = 61  # workers; a larger pool is refused there
_shared: Any = None  # in a worker, what its pool gave it


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int, shared: object = None
) -> Iterator[Result]:
    """`map` that reads only a little ahead. One worker, or one item, runs in this process."""
    items = iter(items)
    first = list(islice(items, 2))
    if workers == 1 or len(first) < 2:
        yield from map(work, chain(first, items))
        return
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker, (shared,))
    try:
        pending: deque[Future[Result]] = deque()
        for item in chain(first, items):
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_sharing(work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    """`ordered_map` for quick items and a `work` that is costly to send: each worker gets it once, and keeps it."""
    if workers == 1 or len(items) <= _BATCH:
        return map(work, items)
    batches = (items[at : at + _BATCH] for at in range(0, len(items), _BATCH))
    return chain.from_iterable(ordered_map(_work_on_batch, batches, workers, shared=work))


def is_sendable(work: object) -> bool:
    """Whether something can be sent to a worker process."""
    try:
        ForkingPickler.dumps(work)
    except Exception:  # what an object raises when it cannot be pickled is up to it
        return False
    return True


def _work_on_batch(batch: Sequence[Any]) -> list[Any]:
    return list(map(_shared, batch))


def _start_worker(shared: object) -> None:
    """Keep what is shared. Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    global _shared
    _shared = shared

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
