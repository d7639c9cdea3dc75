"""A request's body as an answered paper, within the limits."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Annotated, Any, Literal

import orjson
from fastapi import Request
from pydantic import BaseModel, Field

from gaokao_qa.errors import InputError
from gaokao_qa.explain.keycheck import Checked
from gaokao_qa.export.edition import Edition
from gaokao_qa.export.output import printable
from gaokao_qa.questions import Question, Reading, parse_questions
from gaokao_qa.questions.formats.binary import document_in, is_printed
from gaokao_qa.questions.formats.document import Document
from gaokao_qa.web.limits import LIMITS, check_count, check_size
from gaokao_qa.web.service import DEFAULT_METHOD, MethodName, Service
from gaokao_qa.web.turns import SHORT_BODY_BYTES, SHORT_PAPER, at_once, in_turns, watching

_EXAMPLE = {"stem": "秦朝在地方上全面推行", "options": ["分封制", "郡县制", "行省制", "郡国并行制"], "answer": "B"}
BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "description": "What `gaokao-qa answer` reads: JSON, JSON lines, a paper as text, .docx, .xlsx or .csv.",
        "content": {
            "application/json": {"schema": {"type": ["object", "array"]}, "example": _EXAMPLE},
            "text/plain": {"schema": {"type": "string"}},
            "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
        },
    }
}


class Asked(BaseModel, extra="forbid"):
    """The query string of a request whose body is questions."""

    method: MethodName = DEFAULT_METHOD
    name: Annotated[str, Field(max_length=255, description="The file's name: a label, which is never opened.")] = ""
    read: Annotated[int | None, Field(ge=0, description="The reader revises only the first so many answers.")] = None
    prose: Annotated[list[int], Field(description="Places, from 0, of questions for the model to explain.")] = []


class AskedExport(Asked):
    """The query string of an export."""

    edition: Annotated[Literal["teacher", "student"], Field(description="A student's has no verdicts.")] = "teacher"


@dataclass(frozen=True)
class Upload:
    """What was read, and its questions with their answers."""

    reading: Reading
    paper: list[Checked]

    @property
    def is_long(self) -> bool:
        """Whether writing it out should wait its turn."""
        return len(self.paper) > SHORT_PAPER

    def edition(self, for_students: bool = False) -> Edition:
        """The paper as it is shown or exported."""
        return Edition(self.reading.title, self.paper, self.reading.errors, self.reading.skipped, for_students)

    def unread(self) -> dict[str, Any]:
        """What was not answered, for the JSON API."""
        return {
            "errors": [printable(str(error)) for error in self.reading.errors],
            "error_codes": [error.code for error in self.reading.errors],
            "skipped": self.reading.skipped,
        }


async def answer_upload(request: Request, service: Service, asked: Asked, document: Document | None = None) -> Upload:
    """Answer the body, or the one field of a multipart form. `document` is the body, if it has been read already."""
    reading = await read_upload(request, asked, document=document)
    turns = answers_in_turn(request, service, asked, reading.questions)
    return Upload(reading, [item async for some in turns for item in some])


async def read_upload(
    request: Request, asked: Asked, need_options: bool = True, document: Document | None = None
) -> Reading:
    """The questions of the body, under the paper's own title or else its file's name."""
    data, name = await _content(request)
    work = partial(_read, data, asked.name or name, need_options, document)
    return await at_once(request, len(data) > SHORT_BODY_BYTES, work)


async def answers_in_turn(
    request: Request, service: Service, asked: Asked, questions: Sequence[Question]
) -> AsyncIterator[list[Checked]]:
    """The answers as they come, until the client leaves."""
    with watching(request) as gone:
        answers = service.answers(questions, asked.method, asked.read, asked.prose, gone)
        uses_reader = bool(service.reader) and (asked.read != 0 or bool(asked.prose))
        async for some in in_turns(request, answers, len(questions), gone, uses_reader):
            yield some


async def _content(request: Request) -> tuple[bytes, str]:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return await request.body(), ""
    async with request.form(max_part_size=LIMITS.text_bytes) as form:
        if len(fields := form.multi_items()) != 1:
            raise InputError(
                "the form must hold one file and nothing else; options go in the query string",
                "bad_form",
                advice="一次只能上传一个文件。",
            )
        [(_, part)] = fields
        return (part.encode(), "") if isinstance(part, str) else (await part.read(), part.filename or "")


def _read(data: bytes, name: str, need_options: bool, document: Document | None) -> Reading:
    check_size(data, label := name or "<body>")
    with suppress(orjson.JSONDecodeError):
        if isinstance(record := orjson.loads(data), dict) and record.get("method") in list(MethodName):
            raise InputError(f"the method goes in the query string: ?method={record['method']}", "bad_record")
    reading = parse_questions(document or data, label, need_options=need_options, unzipped_limit=LIMITS.unzipped_bytes)
    check_count(len(reading.questions) + len(reading.unread), LIMITS.questions, "questions", "题")
    return replace(reading, title=reading.title or PurePath(name).stem or "试卷")


def printed_document(data: bytes, name: str) -> Document | None:
    """A PDF or a photo; None for any other file. A person should correct recognised text before it is used."""
    return document_in(data, name, LIMITS.unzipped_bytes) if is_printed(data) else None
