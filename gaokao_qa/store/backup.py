"""A backup is one SQLite file, whichever database it is of. The migrations therefore open old backups too."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sql

from gaokao_qa.common.files import default_database
from gaokao_qa.errors import InputError
from gaokao_qa.store.database import Database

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
    refusal = InputError(f"{name}: not a whole backup of a bank", "not_a_bank", advice="这不是完整的题库备份文件。")
    if not backup.startswith(_SQLITE_HEADER) or b"alembic_version" not in backup:
        raise refusal
    with TemporaryDirectory() as folder:
        (file := Path(folder, "backup")).write_bytes(backup)
        try:
            source = Database(file)
        except InputError as error:
            raise (error if error.code == "newer_format" else refusal) from None
        with source:
            if not _is_sound(source):
                raise refusal
            before = _set_aside(database)
            _copy(source, database)
    return before


def _is_sound(source: Database) -> bool:
    try:
        with source.read() as connection:
            is_whole = connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
            return is_whole and not connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    except InputError:
        return False


def _set_aside(database: Database) -> Path:
    folder = (database.file or default_database()).parent
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"before-restore-{datetime.now():%Y%m%d-%H%M%S-%f}.sqlite"
    path.touch(0o600, exist_ok=False)
    path.write_bytes(back_up(database))
    return path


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
