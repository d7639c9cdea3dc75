"""The door to the teacher's workbench. Nothing behind it is imported or opened until someone comes to it."""

import os
import secrets
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from gaokao_qa.common.files import default_database
from gaokao_qa.errors import InputError
from gaokao_qa.web.rendering import outage
from gaokao_qa.web.service import SESSION_COOKIE, Service

if TYPE_CHECKING:
    from gaokao_qa.store import Database
    from gaokao_qa.web.teacher.desk import Desk


class Workbench:
    """An ASGI application. `location` is as for `Database`, and `link_token` lets its holder set the first password."""

    def __init__(self, service: Service, location: str | Path | None = None) -> None:
        self._service, self._location = service, location
        self.link_token = secrets.token_urlsafe(16)
        self.students_at = ("0.0.0.0", 8001)  # where the exam page listens, once the teacher opens it
        self.is_on_network = False
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._app: FastAPI | None = None

    @property
    def is_in_use(self) -> bool:
        """Whether a database is named, or the default one has been made."""
        return bool(self._location or os.environ.get("GAOKAO_QA_DATABASE")) or default_database().exists()

    @property
    def database(self) -> "Database":
        """Opened, and made if need be, on first use."""
        from gaokao_qa.store import Database

        with self._lock:
            self._database = self._database or Database(self._location)
            return self._database

    def app(self) -> FastAPI:
        """The pages behind the door."""
        from gaokao_qa.web.students.door import Door
        from gaokao_qa.web.teacher import create_teacher_app

        with self._lock:
            if not self._app:
                door = Door(self.database, *self.students_at, self.is_on_network)
                self._app = create_teacher_app(self.database, self._service, self.link_token, door)
            return self._app

    @property
    def desk(self) -> "Desk":
        """What those pages work on."""
        desk: Desk = self.app().state.desk
        return desk

    def service_for(self, request: Request) -> Service:
        """The teacher's own service, which also searches her notes, if she is logged in; else everyone's."""
        try:
            is_teacher = self.is_in_use and self.desk.access.is_session(request.cookies[SESSION_COOKIE])
        except InputError:  # answering needs no database
            is_teacher = False
        return self.desk.service() if is_teacher else self._service

    def close(self) -> None:
        """Stop any work in the background, and close the database."""
        if self._app:
            self.desk.close()
        if self._database:
            self._database.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on."""
        try:
            app: ASGIApp = self._app or await run_in_threadpool(self.app)
        except InputError as error:
            app = outage(Request(scope), error)
        await app(scope, receive, send)
