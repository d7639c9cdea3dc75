"""The bank: questions, their pictures, and the changes that can be undone."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "0001", None


def upgrade() -> None:
    """Create the tables."""
    op.create_table(
        "questions",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("is_deleted", sql.Boolean, nullable=False),
        sql.Column("subject", sql.Text),
        sql.Column("lesson", sql.Text),
        sql.Column("type", sql.Text),
        sql.Column("source", sql.Text),
        sql.Column("difficulty", sql.Double),
        sql.Column("text", sql.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("questions_by_label", "questions", ["is_deleted", "subject", "lesson", "type", "source"])
    op.create_table(
        "contents",
        sql.Column("id", sql.Integer, sql.ForeignKey("questions.id"), primary_key=True, autoincrement=False),
        sql.Column("signature", sql.LargeBinary, nullable=False),
        sql.Column("record", sql.Text, nullable=False),
    )
    op.create_table(
        "pictures",
        sql.Column("digest", sql.Text, primary_key=True),
        sql.Column("media_type", sql.Text, nullable=False),
        sql.Column("data", sql.LargeBinary, nullable=False),
    )
    op.create_table(
        "changes",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("token", sql.Text, nullable=False),
        sql.Column("kind", sql.Text, nullable=False),
        sql.Column("label", sql.Text, nullable=False),
        sql.Column("made_at", sql.Text, nullable=False),
        sql.Column("questions", sql.Integer, nullable=False),
        sql.Column("is_undone", sql.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "change_items",
        sql.Column("change_id", sql.Integer, sql.ForeignKey("changes.id"), primary_key=True),
        sql.Column("question_id", sql.Integer, sql.ForeignKey("questions.id"), primary_key=True),
        sql.Column("was_deleted", sql.Boolean),
        sql.Column("earlier_fields", sql.Text),
    )
