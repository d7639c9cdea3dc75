"""What the readers of each format hand over, and what reading a file gives."""

import re
from dataclasses import dataclass, field
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.questions.question import Question

_QUOTED = 30  # characters


@dataclass(slots=True)
class Entry:
    """A record and where it stands in its file."""

    line: int
    record: Any  # an InputError where the record could not be made out
    title: str = ""  # the paper's title or the sheet's name, which may name the subject
    sheet: str = ""
    shown_title: str = ""  # the one line that is the paper's or the table's title
    is_open: bool = False  # the file shows that it is no choice question, so lacking options is no fault
    from_paper: bool = False  # it is one question, already cut from its number and its neighbours
    is_remark: bool = False  # the record is an InputError that costs no question
    is_notice: bool = False  # or one that only names text that was left out

    @classmethod
    def left_out(cls, line: int, text: str) -> "Entry":
        """The notice of text that is part of no question."""
        shown = " ".join(re.sub(r"\[图.\]", "[图]", text[:200]).split())
        shown = shown[:_QUOTED] + "…" * (len(shown) > _QUOTED)
        return cls(
            line, InputError(f"left out, as part of no question: {shown}", "left_out", text=shown), is_notice=True
        )


@dataclass
class Reading:
    """The questions of a file, and an error for each record or key that could not be read."""

    questions: list[Question] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    skipped: int = 0  # essay and fill-in questions, left out because options were needed
    title: str = ""  # the paper's own, if it has one
    notices: list[InputError] = field(default_factory=list)  # text that is in no question and of no known kind

    @property
    def unread(self) -> list[InputError]:
        """The errors that cost a question."""
        return [error for error in self.errors if not error.is_kept]

    @property
    def losses(self) -> list[InputError]:
        """Those, and the errors that show by a key without a question that one is missing."""
        return [error for error in self.errors if not error.is_kept or error.code == "unused_key"]
