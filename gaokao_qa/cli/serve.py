"""The `serve` command."""

import socket
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import say
from gaokao_qa.errors import InputError


def serve(
    index: options.IndexFolder = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 opens it to your network.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    allow_host: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Another name for this server.")] = None,
    reader: options.ReaderName = None,
    llm_url: options.LLMUrl = None,
    llm_model: options.LLMModel = None,
    model: options.Model = None,
    retriever: options.RetrieverName = None,
) -> None:
    """Serve the web page, a JSON API and an OpenAI-compatible API.

    \b
    Examples:
      gaokao-qa serve
      gaokao-qa serve --index zhwiki --host 0.0.0.0 --port 8080
    """
    from ipaddress import ip_address

    import uvicorn

    from gaokao_qa.web import create_app

    with _listen(host, port) as listener:
        engine = options.open_engine(index, model, retriever)
        app = create_app(engine, options.reader_or_default(reader, llm_url, llm_model), [host, *(allow_host or [])])
        address, port = listener.getsockname()[:2]
        name = "localhost" if ip_address(address).is_unspecified else f"[{host}]" if ":" in host else host
        say(f"Serving http://{name}:{port}/ (index: {engine.index.name}). Ctrl+C stops it.", err=True)
        if not ip_address(address).is_loopback:
            say("There is no login: anyone who can reach this port can use it and read the index.", err=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}; try another --host or --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an acknowledgement
    return listener
