"""Real servers for tests, and the teacher's login."""

import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from gaokao_qa.web.service import SESSION_COOKIE
from gaokao_qa.web.teacher.gate import csrf_token

PASSWORD = "粉笔和黑板2027"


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


def log_in(client, token):
    """Sets the first password. The client then sends its cookie and CSRF token with every request."""
    client.post("/teacher/setup", data={"token": token, "password": PASSWORD, "again": PASSWORD})
    client.headers["X-CSRF-Token"] = csrf_token(client.cookies[SESSION_COOKIE])
    return client
