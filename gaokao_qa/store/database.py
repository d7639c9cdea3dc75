"""Opens the database, brings its tables up to date, and runs transactions on it."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError

from gaokao_qa.common.files import OWNER_ONLY, default_database
from gaokao_qa.errors import InputError, Refused, how_to_install

MIGRATIONS = Path(__file__).parent / "migrations"
TABLES = sql.MetaData()  # as the code expects them; a test checks that the migrations agree
_LARGEST_ID = 2**31 - 1
_WAIT_SECONDS = 60  # for another writer
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNDECODABLE = "Could not decode"  # how sqlite3 reports garbled text, for which it has no code
_COMPANIONS = ("-wal", "-shm", "-journal")  # what SQLite adds to a database's name for its other files
_WRITERS_LOCK = 0x6761_6F6B  # any number that other programs on the PostgreSQL server are unlikely to use


class Database:
    """`location` is a SQLite file or a URL. By default it is GAOKAO_QA_DATABASE, else a file in the data folder."""

    def __init__(self, location: str | Path | None = None, *, create: bool = True) -> None:
        url, self.file = _url(location), file_of(location)
        self.name = str(self.file or url.set(query={}).render_as_string(hide_password=True))
        if self.file and not create and not self.file.exists():
            raise InputError(f"{self.name}: there is no stored bank here", "no_bank")
        self.engine = _sqlite(url) if self.file else _postgresql(url)
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise
        if self.file:
            keep_private(self.file)

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close its connections."""
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[sql.Connection]:
        """A transaction that sees the database as it was at one moment."""
        options: dict[str, Any] = {} if self.file else {"isolation_level": "REPEATABLE READ"}
        with self._explained(), self.engine.connect().execution_options(**options) as connection, connection.begin():
            yield connection

    @contextmanager
    def write(self, *, alone: bool = True) -> Iterator[sql.Connection]:
        """A transaction, kept whole or not at all. `alone` keeps out other such writers, as SQLite always does."""
        with self._explained(), self.engine.connect().execution_options(writes=True) as connection, connection.begin():
            if alone and not self.file:
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_WRITERS_LOCK)))
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except UnicodeDecodeError:  # SQLite's own message quotes the damaged text
            raise damaged(self.name) from None
        except DatabaseError as error:
            reason = str(error.orig).strip().partition("\n")[0]
            if reason.startswith(_UNDECODABLE) or getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                raise damaged(self.name) from None
            advice = "题库暂时无法使用，本次操作没有保存。请检查磁盘空间或数据库连接后重试。"
            raise Refused(f"{self.name}: {reason}", "database", status=503, advice=advice) from None

    def _migrate(self) -> None:
        revisions = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.read() as connection:
            revision = self._revision(connection)
        if revision == revisions[-1]:
            return
        if revision and revision not in revisions:
            message = f"{self.name}: from a newer gaokao-qa or another program; upgrade, or name another database"
            raise InputError(message, "newer_format", advice="这个题库来自更新的版本，请先升级程序。")
        from alembic import command
        from alembic.config import Config

        with self.write() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
        if self.file:
            with self.engine.raw_connection() as raw:
                raw.cursor().execute("PRAGMA journal_mode = WAL")  # readers never wait for a writer

    def _revision(self, connection: sql.Connection) -> str | None:
        """The last migration applied, or None for an empty database."""
        tables = sql.inspect(connection).get_table_names()
        if "alembic_version" in tables:
            return str(connection.scalar(sql.text("SELECT version_num FROM alembic_version")) or "") or None
        if tables:
            message = f"{self.name}: holds another program's tables, so it is left alone; name an empty database"
            raise InputError(message, "not_a_bank", advice="这不是本程序的题库或备份文件。")
        return None


def file_of(location: str | Path | None) -> Path | None:
    """The SQLite file that a location names, or None for PostgreSQL."""
    url = _url(location)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def as_id(number: int) -> int:
    """A number that a user gave for a row; or 0, which no row has, if the column could not even hold it."""
    return number if 0 < number <= _LARGEST_ID else 0


def with_companions(file: Path) -> list[Path]:
    """A SQLite file, and the others that may hold part of its content."""
    file = file.resolve()
    return [file, *(file.with_name(file.name + ending) for ending in _COMPANIONS)]


def damaged(name: str) -> Refused:
    """The error for a SQLite file that cannot be read."""
    message = f"{name}: damaged, or not a database; `gaokao-qa bank restore BACKUP` sets it aside and replaces it"
    advice = "题库文件已损坏。请关闭程序，运行“gaokao-qa bank restore 备份文件”，再重新启动；详见使用指南的“遇到问题”。"
    return Refused(message, "damaged_database", status=503, advice=advice)


def keep_private(file: Path) -> None:
    """Close a SQLite file to all but its owner, where files have modes. A copy from a USB stick is often open."""
    for path in with_companions(file):
        with suppress(OSError):
            if (mode := stat.S_IMODE(path.stat().st_mode)) & ~OWNER_ONLY:
                path.chmod(mode & OWNER_ONLY)


def _url(location: str | Path | None) -> sql.URL:
    location = location or os.environ.get("GAOKAO_QA_DATABASE") or default_database()
    if "://" not in str(location):
        return sql.URL.create("sqlite", database=str(Path(location).expanduser()))
    try:
        url = sql.make_url(str(location))
    except (ArgumentError, ValueError):
        url = sql.URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise InputError("the database must be a file, sqlite:///FILE or postgresql://USER@HOST/NAME", "bad_database")


def _sqlite(url: sql.URL) -> sql.Engine:
    file = Path(url.database or "")
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(OWNER_ONLY)
    engine = sql.create_engine(url, connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None}, max_overflow=-1)

    @sql.event.listens_for(engine, "connect")
    def enforce_keys(connection: Any, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")

    @sql.event.listens_for(engine, "begin")
    def begin(connection: sql.Connection) -> None:
        """A writer takes its lock at once; one that took it after reading could fail without waiting."""
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

    return engine


def _postgresql(url: sql.URL) -> sql.Engine:
    try:
        return sql.create_engine(url, pool_pre_ping=True, pool_timeout=_WAIT_SECONDS)
    except ImportError:
        raise InputError(f"PostgreSQL needs its driver; {how_to_install('postgres')}", "missing_extra") from None
