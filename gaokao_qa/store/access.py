"""The teacher's password and sessions. Only their hashes are stored, and backups leave them out."""

import secrets
import time
from hashlib import sha256
from unicodedata import normalize

import sqlalchemy as sql
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from gaokao_qa.errors import InputError, Refused
from gaokao_qa.store.database import TABLES, Database

PASSWORD = sql.Table("access_password", TABLES, sql.Column("hash", sql.Text, primary_key=True))
SESSIONS = sql.Table(
    "access_sessions",
    TABLES,
    sql.Column("digest", sql.Text, primary_key=True),
    sql.Column("expires_at", sql.Double, nullable=False),
)
DOOR = sql.Table(
    "access_students",
    TABLES,
    sql.Column("address", sql.Text, primary_key=True),
    sql.Column("is_open", sql.Boolean, nullable=False),
)
SESSION_SECONDS = 14 * 24 * 3600
SHORTEST_PASSWORD = 8
HASHER = PasswordHasher()


class Access:
    """Who may use a database through the server."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def has_password(self) -> bool:
        """Whether one has been set."""
        return self._hash() is not None

    def set_password(self, password: str, *, is_first: bool = False) -> None:
        """Set it and end every session. With `is_first`, one that is already set is not replaced."""
        if len(password) < SHORTEST_PASSWORD:
            advice = f"密码至少要有 {SHORTEST_PASSWORD} 位。"
            raise InputError(f"a password needs {SHORTEST_PASSWORD} characters", "short_password", advice=advice)
        hashed = HASHER.hash(_as_typed(password))
        with self._database.write() as connection:
            if connection.execute(PASSWORD.delete()).rowcount and is_first:
                raise Refused("a password is already set", "link_used", status=403, advice="密码已经设置过了。")
            connection.execute(SESSIONS.delete())
            connection.execute(PASSWORD.insert().values(hash=hashed))

    def forget_password(self) -> None:
        """Remove it and end every session, so that a new one can be set."""
        with self._database.write() as connection:
            connection.execute(PASSWORD.delete())
            connection.execute(SESSIONS.delete())

    def is_password(self, guess: str) -> bool:
        """Whether this is the password."""
        try:
            return (hashed := self._hash()) is not None and HASHER.verify(hashed, _as_typed(guess))
        except VerificationError:
            return False

    def open_session(self) -> str:
        """The secret of a new session."""
        secret, now = secrets.token_urlsafe(32), time.time()
        with self._database.write() as connection:
            connection.execute(SESSIONS.delete().where(SESSIONS.c.expires_at < now))
            connection.execute(SESSIONS.insert().values(digest=_digest(secret), expires_at=now + SESSION_SECONDS))
        return secret

    def is_session(self, secret: str) -> bool:
        """Whether this is the secret of a session that has not ended."""
        current = SESSIONS.select().where(SESSIONS.c.digest == _digest(secret), SESSIONS.c.expires_at > time.time())
        with self._database.read() as connection:
            return connection.execute(current).first() is not None

    def end_session(self, secret: str) -> None:
        """Log out."""
        with self._database.write() as connection:
            connection.execute(SESSIONS.delete().where(SESSIONS.c.digest == _digest(secret)))

    def students_door(self) -> tuple[str, bool]:
        """The address that the teacher named for students, or "", and whether she left their page open."""
        with self._database.read() as connection:
            row = connection.execute(DOOR.select()).first()
        return (row.address, row.is_open) if row else ("", False)

    def set_students_door(self, address: str, is_open: bool) -> None:
        """Remember those."""
        with self._database.write() as connection:
            connection.execute(DOOR.delete())
            connection.execute(DOOR.insert().values(address=address, is_open=is_open))

    def _hash(self) -> str | None:
        with self._database.read() as connection:
            hashed: str | None = connection.scalar(sql.select(PASSWORD.c.hash))
            return hashed


def _as_typed(password: str) -> bytes:
    """The same whether the keyboard was in full-width or half-width mode."""
    return normalize("NFKC", password).encode(errors="replace")


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
