"""What the engine returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from gaokao_qa.index.page import Page
from gaokao_qa.syllabus import Lesson

Status = Literal["ok", "no_evidence", "needs_figure", "unsupported", "failed"]
Basis = Literal["evidence", "wording", "equation", "model"]
LOW_CONFIDENCE = 0.5
_PRINTED = "id status answer confidence scores method index concepts quotes pages kind decided_by explanation subject"


@dataclass(frozen=True)
class Evidence:
    """Text from a page that bears on an option, or with no option, on the question as a whole."""

    option: str
    title: str
    text: str
    source: str
    url: str | None
    licence: str

    @classmethod
    def of(cls, option: str, page: Page, text: str) -> "Evidence":
        """Evidence that credits its page."""
        return cls(option, page.title, text, page.source.name, page.url, page.source.licence)


@dataclass
class Answer:
    """The scores of one question's options, which sum to 1, and what they rest on. No scores means no answer."""

    scores: dict[str, float]
    status: Status = "ok"
    concepts: list[str] = field(default_factory=list)  # as written in the question
    quotes: list[str] = field(default_factory=list)
    pages: list[dict[str, str]] = field(default_factory=list)  # {"title", "source"}, best first
    evidence: list[Evidence] = field(default_factory=list)
    context: list[Evidence] = field(default_factory=list)  # whole passages for a reader, best first
    kind: str = "plain"  # or negative, combination, ordering, math, multi
    selected: tuple[str, float] | None = None  # for `multi`: the letters, and the chance that they are exactly right
    subject: str | None = None  # as given, or as recognised
    lesson: Lesson | None = None
    decided_by: Basis | None = None
    explanation: str | None = None  # an equation, a reader's reasons, or why there is no answer
    trace: dict[str, Any] = field(default_factory=dict)  # each stage's result, if asked for
    id: str | int = 1
    method: str = ""
    index: str = ""

    @property
    def answer(self) -> str | None:
        """The option with the highest score, or the letters of a multi-select answer."""
        if self.selected:
            return self.selected[0]
        return max(self.scores, key=self.scores.__getitem__, default=None)

    @property
    def confidence(self) -> float:
        """The highest score, or the chance that a multi-select answer is exactly right."""
        return self.selected[1] if self.selected else max(self.scores.values(), default=0.0)

    @property
    def is_unsure(self) -> bool:
        """Whether a calibrated method puts its own choice below even odds."""
        return self.decided_by is not None and self.confidence < LOW_CONFIDENCE

    def to_json(self) -> dict[str, Any]:
        """The form that `answer --json` prints."""
        printed = {name: getattr(self, name) for name in _PRINTED.split()}
        printed["lesson"] = vars(self.lesson) if self.lesson else None
        printed["evidence"] = [vars(evidence) for evidence in self.evidence]
        return printed | ({"trace": self.trace} if self.trace else {})


def credit(page: Page) -> dict[str, str]:
    """A page as `Answer.pages` lists it."""
    return {"title": page.title, "source": page.source.name}
