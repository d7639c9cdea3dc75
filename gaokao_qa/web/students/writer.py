"""Group commit: the requests that arrive while one transaction is reaching the disk share the next one."""

import asyncio
from collections.abc import Sequence

from gaokao_qa.exam import hall
from gaokao_qa.store import Database

_MOST_AT_ONCE = 500


class Writer:
    """One for an event loop. Nobody is answered before their request is committed."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[tuple[hall.Request, asyncio.Future[hall.Outcome | Exception]]] = []
        self._writing: asyncio.Task[None] | None = None

    async def run(self, request: hall.Request) -> str | float:
        """A request's outcome. A refusal is raised."""
        self._waiting.append((request, promised := asyncio.get_running_loop().create_future()))
        if not self._writing or self._writing.done():
            self._writing = asyncio.create_task(self._write_all())
        outcome: hall.Outcome | Exception = await asyncio.shield(promised)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _write_all(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MOST_AT_ONCE], self._waiting[_MOST_AT_ONCE:]
            outcomes = await asyncio.to_thread(self._commit, [request for request, _ in batch])
            for (_, promised), outcome in zip(batch, outcomes, strict=True):
                promised.set_result(outcome)

    def _commit(self, requests: Sequence[hall.Request]) -> Sequence[hall.Outcome | Exception]:
        try:
            with self._database.write(alone=False) as connection:
                return hall.carry_out(connection, requests)
        except Exception as error:  # nothing was kept, and each phone will send its request again
            return [error] * len(requests)
