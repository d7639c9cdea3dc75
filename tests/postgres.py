"""A real PostgreSQL server in a temporary folder, which listens only on a socket there."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import sqlalchemy as sql


@contextmanager
def postgres_server():
    programs = [shutil.which("pg_ctl"), *Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")]
    if not (pg_ctl := next(filter(None, programs), None)):
        pytest.skip("needs PostgreSQL")
    pytest.importorskip("psycopg")
    user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None  # it refuses to run as root
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [pg_ctl, "--silent", "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        control("init", "-o", "--username=test --auth=trust --encoding=UTF8 --locale=C --no-sync")
        control("start", "-l", f"{folder}/log", "-o", f"-c listen_addresses= -k {folder}")
        try:
            yield f"postgresql+psycopg://test@/postgres?host={folder}"
        finally:
            control("stop", "-m", "immediate")


def new_database(server):
    name, engine = f"test_{uuid.uuid4().hex}", sql.create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return server.replace("/postgres?", f"/{name}?")
