"""The notes that the teacher uploaded. The files are kept here, so a backup has them; their index can be made again."""

from collections.abc import Mapping
from hashlib import sha256

import sqlalchemy as sql

from gaokao_qa.store.database import TABLES, Database

NOTES = sql.Table(
    "notes",
    TABLES,
    sql.Column("name", sql.Text, primary_key=True),
    sql.Column("digest", sql.Text, nullable=False),
    sql.Column("data", sql.LargeBinary, nullable=False),
)


class Notes:
    """Files by name."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def digests(self) -> dict[str, str]:
        """Each file's name, in order, with a hash of its content."""
        with self._database.read() as connection:
            return dict(sorted(map(tuple, connection.execute(sql.select(NOTES.c.name, NOTES.c.digest)))))

    def read(self, name: str) -> bytes | None:
        """A file as it was uploaded."""
        with self._database.read() as connection:
            data: bytes | None = connection.scalar(sql.select(NOTES.c.data).where(NOTES.c.name == name))
            return data

    def add(self, files: Mapping[str, bytes]) -> None:
        """Keep all of these files or none. Their names must be new."""
        rows = [{"name": name, "digest": sha256(data).hexdigest(), "data": data} for name, data in files.items()]
        with self._database.write() as connection:
            connection.execute(NOTES.insert(), rows)

    def remove(self, name: str) -> None:
        """Delete a file."""
        with self._database.write() as connection:
            connection.execute(NOTES.delete().where(NOTES.c.name == name))
