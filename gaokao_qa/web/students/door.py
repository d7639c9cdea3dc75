"""Opens the students' application to the network, on a port of its own beside the teacher's."""

import gc
import socket
import sys
import threading
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import psutil
import uvicorn
from starlette.types import ASGIApp

from gaokao_qa.store import Access, Database
from gaokao_qa.web.listening import listen, url_of
from gaokao_qa.web.students import create_students_app

_OPEN_FILES = 10_240  # the most that macOS allows


def allow_many_connections() -> None:
    """Each phone keeps a connection, which takes more open files than most systems allow at first."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def server_config(app: Any, **settings: Any) -> uvicorn.Config:
    """How the students' application is served."""
    allow_many_connections()
    return uvicorn.Config(
        app,
        loop="asyncio",
        http="h11",  # which limits the size of headers; httptools, if it is installed, does not
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        **settings,
    )


def lasting_app(database: Database | None = None) -> ASGIApp:
    """The students' application, for a process that will serve it for long."""
    app = create_students_app(database)
    gc.collect()
    gc.freeze()  # or each full collection walks every library that is loaded, while all the students wait
    return app


def addresses(host: str, port: int) -> list[str]:
    """Where a phone may find a server that listens there. A home or school network comes first."""
    hosts = [host]
    if host in ("0.0.0.0", "::"):
        working = [name for name, state in psutil.net_if_stats().items() if state.isup]
        own = [it for name in working for it in psutil.net_if_addrs().get(name, ()) if it.family == socket.AF_INET]
        hosts = sorted((it.address for it in own), key=_unlikeliness)
    return [url_of(it, port) for it in hosts]


def _unlikeliness(host: str) -> tuple[bool, ...]:
    """An address that ends in .1 is usually a virtual machine's network, of which this computer is the router."""
    address = ip_address(host)
    return address.is_loopback, address.is_link_local, host.endswith(".1"), not host.startswith(("192.168.", "10."))


class Door:
    """Closed until the teacher opens it. It remembers that, so an exam carries on after a restart."""

    def __init__(self, database: Database, host: str, port: int, engine_is_exposed: bool) -> None:
        self._database, self._access, self.host, self.port = database, Access(database), host, port
        self.engine_is_exposed = engine_is_exposed  # the answering page is on the network too
        self._lock = threading.Lock()
        self._running: tuple[uvicorn.Server, threading.Thread] | None = None

    @property
    def is_open(self) -> bool:
        """Whether this process serves students."""
        return self._running is not None

    @property
    def named_address(self) -> str:
        """An address that the teacher gave, such as that of a proxy or of `gaokao-qa students`, or ""."""
        return self._access.students_door()[0]

    @property
    def address(self) -> str:
        """The one that students are given."""
        return self.named_address or addresses(self.host, self.port)[0]

    def name_address(self, address: str) -> None:
        """With "", the likeliest of this computer's addresses is used."""
        self._access.set_students_door(address, self.is_open)

    def set_open(self, is_open: bool) -> None:
        """Open or close it, and remember that."""
        if is_open:
            self._start()
        else:
            self.stop()
        self._access.set_students_door(self.named_address, is_open)

    def stop(self) -> None:
        """Stop serving, without remembering that."""
        with self._lock:
            if self._running:
                server, thread = self._running
                server.should_exit, self._running = True, None
                thread.join()

    def _start(self) -> None:
        with self._lock:
            if not self._running:
                listener = listen(self.host, self.port, "--students-host or --students-port")
                self.port = listener.getsockname()[1]
                server = uvicorn.Server(server_config(lasting_app(self._database), log_config=None))
                thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
                self._running = server, thread
                thread.start()
