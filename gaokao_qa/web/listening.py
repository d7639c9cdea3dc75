"""The socket that a server listens on, and its address."""

import socket

from gaokao_qa.errors import InputError


def listen(host: str, port: int, flags: str = "--host or --port") -> socket.socket:
    """Port 0 takes any free one. `flags` are those that the user can change if this one is taken."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        message = f"cannot listen on {host}:{port}: {error.strerror}; try another {flags}"
        advice = f"无法使用端口 {port}，可能已被别的程序占用。请关掉那个程序，或启动时另选端口。"
        raise InputError(message, "port_taken", advice=advice) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an acknowledgement
    return listener


def url_of(host: str, port: int) -> str:
    """The root of a server. An IPv6 address goes in brackets."""
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
