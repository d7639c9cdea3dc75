"""Exams: their frozen papers, who sits them, the answers, and what they measured of the bank's questions."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "0003", "0002"


def upgrade() -> None:
    """Create the tables."""
    op.create_table(
        "exams",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("code", sql.Text, nullable=False, unique=True),
        sql.Column("title", sql.Text, nullable=False),
        sql.Column("entry", sql.Text, nullable=False),
        sql.Column("opens_at", sql.Double, nullable=False),
        sql.Column("closes_at", sql.Double, nullable=False),
        sql.Column("minutes", sql.Double),
        sql.Column("shuffles", sql.Boolean, nullable=False),
        sql.Column("shows_ranking", sql.Boolean, nullable=False),
        sql.Column("is_released", sql.Boolean, nullable=False),
        sql.Column("origin", sql.Text, nullable=False),
        sql.Column("revision", sql.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "exam_items",
        sql.Column("exam_id", sql.Integer, sql.ForeignKey("exams.id"), primary_key=True),
        sql.Column("paper", sql.Integer, primary_key=True),
        sql.Column("place", sql.Integer, primary_key=True),
        sql.Column("record", sql.Text, nullable=False),
    )
    op.create_table(
        "sittings",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("exam_id", sql.Integer, sql.ForeignKey("exams.id"), nullable=False, index=True),
        sql.Column("code", sql.Text, nullable=False, unique=True),
        sql.Column("number", sql.Text, nullable=False),
        sql.Column("name", sql.Text, nullable=False),
        sql.Column("paper", sql.Integer, nullable=False),
        sql.Column("layout", sql.Text),
        sql.Column("started_at", sql.Double),
        sql.Column("handed_in_at", sql.Double),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "responses",
        sql.Column("sitting_id", sql.Integer, sql.ForeignKey("sittings.id"), primary_key=True),
        sql.Column("place", sql.Integer, primary_key=True),
        sql.Column("text", sql.Text, nullable=False),
        sql.Column("version", sql.BigInteger, nullable=False),
        sql.Column("seconds", sql.Double),
        sql.Column("awarded", sql.Double),
    )
    op.create_table(
        "measurements",
        sql.Column("question_id", sql.Integer, sql.ForeignKey("questions.id"), primary_key=True),
        sql.Column("origin", sql.Text, primary_key=True),
        sql.Column("students", sql.Double, nullable=False),
        sql.Column("score_rate", sql.Double),
        sql.Column("minutes", sql.Double),
        sql.Column("difficulty", sql.Double),
        sql.Column("hardest", sql.Double),
    )
    op.create_table(
        "access_students",
        sql.Column("address", sql.Text, primary_key=True),
        sql.Column("is_open", sql.Boolean, nullable=False),
    )
