"""A request's body as an answered paper, within the limits."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from gaokao_qa.keycheck import Checked
from gaokao_qa.questions import MAX_QUESTION_CHARACTERS, parse_questions
from gaokao_qa.web.service import MethodName, Service


@dataclass(frozen=True)
class Limits:
    """What one request may hold. Text has a lower limit than Office files, most of whose bytes are pictures."""

    upload_bytes: int = 10 * 2**20
    unzipped_bytes: int = 20 * 2**20
    text_bytes: int = 2 * 2**20
    questions: int = 1000
    question_characters: int = MAX_QUESTION_CHARACTERS


LIMITS = Limits()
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

    method: MethodName = MethodName.best
    name: Annotated[str, Field(max_length=255, description="The file's name: a label, which is never opened.")] = ""


@dataclass(frozen=True)
class Upload:
    """The readable questions with their answers, why others were not read, and how many had no options."""

    title: str
    paper: list[Checked]
    errors: list[str]
    skipped: int


async def answer_upload(request: Request, service: Service, asked: Asked) -> Upload:
    """Answer the body, or the one field of a multipart form."""
    data, name = await _content(request)
    return await run_in_threadpool(_answer, service, data, asked.name or name, asked.method)


async def _content(request: Request) -> tuple[bytes, str]:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return await request.body(), ""
    async with request.form(max_part_size=LIMITS.text_bytes) as form:
        if len(fields := form.multi_items()) != 1:
            raise HTTPException(400, "the form must hold one file and nothing else; options go in the query string")
        [(_, part)] = fields
        return (part.encode(), "") if isinstance(part, str) else (await part.read(), part.filename or "")


def _answer(service: Service, data: bytes, name: str, method: MethodName) -> Upload:
    if len(data) > LIMITS.text_bytes and not data.startswith((b"PK", b"%PDF", b"\xd0\xcf")):
        raise HTTPException(413, f"the text is larger than the limit of {LIMITS.text_bytes >> 20} MB; split it")
    reading = parse_questions(data, name or "<body>", unzipped_limit=LIMITS.unzipped_bytes)
    if (count := len(reading.questions) + len(reading.errors)) > LIMITS.questions:
        raise HTTPException(413, f"{count:,} questions are more than the limit of {LIMITS.questions:,}; split them")
    paper = service.answer(reading.questions, method)
    return Upload(PurePath(name).stem or "试卷", paper, list(map(str, reading.errors)), reading.skipped)
