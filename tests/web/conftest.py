"""A real server on a small index, whose answers are dictated so that no test depends on the ranker's weights."""

import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn
from web_samples import PAGES, Dictated

from gaokao_qa.engine import Engine
from gaokao_qa.web import create_app
from index_build.builder import build


@pytest.fixture(scope="session")
def small_engine(tmp_path_factory):
    build([], folder := tmp_path_factory.mktemp("web") / "index", starter=False, pages=PAGES)
    return Engine.open(folder)


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", trust_env=False, timeout=60
            ) as it:
                yield it
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def start(small_engine):
    """Starts a server and gives a client for it."""
    with ExitStack() as stack:
        yield lambda reader=None, hosts=(): stack.enter_context(serving(create_app(small_engine, reader, hosts)))


@pytest.fixture(scope="session")
def client(start):
    return start(Dictated(), ["School.Example"])


@pytest.fixture(scope="session")
def plain_client(start):
    """With no reader, so the engine's own answers."""
    return start()
