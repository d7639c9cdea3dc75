"""The teacher's database, in SQLite or PostgreSQL. Her bank and her exams each keep their tables in it."""

from gaokao_qa.store.access import Access
from gaokao_qa.store.backup import back_up, restore, restore_to
from gaokao_qa.store.database import Database
from gaokao_qa.store.notes import Notes

__all__ = ["Access", "Database", "Notes", "back_up", "restore", "restore_to"]
