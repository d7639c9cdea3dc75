"""The commands that serve students, killed in the middle of an exam."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from exam_samples import QUESTIONS, RIGHT, Phone, paper_of

from gaokao_qa.bank import Bank
from gaokao_qa.exam.exams import Exams
from gaokao_qa.exam.records import Exam
from gaokao_qa.exam.sheet import Student
from gaokao_qa.store import Access

SERVE = "serve --index starter --port 0 --students-host 127.0.0.1 --students-port 0"
STUDENTS = "students --host 127.0.0.1 --port 0 --workers 2"


@contextmanager
def running_until_killed(command, database_url):
    arguments = [sys.executable, "-m", "gaokao_qa", *command.split(), "--database", database_url]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, encoding="utf-8", start_new_session=True) as server:
        try:
            address = next(found[1] for line in server.stderr if (found := re.search(r"学生入口: (\S+)", line)))
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_an_acknowledged_answer_outlives_the_server(database, database_url):
    """On SQLite this is `serve`, which must open the students' page again by itself."""
    exams, exam = Exams(database), Exam("期中", "list", time.time(), time.time() + 3600, 45)
    exam_id = exams.publish(exam, [paper_of(Bank(database), QUESTIONS)], [Student("1", "张三")])
    Access(database).set_students_door("", is_open=True)
    with running_until_killed(SERVE if database.file else STUDENTS, database_url) as client:
        Phone(client, exams.get(exam_id).sittings[0].code).start().answer(RIGHT).raise_for_status()
    (script,) = exams.get(exam_id).scripts.values()
    assert script.responses == ["B", "C", "AC", "对", "长安；汴京", "富国强兵"]
