"""What the engine returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from gaokao_qa.index.page import Page

Status = Literal["ok", "no_evidence", "needs_figure", "unsupported"]
Basis = Literal["evidence", "wording", "equation", "model"]
LOW_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Evidence:
    """Text from a page that bears on an option."""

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
    """The choice for one question. `confidence` is the chosen option's score, and the scores sum to 1."""

    id: str | int
    status: Status
    answer: str | None
    confidence: float
    scores: dict[str, float]
    method: str
    index: str
    concepts: list[str] = field(default_factory=list)  # as written in the question
    quotes: list[str] = field(default_factory=list)
    pages: list[dict[str, str]] = field(default_factory=list)  # {"title", "source"}, best first
    evidence: list[Evidence] = field(default_factory=list)  # the chosen option's first
    kind: str = "plain"  # or negative, combination, ordering, math
    decided_by: Basis | None = None
    explanation: str | None = None  # an equation, a reader's reasons, or why the question is unsupported
    trace: dict[str, Any] | None = None  # each stage's result, if asked for

    def to_json(self) -> dict[str, Any]:
        """The form that `answer --json` prints."""
        fields = vars(self) | {"evidence": [vars(evidence) for evidence in self.evidence]}
        return {name: value for name, value in fields.items() if name != "trace" or value}
