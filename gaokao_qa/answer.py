"""What the engine returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from gaokao_qa.index.page import Page
from gaokao_qa.syllabus import Lesson

Status = Literal["ok", "no_evidence", "needs_figure", "unsupported", "failed"]
Basis = Literal["evidence", "wording", "equation", "model"]
Stance = Literal["supports", "refutes", "background"]
Ground = Literal[
    "supported",
    "contradicted",
    "wrong_period",
    "absolute",
    "beside_the_point",
    "elimination",
    "dated",
    "wrong_order",
    "wrong_statements",
    "equation",
    "unknown",
]
LOW_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Evidence:
    """Text from a page that bears on an option, or with no option, on the question as a whole."""

    option: str
    title: str
    text: str
    source: str
    url: str | None
    licence: str
    stance: Stance = "background"  # on the statement if there is one, else on the option
    statement: str | None = None  # ① and so on, in a question that combines or orders statements
    also: tuple[str, ...] = ()  # other options or statements on which it has the same stance

    @classmethod
    def of(cls, option: str, page: Page, text: str, stance: Stance = "background") -> "Evidence":
        """Evidence that credits its page."""
        return cls(option, page.title, text, page.source.name, page.url, page.source.licence, stance)

    @property
    def about(self) -> tuple[str, ...]:
        """The statements, or else the options, that it bears on."""
        return tuple(sorted(filter(None, (self.statement or self.option, *self.also))))

    def to_json(self) -> dict[str, Any]:
        """An item of an answer's `evidence`."""
        return vars(self) | {"also": list(self.also)}


@dataclass(frozen=True)
class Finding:
    """What a sentence says of one claim, whichever option is chosen. An answer's evidence is picked from these."""

    claim: int  # its place among the options, or among the statements
    says: Literal["states", "denies", "dates"]
    sentence: Evidence
    strength: float = 0  # the log odds that it does, before the claim's own chance is counted
    years: tuple[int, int] | None = None  # the first and last, if it dates the claim
    month: int = 0


@dataclass(frozen=True)
class Reason:
    """Why an option or a statement is right or wrong, in Chinese. `evidence` counts from 1 in the answer's list."""

    about: str
    ground: Ground
    text: str
    evidence: tuple[int, ...] = ()
    casts_doubt: bool = False  # on the answer that is being explained


@dataclass(frozen=True)
class Analysis:
    """The 解析 of `answer`, which is the engine's choice or the teacher's key."""

    answer: str
    knowledge_point: str | None
    reasons: tuple[Reason, ...]
    asks_for_false: bool
    is_borne_out: bool  # by some evidence

    def lines(self) -> list[str]:
        """The reasons with their [n] citations. Options with the very same reason share a line."""
        names: dict[str, list[str]] = {}
        for reason in self.reasons:
            names.setdefault(reason.text + "".join(f"[{it}]" for it in reason.evidence), []).append(reason.about)
        return [f"{'、'.join(some)}：{text}" for text, some in names.items()]

    def to_json(self) -> dict[str, Any]:
        """An answer's `analysis`."""
        return vars(self) | {"reasons": [asdict(it) | {"evidence": list(it.evidence)} for it in self.reasons]}


@dataclass
class Answer:
    """The scores of one question's options, which sum to 1, and what they rest on. No scores means no answer."""

    scores: dict[str, float]
    status: Status = "ok"
    concepts: list[str] = field(default_factory=list)  # as written in the question
    concept_pages: dict[str, str] = field(default_factory=dict)  # the title that a concept was taken to mean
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
    findings: list[Finding] = field(default_factory=list)
    period: tuple[int, int] | None = None  # the years that the question is about, where it is plain
    analysis: Analysis | None = None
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

    @property
    def is_borne_out_by_key(self) -> bool:
        """Whether a guess has evidence after all, now that the key is known to agree with it."""
        agrees = self.analysis is not None and self.analysis.answer == self.answer and self.analysis.is_borne_out
        return self.status == "no_evidence" and agrees

    def to_json(self) -> dict[str, Any]:
        """The form that `answer --json` prints."""
        printed = {
            "id": self.id,
            "status": self.status,
            "answer": self.answer,
            "confidence": self.confidence,
            "scores": self.scores,
            "method": self.method,
            "index": self.index,
            "concepts": self.concepts,
            "quotes": self.quotes,
            "pages": self.pages,
            "kind": self.kind,
            "decided_by": self.decided_by,
            "explanation": self.explanation,
            "subject": self.subject,
            "concept_pages": self.concept_pages,
            "lesson": vars(self.lesson) if self.lesson else None,
            "evidence": [evidence.to_json() for evidence in self.evidence],
            "analysis": self.analysis.to_json() if self.analysis else None,
        }
        return printed | ({"trace": self.trace} if self.trace else {})


def credit(page: Page) -> dict[str, str]:
    """A page as `Answer.pages` lists it."""
    return {"title": page.title, "source": page.source.name}
