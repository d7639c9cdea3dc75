"""One sitting of 1,000 students over loopback, in the middle of which the server is killed and started again.

python -m eval.exam_load [sqlite] [postgresql]    writes results/exam-load.json and the table in docs/exams.md

It fails on an error, a lost answer, or a p99 over 300 ms. PostgreSQL is a temporary server, as in the tests.
"""

import argparse
import asyncio
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
import psutil

from eval import data
from eval.docs import fill
from gaokao_qa.bank import Bank, Composed
from gaokao_qa.bank.papers import PaperSection, Placed
from gaokao_qa.exam.exams import Exams
from gaokao_qa.exam.records import Exam
from gaokao_qa.exam.sheet import Student
from gaokao_qa.questions import Question
from gaokao_qa.store import Access, Database
from gaokao_qa.web.service import SESSION_COOKIE
from gaokao_qa.web.students.door import allow_many_connections

HOST, STUDENTS, QUESTIONS, WORKERS, MAX_P99_MS = "127.0.0.1", 1000, 40, 2, 300
# Seconds. All arrive within the first span and hand in within the last, and they save in between.
ARRIVING, KILL_AT, HAND_IN_AT, HANDING_IN, SAVE_EVERY, RETRY_AFTER, GIVE_UP_AT = 10, 25, 50, 10, 5, 2, 85
_IDLE_CPU_SECONDS = 0.035  # in a second
_PHASES = ("start", "save", "hand_in")


class Connection:
    """The least HTTP that will do, since the clients share the cores with the server."""

    def __init__(self, port: int, header: str) -> None:
        self._port, self._header = port, header
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, body: Any = None) -> tuple[int, bytes]:
        """The status and the body. The status is 0 if the connection failed."""
        sent = b"" if body is None else orjson.dumps(body)
        head = f"{'POST' if sent else 'GET'} {path} HTTP/1.1\r\nHost: {HOST}\r\n{self._header}\r\n"
        if self._streams and self._streams[0].at_eof():
            self.close()
        try:
            reader, writer = self._streams = self._streams or await asyncio.open_connection(HOST, self._port)
            writer.write(f"{head}Content-Length: {len(sent)}\r\n\r\n".encode() + sent)
            reply = (await reader.readuntil(b"\r\n\r\n")).lower()
            return int(reply.split()[1]), await reader.readexactly(int(reply.split(b"content-length:")[1].split()[0]))
        except (OSError, EOFError):
            self.close()
            return 0, b""

    def close(self) -> None:
        """The next request opens another."""
        if self._streams:
            self._streams[1].close()
        self._streams = None


class Server:
    """`serve` on SQLite, as a teacher runs it; `students` in several processes on PostgreSQL."""

    def __init__(self, location: str) -> None:
        with socket.create_server((HOST, 0)) as one, socket.create_server((HOST, 0)) as other:
            self.port, self.teachers_port = one.getsockname()[1], other.getsockname()[1]
        self.has_teacher = "://" not in location
        own = f"students --host {HOST} --port {self.port} --workers {WORKERS}"
        if self.has_teacher:
            own = (
                f"serve --index starter --port {self.teachers_port} --students-host {HOST} --students-port {self.port}"
            )
        self._command = [sys.executable, "-m", "gaokao_qa", *own.split(), "--database", location]

    async def start(self) -> None:
        """Returns once it answers."""
        self._process = subprocess.Popen(self._command, start_new_session=True)
        probe = Connection(self.port, "Accept: text/html")
        while (await probe.ask("/"))[0] != 200:
            if self._process.poll() is not None:
                raise RuntimeError("the server did not start")
            await asyncio.sleep(0.05)
        probe.close()

    async def settle(self) -> None:
        """Returns once it is idle, and so every worker has started."""
        used = 0.0
        while self.cpu_seconds() - used > _IDLE_CPU_SECONDS:
            used = self.cpu_seconds()
            await asyncio.sleep(1)

    def cpu_seconds(self) -> float:
        """Of its processes since they started. The database server's are not among them."""
        parent = psutil.Process(self._process.pid)
        return float(sum(sum(it.cpu_times()[:2]) for it in (parent, *parent.children())))

    def kill(self) -> None:
        """With no chance to finish anything."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


class Run:
    """A request is timed from when it was due. One that meets the outage is retried, as by the page, and not timed."""

    def __init__(self, server: Server) -> None:
        self._server, self._draw = server, random.Random(0)
        self._began, self._killed_at, self._back_at = 0.0, float("inf"), float("inf")
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.acknowledged: dict[str, dict[int, str]] = defaultdict(dict)  # the option's text, by student and place
        self.errors = self.retried = 0

    def _clock(self) -> float:
        return time.perf_counter() - self._began

    async def _ask(self, phone: Connection, phase: str, due: float, path: str, body: Any = None) -> bytes | None:
        await asyncio.sleep(due - self._clock())
        status, reply = await phone.ask(path, body)
        met_outage = self._clock() >= self._killed_at and due < self._back_at
        while not status and met_outage:
            self.retried += 1
            await asyncio.sleep(RETRY_AFTER * self._draw.uniform(0.5, 1.5))
            status, reply = await phone.ask(path, body)
        if not met_outage:
            self.seconds[phase].append(self._clock() - due)
        self.errors += status != 200
        return reply if status == 200 else None

    async def _student(self, code: str) -> None:
        """Each save is of another question, so that no later one can hide its loss."""
        phone, due = Connection(self._server.port, f"Authorization: Bearer {code}"), self._draw.uniform(0, ARRIVING)
        await self._ask(phone, "start", due, "/api/sitting")
        questions = orjson.loads(await self._ask(phone, "start", self._clock(), "/api/start", {}) or b"")["questions"]
        hands_in_at = HAND_IN_AT + self._draw.uniform(0, HANDING_IN)
        for at, question in enumerate(questions):
            due = min(due + SAVE_EVERY, hands_in_at)
            option, is_last = self._draw.randrange(4), due == hands_in_at
            body = {"responses": [{"at": at, "text": "ABCD"[option], "version": 1, "seconds": 5}], "hand_in": is_last}
            if await self._ask(phone, "hand_in" if is_last else "save", max(due, self._clock()), "/api/save", body):
                self.acknowledged[code][int(question["stem"][0].split()[0])] = question["options"][option][0]
            if is_last:
                break
        phone.close()

    async def _teacher(self, session: str) -> None:
        browser = Connection(self._server.teachers_port, f"Cookie: {SESSION_COOKIE}={session}")
        for due in range(0, HAND_IN_AT + HANDING_IN, SAVE_EVERY) if self._server.has_teacher else ():
            await self._ask(browser, "teacher", due, "/teacher/exams/1")
        browser.close()

    async def _crash(self) -> None:
        await asyncio.sleep(KILL_AT)
        self._killed_at = self._clock()
        self._server.kill()
        await self._server.start()
        self._back_at, self._cpu_at_restart = self._clock(), self._server.cpu_seconds()

    async def sit(self, codes: list[str], session: str) -> dict[str, float]:
        """Run the whole exam."""
        try:
            await asyncio.wait_for(self._server.start(), GIVE_UP_AT)
            await asyncio.wait_for(self._server.settle(), GIVE_UP_AT)
            self._began = time.perf_counter()
            everyone = asyncio.gather(self._crash(), self._teacher(session), *map(self._student, codes))
            await asyncio.wait_for(everyone, GIVE_UP_AT)
            busy = (self._server.cpu_seconds() - self._cpu_at_restart) / (self._clock() - self._back_at)
            return {"outage_seconds": round(self._back_at - self._killed_at, 1), "cores_used": round(busy, 2)}
        finally:
            self._server.kill()


def _publish(database: Database, students: int) -> None:
    stem, bank = "史料记载了这一时期政治、经济与思想文化的变化。" * 4, Bank(database)
    options = {letter: f"{letter} 中央集权制度得到进一步加强" for letter in "ABCD"}
    bank.add([Question(f"{place} {stem}", options, answer="A") for place in range(QUESTIONS)])
    paper = Composed("负载", [PaperSection("", [Placed(question, 1) for question in bank.questions()])])
    roll = [Student(str(number), "学生") for number in range(students)]
    Exams(database).publish(Exam("负载", "list", time.time(), time.time() + 3600, 45), [paper], roll)
    Access(database).set_students_door("", is_open=True)


def measure(location: str, students: int) -> dict[str, Any]:
    """Give the exam on an empty database, then compare what is stored with what was acknowledged."""
    with Database(location) as database:
        _publish(database, students)
        codes, session = [it.code for it in Exams(database).get(1).sittings], Access(database).open_session()
    figures = asyncio.run((run := Run(Server(location))).sit(codes, session))
    with Database(location) as database:
        held = Exams(database).get(1)
    stored = {sitting.code: script.responses for sitting, script in held.scripts.items()}
    kept = [stored[code][place] == text[0] for code, own in run.acknowledged.items() for place, text in own.items()]
    counts = {"acknowledged": len(kept), "lost": kept.count(False), "errors": run.errors, "retried": run.retried}
    timings = {
        phase: {"requests": len(seconds)}
        | {f"p{at}_ms": round(1000 * float(np.percentile(seconds, at)), 1) for at in (50, 99)}
        for phase, seconds in run.seconds.items()
    }
    return {"students": students, "handed_in": len(held.handed_in(0)), **counts, **figures, **timings}


@contextmanager
def _empty_database(kind: str) -> Iterator[str]:
    if kind == "sqlite":
        with TemporaryDirectory() as folder:
            yield str(Path(folder, "bank.sqlite"))
    else:
        temporary = import_module("tests.postgres")
        with temporary.postgres_server() as url:
            yield temporary.new_database(url)


def _record(runs: dict[str, Any]) -> None:
    data.save("exam-load", runs := data.saved("exam-load") | runs)
    rows: list[list[object]] = [["database", "p99 ms: start", "save", "hand in", "errors", "answers lost", "outage"]]
    for kind, it in runs.items():
        losses = it["errors"], f"{it['lost']} of {it['acknowledged']:,}", f"{it['outage_seconds']} s"
        rows.append([kind, *(f"{it[phase]['p99_ms']:.0f}" for phase in _PHASES), *losses])
    fill("exams.md", "load", rows)


def main() -> None:
    """Measure each database, print, and record a run of the full size."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("databases", nargs="*", default=["sqlite", "postgresql"])
    parser.add_argument("--students", type=int, default=STUDENTS, help="another number is not recorded")
    arguments, runs = parser.parse_args(), {}
    if not {*arguments.databases} <= {"sqlite", "postgresql"}:
        parser.error("the databases are sqlite and postgresql")
    allow_many_connections()
    for kind in arguments.databases:
        machine = {"cores": os.cpu_count(), "load_before": round(psutil.getloadavg()[0], 1)}
        with _empty_database(kind) as location:
            runs[kind] = machine | measure(location, arguments.students)
        print(kind, runs[kind])
    if arguments.students == STUDENTS:
        _record(runs)
    if any(it["errors"] or it["lost"] or it["handed_in"] < it["students"] for it in runs.values()):
        sys.exit("A request failed, or an answer was lost.")
    if any(it[phase]["p99_ms"] > MAX_P99_MS for it in runs.values() for phase in _PHASES):
        sys.exit(f"A p99 is over {MAX_P99_MS} ms.")


if __name__ == "__main__":
    main()
