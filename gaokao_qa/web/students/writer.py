"""Group commit: the writes that arrive while one transaction is reaching the disk share the next one."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sql

from gaokao_qa.errors import InputError
from gaokao_qa.store import Database

Step = Callable[[sql.Connection], Any]  # it writes nothing if it raises an InputError


class _Waiting(NamedTuple):
    locks: str
    step: Step
    outcome: "asyncio.Future[Any]"


class Writer:
    """One for an event loop. Nobody is answered before their write is committed."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[_Waiting] = []
        self._writing: asyncio.Task[None] | None = None

    async def run(self, locks: str, step: Step) -> Any:
        """What a step returns. `locks` names the row it locks; all processes lock in one order, so none deadlocks."""
        self._waiting.append(waiting := _Waiting(locks, step, asyncio.get_running_loop().create_future()))
        if not self._writing or self._writing.done():
            self._writing = asyncio.create_task(self._write_all())
        outcome = await asyncio.shield(waiting.outcome)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _write_all(self) -> None:
        while self._waiting:
            batch, self._waiting = sorted(self._waiting, key=lambda it: it.locks), []
            try:
                outcomes = await asyncio.to_thread(self._commit, batch)
            except Exception as error:
                outcomes = [error] * len(batch)
            for waiting, outcome in zip(batch, outcomes, strict=True):
                waiting.outcome.set_result(outcome)

    def _commit(self, batch: Sequence[_Waiting]) -> list[Any]:
        outcomes = []
        with self._database.write(alone=False) as connection:
            for waiting in batch:
                try:
                    outcomes.append(waiting.step(connection))
                except InputError as refusal:
                    outcomes.append(refusal)
        return outcomes
