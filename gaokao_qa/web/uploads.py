"""A request's body as an answered paper, within the limits."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, Literal

import orjson
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from gaokao_qa.errors import InputError
from gaokao_qa.explain.keycheck import Checked
from gaokao_qa.export.edition import Edition
from gaokao_qa.export.output import printable
from gaokao_qa.questions import parse_questions
from gaokao_qa.web.limits import LIMITS, check_count, check_size
from gaokao_qa.web.service import DEFAULT_METHOD, MethodName, Service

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


class AskedExport(Asked):
    """The query string of an export."""

    edition: Annotated[Literal["teacher", "student"], Field(description="A student's has no verdicts.")] = "teacher"


@dataclass(frozen=True)
class Upload:
    """The readable questions with their answers, why others were not read, and how many had no options."""

    title: str
    paper: list[Checked]
    errors: list[InputError]
    skipped: int

    def edition(self, for_students: bool = False) -> Edition:
        """The paper as it is shown or exported."""
        return Edition(self.title, self.paper, self.errors, self.skipped, for_students)

    def unread(self) -> dict[str, Any]:
        """What was not answered, for the JSON API."""
        return {
            "errors": [printable(str(error)) for error in self.errors],
            "error_codes": [error.code for error in self.errors],
            "skipped": self.skipped,
        }


async def answer_upload(request: Request, service: Service, asked: Asked) -> Upload:
    """Answer the body, or the one field of a multipart form."""
    data, name = await _content(request)
    return await run_in_threadpool(_answer, service, data, asked.name or name, asked.method)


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


def _answer(service: Service, data: bytes, name: str, method: MethodName) -> Upload:
    check_size(data, label := name or "<body>")
    with suppress(orjson.JSONDecodeError):
        if isinstance(record := orjson.loads(data), dict) and record.get("method") in list(MethodName):
            raise InputError(f"the method goes in the query string: ?method={record['method']}", "bad_record")
    reading = parse_questions(data, label, unzipped_limit=LIMITS.unzipped_bytes)
    check_count(len(reading.questions) + len(reading.errors), LIMITS.questions, "questions", "题")
    title = reading.title or PurePath(name).stem or "试卷"
    return Upload(title, service.answer(reading.questions, method), reading.errors, reading.skipped)
