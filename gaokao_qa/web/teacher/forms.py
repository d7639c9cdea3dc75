"""The form fields that several pages have."""

from typing import Annotated

from fastapi import Form, UploadFile
from pydantic import BeforeValidator, Field, StringConstraints

from gaokao_qa.common.files import MAX_FILE_BYTES
from gaokao_qa.errors import InputError, Refused

PAGE_SIZE = 20  # questions
BLANK_IS_NONE = BeforeValidator(lambda given: None if given == "" else given)

# As a route's parameters:
Typed = Annotated[str, Form()]
Ticked = Annotated[bool, Form()]
Back = Annotated[str, Form()]  # the page to return to
Chosen = Annotated[list[int], Form(alias="id", default_factory=list)]  # the ticked questions

# As fields of a form's model:
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Points = Annotated[float, Field(gt=0, le=1000)]
PaperMinutes = Annotated[Annotated[float, Field(gt=0, le=1000)] | None, BLANK_IS_NONE]


def at_least_one(ids: list[int]) -> list[int]:
    """The ticked questions, of which there must be one."""
    if not ids:
        raise InputError("no question is chosen", "none_chosen", advice="请先勾选题目。")
    return list(dict.fromkeys(ids))


def content_of(file: UploadFile) -> bytes:
    """An uploaded file, within the limit of the command line."""
    if (file.size or 0) > MAX_FILE_BYTES:
        raise Refused(f"{file.filename}: larger than the limit of {MAX_FILE_BYTES >> 20} MB", "too_large", status=413)
    return file.file.read()
