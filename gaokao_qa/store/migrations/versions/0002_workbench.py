"""The workbench: the password and its sessions, composed papers, and uploaded notes."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    """Create the tables."""
    op.create_table("access_password", sql.Column("hash", sql.Text, primary_key=True))
    op.create_table(
        "access_sessions",
        sql.Column("digest", sql.Text, primary_key=True),
        sql.Column("expires_at", sql.Double, nullable=False),
    )
    op.create_table(
        "papers",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("is_deleted", sql.Boolean, nullable=False),
        sql.Column("made_at", sql.Text, nullable=False),
        sql.Column("record", sql.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "notes",
        sql.Column("name", sql.Text, primary_key=True),
        sql.Column("digest", sql.Text, nullable=False),
        sql.Column("data", sql.LargeBinary, nullable=False),
    )
