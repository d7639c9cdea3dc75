"""The shapes of the JSON API, for its OpenAPI description."""

from typing import Annotated

from pydantic import BaseModel, Field

from gaokao_qa.answer import Analysis, Basis, Evidence, Status
from gaokao_qa.explain.keycheck import Measured, Verdict
from gaokao_qa.syllabus import Lesson
from gaokao_qa.web.limits import Limits


class Answer(BaseModel, extra="allow"):
    """A line of `gaokao-qa answer --json`."""

    id: str | int
    status: Status
    answer: str | None
    confidence: float
    scores: dict[str, float]
    method: str
    index: str
    concepts: list[str]
    concept_pages: dict[str, str]
    quotes: list[str]
    pages: list[dict[str, str]]
    kind: str
    decided_by: Basis | None
    explanation: str | None
    subject: str | None
    lesson: Lesson | None
    evidence: list[Evidence]
    analysis: Analysis | None


class CheckedAnswer(Answer):
    """A line of `gaokao-qa check --json`."""

    key: str | None
    verdict: Verdict


class Unread(BaseModel):
    """What was in the body but is not answered."""

    errors: Annotated[list[str], Field(description="One for each question that could not be read.")]
    error_codes: Annotated[list[str], Field(description="The kind of each of those errors, such as `no_options`.")]
    skipped: Annotated[int, Field(description="How many essay and fill-in questions were left out.")]


class Answers(Unread):
    """In input order."""

    answers: list[Answer]


class KeyCheck(Unread):
    """Every question with its verdict, and how far flags can be trusted."""

    answers: list[CheckedAnswer]
    measured: Measured


class Problem(BaseModel, extra="forbid"):
    """A math word problem, an expression or a system of equations."""

    text: Annotated[str, Field(examples=["一本书有240页，小明看了它的25%，还剩多少页没有看？"])]


class Info(BaseModel):
    """How the server was started."""

    version: str
    index: str
    pages: int
    reader: str | None
    methods: list[str]
    limits: Limits


class ErrorDetail(BaseModel):
    """As OpenAI's API gives it."""

    message: str
    type: str
    param: str | None = None
    code: str | None = None


class Error(BaseModel):
    """The body of a refusal."""

    error: ErrorDetail
