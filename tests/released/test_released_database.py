"""v2/bank.sqlite.gz was written by release 0.2.0 and is never written again: a bank, a paper and a marked exam."""

import gzip
from pathlib import Path

from gaokao_qa.bank import Bank, Filter, Finder
from gaokao_qa.bank.papers import Papers
from gaokao_qa.exam.exams import Exams
from gaokao_qa.store import Database, restore

STORED = gzip.decompress((Path(__file__).parent / "v2/bank.sqlite.gz").read_bytes())


def assert_whole(database):
    bank = Bank(database)
    assert [question.id for question in bank.questions()] == [1, 3, 4, 5, 6, 7]
    (pictured,) = Finder(bank).browse(Filter("青铜器", lesson=["h1.1"])).questions
    assert (pictured.answer, pictured.extra["source"], pictured.pictures[0].data) == ("A", "图.docx", b"picture")
    assert Finder(bank).preview([pictured])[0].is_copy
    bank.undo(bank.history()[0].id)
    assert len(bank.questions()) == 7
    assert (Papers(bank).get(1).title, Papers(bank).get(1).points) == ("期中", 12)
    students = Exams(database).get(1).analysis().students
    assert [(it.id, it.name, it.score) for it in students] == [("007", "学生甲", 10.5), ("008", "学生乙", 2)]


def test_a_released_database_opens_whole(tmp_path):
    (tmp_path / "bank.sqlite").write_bytes(STORED)
    with Database(tmp_path / "bank.sqlite") as database:
        assert_whole(database)


def test_a_released_backup_restores_whole(database):
    restore(database, STORED)
    assert_whole(database)
