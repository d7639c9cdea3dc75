"""The `serve` command."""

from contextlib import closing
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.readers import reader_or_default
from gaokao_qa.cli.terminal import say
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.web.workbench import Workbench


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
    database: options.DatabaseUrl = None,
    reset_password: Annotated[bool, typer.Option("--reset-password", help="Forget the teacher's password.")] = False,
    open_page: Annotated[bool, typer.Option("--open", help="Open the teacher's workbench in a browser.")] = False,
    students_host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where the exam page listens, once the teacher opens it.")
    ] = "0.0.0.0",
    students_port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The exam page's port.")] = 8001,
) -> None:
    """Serve the web page and the teacher's workbench. It also has a JSON API and an OpenAI-compatible one.

    \b
    Examples:
      gaokao-qa serve --open
      gaokao-qa serve --index zhwiki --host 0.0.0.0 --port 8080
    """
    import webbrowser
    from ipaddress import ip_address

    import uvicorn

    from gaokao_qa.web import create_app
    from gaokao_qa.web.listening import listen, url_of

    with listen(host, port) as listener:
        engine = options.open_engine(index, model, retriever)
        hosts = [host, *(allow_host or [])]
        app = create_app(engine, reader_or_default(reader, llm_url, llm_model), hosts, database)
        app.state.service.takes_model = reader is None
        workbench: Workbench = app.state.workbench
        has_password = workbench.is_in_use and _has_password(workbench, reset_password, is_named=bool(database))
        bound_host, port = listener.getsockname()[:2]
        address = ip_address(bound_host)
        workbench.students_at = (students_host, students_port)
        workbench.is_on_network = not address.is_loopback

        root = url_of("localhost" if address.is_unspecified else host, port)
        link = f"{root}teacher/" if has_password else f"{root}teacher/setup?token={workbench.link_token}"
        say(f"Serving {root} (index: {engine.index.name}). Ctrl+C stops it.", err=True)
        say(f"Teacher's workbench 教师工作台{'' if has_password else '，设置密码'}: {link}", err=True)
        if workbench.is_on_network:
            say("Only the workbench has a login: anyone who reaches this port can ask, and read the index.", err=True)
        if workbench.is_in_use:
            _reopen_for_students(workbench)
        if open_page:
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        with closing(workbench):
            uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)).run([listener])


def _has_password(workbench: "Workbench", reset: bool, is_named: bool) -> bool:
    """A default database that cannot be opened does not stop the answering page and the API."""
    from gaokao_qa.store import Access

    try:
        access = Access(workbench.database)
        if reset:
            access.forget_password()
        return access.has_password()
    except InputError as error:
        if is_named or reset:
            raise
        say(f"warning: the workbench cannot be used: {error}", err=True)
        return True


def _reopen_for_students(workbench: "Workbench") -> None:
    """An exam carries on after a restart."""
    from gaokao_qa.store import Access

    try:
        if Access(workbench.database).students_door()[1]:
            workbench.desk.door.set_open(True)
            say(f"Students 学生入口: {workbench.desk.door.address}", err=True)
    except InputError as error:
        if error.code == "port_taken":  # a database that cannot be opened has been reported
            say(f"warning: the exam page is closed: {error}", err=True)
