"""The one Question type."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from gaokao_qa.errors import InputError

MAX_QUESTION_CHARACTERS = 10_000


def too_long(what: str) -> InputError:
    """The error for a question, or a query, that is past that limit."""
    message = f"{what} is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters"
    return InputError(message, "too_long", limit=MAX_QUESTION_CHARACTERS)


@dataclass(frozen=True)
class Picture:
    """A picture's file, such as an "image/png". One that could not be read has no data."""

    data: bytes = field(repr=False)
    media_type: str

    @property
    def digest(self) -> str:
        """A name that only this content has."""
        return sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Question:
    """A question as read. `options` maps "A", "B", ... to text; a bank may also hold questions without options."""

    stem: str
    options: dict[str, str]
    id: str | int = 1
    answer: str | None = None  # the key: "C", "AC" for multi-select, or free text without options
    subject: str | None = None  # a key of SUBJECT_WORDS where it is one of those
    set: str | None = None
    type: str | None = None  # as the file gives it
    gold_pages: tuple[str, ...] = ()
    explanation: str | None = None
    topic: str | None = None
    knowledge_points: tuple[str, ...] = ()
    difficulty: float | None = None
    needs_figure: bool = False
    multi_select: bool = False  # said by the wording or the type, never inferred from the key
    extra: dict[str, Any] = field(default_factory=dict)  # the record's other fields
    lesson: str | None = None  # its id where it is a lesson of the syllabus, else as the file gives it
    pictures: tuple[Picture, ...] = ()  # one for each [图] in the stem, the options and the explanation, in order
    passage: str = field(default="", compare=False)  # the opening of the stem that other questions may share

    @property
    def own_stem(self) -> str:
        """The stem without the shared passage."""
        return self.stem.removeprefix(f"{self.passage}\n") if self.passage else self.stem

    @property
    def text(self) -> str:
        """The stem and the options, without their labels."""
        return "\n".join([self.stem, *self.options.values()])

    @property
    def is_single_choice(self) -> bool:
        """Whether it asks for one of several options, which is what the engine answers."""
        return len(self.options) > 1 and not self.multi_select

    @property
    def key_place(self) -> int:
        """The right option's place, from 0. The key must be one option's letter."""
        return list(self.options).index(self.answer or "")
