"""A backup is one SQLite file, whichever database it is of. The migrations therefore open old backups too."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sql

from gaokao_qa.common.files import default_database, written_whole
from gaokao_qa.errors import InputError
from gaokao_qa.store.database import Database, damaged, file_of, keep_private, with_companions

_LEFT_OUT = ("alembic_version", "access_")  # a password and its sessions belong to the server, not to the bank
_SQLITE_HEADER = b"SQLite format 3\0"
_ROWS_AT_ONCE = 1000


def back_up(database: Database) -> bytes:
    """Everything in the database but the password, as it is at one moment."""
    with TemporaryDirectory() as folder:
        with Database(file := Path(folder, "backup")) as copy:
            _copy(database, copy)
        return file.read_bytes()


def restore(database: Database, backup: bytes, name: str = "the backup") -> Path:
    """Replace everything by a backup, or fail and change nothing. Returns a backup of what was there before."""
    with _opened(backup, name) as source:
        _check_sound(database)
        before = _dated((database.file or default_database()).parent, "before-restore")
        with written_whole(before, is_private=True) as file:
            file.write(back_up(database))
        _copy(source, database)
    return before


def restore_to(location: str | Path | None, backup: bytes, name: str = "the backup") -> Path:
    """As `restore`, but a damaged SQLite file is renamed and replaced. Nothing else may have that file open."""
    try:
        with Database(location) as database:
            return restore(database, backup, name)
    except InputError as error:
        if error.code != "damaged_database" or not (file := file_of(location)):
            raise
    with _opened(backup, name) as source:
        content = back_up(source)
    aside = _dated(file.resolve().parent, "damaged")
    with written_whole(file, is_private=True) as new:
        new.write(content)
        new.flush()  # a full disk shows here, before anything has moved
        for path, kept in zip(with_companions(file), with_companions(aside), strict=True):
            if path.exists():
                path.rename(kept)
    keep_private(aside)
    return aside


@contextmanager
def _opened(backup: bytes, name: str) -> Iterator[Database]:
    """A backup that is known to be whole."""
    refusal = InputError(f"{name}: not a whole backup of a bank", "not_a_bank", advice="这不是完整的题库备份文件。")
    if not backup.startswith(_SQLITE_HEADER) or b"alembic_version" not in backup:
        raise refusal
    with TemporaryDirectory() as folder, ExitStack() as held:
        (file := Path(folder, "backup")).write_bytes(backup)
        try:
            source = held.enter_context(Database(file))
            _check_sound(source)
        except InputError as error:
            raise (error if error.code == "newer_format" else refusal) from None
        yield source


def _check_sound(database: Database) -> None:
    """Raise `damaged` unless every row can be read. PostgreSQL looks after its own files."""
    if not database.file:
        return
    with database.read() as connection:
        is_whole = connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        if not is_whole or connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise damaged(database.name)
        for name in sql.inspect(connection).get_table_names():
            for _ in connection.execute(sql.select(sql.text("*")).select_from(sql.table(name))):
                pass  # garbled text, which SQLite's check passes, fails as it is fetched


def _dated(folder: Path, name: str) -> Path:
    return folder / f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}.sqlite"


def _copy(source: Database, target: Database) -> None:
    with source.read() as reading, target.write() as writing:
        found = sql.MetaData()
        found.reflect(writing)
        tables = [table for table in found.sorted_tables if not table.name.startswith(_LEFT_OUT)]
        for table in reversed(tables):
            writing.execute(table.delete())
        for table in tables:
            rows = reading.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE))
            for some in rows.mappings().partitions():
                writing.execute(table.insert(), list(map(dict, some)))
            if not target.file and (counter := table.autoincrement_column) is not None:
                sequence = sql.func.pg_get_serial_sequence(table.name, counter.name)
                highest = sql.func.greatest(sql.func.max(counter), sql.func.nextval(sequence))
                writing.execute(sql.select(sql.func.setval(sequence, highest)))  # so that no id is used twice
