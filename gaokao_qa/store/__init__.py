"""The teacher's database, in SQLite or PostgreSQL. Her bank and her exams each keep their tables in it."""

from gaokao_qa.store.backup import back_up, restore
from gaokao_qa.store.database import Database

__all__ = ["Database", "back_up", "restore"]
