"""What the teacher's and the students' version of an answered paper each hold, in whatever format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gaokao_qa.answer import Answer, Evidence
from gaokao_qa.errors import InputError
from gaokao_qa.explain.conclusion import CITATION, explain_key
from gaokao_qa.explain.keycheck import Checked
from gaokao_qa.export import chinese
from gaokao_qa.export.advice import advice
from gaokao_qa.questions import Question

_NOT_FOR_STUDENTS = ("unknown", "beside_the_point")  # these tell how the search went


@dataclass(frozen=True)
class Item:
    """`explained` has the 解析: of the paper's key if there is one. `dissent` is why the engine chose otherwise."""

    checked: Checked
    explained: Answer
    dissent: Sequence[Evidence] = ()
    dissent_in_words: str = ""

    @property
    def question(self) -> Question:
        """As read, with its key."""
        return self.checked.question

    @property
    def cautions(self) -> str:
        """About the engine's own choice."""
        return "".join(chinese.cautions(replace(self.checked.answer, analysis=self.explained.analysis)))

    @property
    def knowledge_point(self) -> str | None:
        """The teacher's own, else the one recognised."""
        analysis = self.explained.analysis
        return "；".join(self.question.knowledge_points) or (analysis.knowledge_point if analysis else None)


@dataclass(frozen=True)
class Edition:
    """An answered paper. The students' version gives the paper's keys, and no choice, score or doubt of the engine."""

    title: str
    paper: Sequence[Checked]
    errors: Sequence[InputError] = ()
    skipped: int = 0
    for_students: bool = False

    @cached_property
    def items(self) -> list[Item]:
        """The questions with their 解析."""
        return [_for_students(it) if self.for_students else _for_teacher(it) for it in self.paper]

    @property
    def summary(self) -> list[str]:
        """The lines under the title."""
        if self.for_students:
            return []
        flagged = "、".join(str(it.question.id) for it in self.paper if it.verdict == "flagged")
        return [chinese.summary(self.paper), *([f"建议复核：第 {flagged} 题"] if flagged else [])]

    @property
    def unread(self) -> list[str]:
        """A line for each question of the paper that is not here."""
        lines = []
        for error in self.errors:
            name = f"第 {error.question} 题" if error.question else "一处内容"
            if not self.for_students:
                lines.append(advice(error) if error.is_kept else f"{advice(error)}这一题没能读出，未收入。")
            elif not error.is_kept:
                lines.append(f"{name}未收入，请看原卷。")
        return lines + ([f"另有 {self.skipped} 道非选择题未收入。"] if self.skipped else [])

    @property
    def notices(self) -> list[str]:
        """How far to trust what is here."""
        if self.for_students:
            return chinese.source_notices([item.explained for item in self.items])
        return ["“系统选”是程序自动作答的结果，可能有错。", *chinese.notices(self.paper)]


def _for_teacher(checked: Checked) -> Item:
    question, answer = checked.question, checked.answer
    if not question.answer or question.answer == answer.answer or not answer.scores:
        return Item(checked, explain_key(question, answer))
    prose = "" if answer.kind == "math" else answer.explanation or ""
    explained = explain_key(question, answer if answer.kind == "math" else replace(answer, explanation=None))
    shown = {(it.text, it.stance) for it in explained.evidence}
    dissent = [it for it in answer.evidence if it.stance != "background" and (it.text, it.stance) not in shown]
    return Item(checked, explained, dissent, CITATION.sub("", prose))


def _for_students(checked: Checked) -> Item:
    """Only the reasons that speak for the key, and the sentences that they cite."""
    explained = _for_teacher(checked).explained
    if not (analysis := explained.analysis):
        return Item(checked, Answer({}))
    is_keyed = analysis.answer == checked.question.answer
    reasons = [it for it in analysis.reasons if is_keyed and it.ground not in _NOT_FOR_STUDENTS and not it.casts_doubt]
    prose = chinese.reasons(explained) if is_keyed else ""
    cited = {number for reason in reasons for number in reason.evidence} | set(map(int, CITATION.findall(prose)))
    numbers = {old: new for new, old in enumerate(sorted(it for it in cited if 0 < it <= len(explained.evidence)), 1)}
    reasons = [replace(it, evidence=tuple(numbers[old] for old in it.evidence)) for it in reasons]
    kept = replace(
        explained,
        evidence=[explained.evidence[old - 1] for old in numbers],
        explanation=CITATION.sub(lambda mark: f"[{numbers.get(int(mark[1]), mark[1])}]", prose),
        analysis=replace(analysis, reasons=tuple(reasons)),
    )
    return Item(checked, kept)
