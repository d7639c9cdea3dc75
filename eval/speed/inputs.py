"""The files, databases and servers that `eval.speed.interfaces` works on. Each is made when a job first asks for it."""

import os
import random
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import httpx
import pypdfium2

from eval.baidu import baidu_questions
from eval.data import data_folder
from eval.load import serving
from gaokao_qa import Question, read_questions
from gaokao_qa.bank import Bank, Composed, Papers
from gaokao_qa.bank.arranging import with_questions
from gaokao_qa.bank.exporting import bank_bytes
from gaokao_qa.store import Access, Database
from gaokao_qa.web.service import SESSION_COOKIE
from gaokao_qa.web.teacher.gate import csrf_token
from index_build.builder import build

EXAM_QUESTIONS = 40
_PARAGRAPHS_A_NOTE = 30
_scraped = cache(baidu_questions)


class Inputs:
    """At a scale of 1, a paper has 30 questions, a solved set 300, a bank 1,000, a class 50 students and so on."""

    def __init__(self, folder: Path, scale: int, stack: ExitStack) -> None:
        folder.mkdir()
        self.folder, self.scale, self._stack = folder, scale, stack
        self.paper_size, self.solved_size, self.bank_size = 30 * scale, 300 * scale, 1000 * scale
        self.class_size, self.note_count = 50 * scale, 10 * scale

    def questions(self, size: int) -> list[Question]:
        """Drawn from the scraped bank, and numbered from 1."""
        drawn = random.Random(size).sample(_scraped(data_folder()), size)
        return [replace(question, id=number) for number, question in enumerate(drawn, 1)]

    def file(self, size: int, suffix: str = ".jsonl") -> Path:
        """Those questions as a file."""
        path = self.folder / f"{size}{suffix}"
        if not path.exists():
            path.write_bytes(bank_bytes(self.questions(size), suffix))
        return path

    def written(self, name: str, text: str) -> Path:
        """A text file."""
        (path := self.folder / name).write_text(text, "utf-8")
        return path

    @cached_property
    def problems(self) -> list[str]:
        """As many math problems as a paper has questions."""
        problems = read_questions(data_folder() / "math/math23k-valid.jsonl", need_options=False)
        return [problem.stem for problem in problems[self.paper_size : 2 * self.paper_size]]

    @cached_property
    def pdf(self) -> tuple[Path, int]:
        """A real paper, over again for each step of the scale, and how many pages that makes."""
        paper = pypdfium2.PdfDocument(data_folder() / "papers/biology-2021-guangdong.pdf")
        joined = pypdfium2.PdfDocument.new()
        for _ in range(self.scale):
            joined.import_pages(paper)
        joined.save(path := self.folder / "paper.pdf")
        return path, len(joined)

    def responses(self, seed: int) -> Path:
        """A class's answers to EXAM_QUESTIONS questions. Each student knows some keys, and guesses the rest."""
        draw, keys = random.Random(seed), [question.answer for question in self.questions(EXAM_QUESTIONS)]
        rows: list[list[object]] = [["学号", "姓名", *range(1, EXAM_QUESTIONS + 1)]]
        for number in range(self.class_size):
            known = draw.random()
            rows.append([number, "学生", *(key if draw.random() < known else draw.choice("ABCD") for key in keys)])
        return self.written(f"class{seed}.csv", "\n".join(",".join(map(str, row)) for row in rows))

    def note(self, number: int) -> Path:
        """A teacher's note, of the scraped bank's explanations."""
        explanations = [it.explanation for it in _scraped(data_folder()) if it.explanation]
        paragraphs = random.Random(number).sample(explanations, _PARAGRAPHS_A_NOTE)
        return self.written(f"笔记{number}.md", "\n\n".join([f"# 笔记{number}", *paragraphs]))

    @cached_property
    def notes(self) -> list[Path]:
        """The notes that the teacher already has."""
        return list(map(self.note, range(self.note_count)))

    @cached_property
    def notes_index(self) -> Path:
        """An index of those notes alone."""
        build(self.notes, folder := self.folder / "notes-index", starter=False)
        return folder

    def empty_bank(self, name: str) -> Bank:
        """A new stored bank."""
        return Bank(self._stack.enter_context(Database(self.folder / f"{name}.sqlite")))

    @cached_property
    def bank(self) -> Bank:
        """A stored bank of `bank_size` questions."""
        bank = self.empty_bank("filled")
        bank.add(self.questions(self.bank_size))
        return bank

    @cached_property
    def exam_paper(self) -> int:
        """The id, in `exams_bank`, of the paper that `responses` answer."""
        _, ids = self.exams_bank.add(self.questions(EXAM_QUESTIONS))
        return Papers(self.exams_bank).add(with_questions(Composed("月考"), self.exams_bank.questions(ids)))

    @cached_property
    def exams_bank(self) -> Bank:
        """A stored bank that has next to nothing."""
        return self.empty_bank("exams")

    @cached_property
    def server(self) -> httpx.Client:
        """The teacher, at a server on `bank`."""
        return self._teacher_at(self.bank)

    @cached_property
    def exams_server(self) -> httpx.Client:
        """The teacher, at a server on `exams_bank`."""
        return self._teacher_at(self.exams_bank)

    @cached_property
    def notes_server(self) -> httpx.Client:
        """The teacher, at a server that has her notes."""
        client = self._teacher_at(self.empty_bank("notes"))
        client.post("teacher/sources/notes", files=[("files", (note.name, note.read_bytes())) for note in self.notes])
        return client

    def _teacher_at(self, bank: Bank) -> httpx.Client:
        """A client that is logged in, follows redirects as a browser does, and raises an error at any refusal."""
        os.environ["GAOKAO_QA_DATABASE"] = str(bank.database.file)
        url, _ = self._stack.enter_context(serving())
        session = Access(bank.database).open_session()
        client = httpx.Client(
            base_url=url,
            cookies={SESSION_COOKIE: session},
            headers={"X-CSRF-Token": csrf_token(session)},
            event_hooks={"response": [_check]},
            follow_redirects=True,
            timeout=300,
            trust_env=False,
        )
        self._stack.enter_context(client).get("teacher/papers")
        return client


def _check(response: httpx.Response) -> None:
    if response.is_error or response.url.path.endswith("/login"):
        raise RuntimeError(f"{response.url}: {response.status_code} {response.read().decode()[-2000:]}")
