"""The `students` command."""

import os
from typing import Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import say


def students(
    database: options.DatabaseUrl = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "0.0.0.0",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8001,
    workers: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Processes; best on PostgreSQL.")] = 1,
) -> None:
    """Serve only the students' exam page. `serve` can do this too, from the teacher's page.

    \b
    Example:
      gaokao-qa students --database postgresql://teacher@localhost/gaokao --workers 4
    """
    import uvicorn
    from uvicorn.supervisors import Multiprocess

    from gaokao_qa.store import Database
    from gaokao_qa.web.listening import listen
    from gaokao_qa.web.students.door import addresses, server_config

    Database(database).close()  # any fault is reported once, and the tables are made before the workers start
    if database:
        os.environ["GAOKAO_QA_DATABASE"] = database
    config = server_config("gaokao_qa.web.students.door:lasting_app", factory=True, workers=workers)
    with listen(host, port) as listener:
        say(f"Students 学生入口: {addresses(host, listener.getsockname()[1])[0]} Ctrl+C stops it.", err=True)
        if workers > 1:
            Multiprocess(config, [listener]).run()
        else:
            uvicorn.Server(config).run([listener])
