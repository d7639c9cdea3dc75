"""The tools' results as plain records, and as cells to fill in a teacher's table."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gaokao_qa.bank.difficulty import Estimate
from gaokao_qa.bank.duplicates import Duplicate, duplicate_groups
from gaokao_qa.bank.traits import ESTIMATE
from gaokao_qa.common.subjects import SUBJECT_NAMES
from gaokao_qa.questions import Question
from gaokao_qa.syllabus import lessons

if TYPE_CHECKING:
    from gaokao_qa.bank.assemble import Paper
    from gaokao_qa.bank.classify import Guess
    from gaokao_qa.bank.similar import Match

Record = dict[str, Any]
_HEADINGS = {"subject": "学科", "topic": "专题", "knowledge_points": "知识点", "lesson": "所属课"}


def _rounded(values: Mapping[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in values.items()}


def match_record(match: "Match", question: Question) -> Record:
    """A similar question, with the breakdown of its score."""
    score = round(match.score, 2)
    return {"id": question.id, "score": score, **_rounded(match.signals), "shared": match.shared, "stem": question.stem}


def duplicate_record(pair: Duplicate, questions: Sequence[Question]) -> Record:
    """A pair of near-duplicates, with the breakdown of its score."""
    first, second = questions[pair.first], questions[pair.second]
    return {
        "ids": [first.id, second.id],
        "kind": _kind_of(pair),
        "score": round(pair.score, 2),
        "overlap": _rounded(pair.signals),
        "stem": first.stem,
    }


def _kind_of(pair: Duplicate) -> str:
    if pair.is_reworded:
        return "reworded"
    if pair.is_variant:
        return "variant"
    return "keys differ" if pair.keys_differ else "duplicate"


def duplicate_fills(pairs: Sequence[Duplicate], questions: Sequence[Question]) -> list[Record]:
    """A group number for each near-duplicate, and a mark on every copy but the first."""
    groups = duplicate_groups(questions, pairs)
    copies = duplicate_groups(questions, [pair for pair in pairs if not pair.is_variant])
    disputed = {copies[pair.first] for pair in pairs if pair.keys_differ}
    fills: list[Record] = [{} for _ in questions]
    numbers: dict[int, int] = {}
    copies_seen = set()
    for at in sorted({at for pair in pairs for at in pair[:2]}):
        if copies[at] in disputed:
            mark = "答案不一致"
        elif copies[at] in copies_seen:
            mark = "重复"
        else:
            mark = "变式" if groups[at] in numbers else "保留"
        copies_seen.add(copies[at])
        fills[at] = {"相似组": numbers.setdefault(groups[at], len(numbers) + 1), "查重": mark}
    return fills


def guess_record(guesses: Mapping[str, "Guess"], question: Question) -> Record:
    """The fields guessed for a question."""
    labels = {field: list(it.labels) if field == "knowledge_points" else it.labels[0] for field, it in guesses.items()}
    if "lesson" in guesses:
        labels["lesson_title"] = lessons()[guesses["lesson"].labels[0]].title
    margins = _rounded({field: guess.margin for field, guess in guesses.items()})
    return {"id": question.id, **labels, "margins": margins, "stem": question.stem}


def guess_fills(guesses: Mapping[str, "Guess"]) -> Record:
    """The guessed labels, and a note of which they are and which are doubtful."""
    fills = {_HEADINGS[field]: [_in_chinese(field, label) for label in it.labels] for field, it in guesses.items()}
    note = [_HEADINGS[field] + ("（待核）" if guess.margin < 0 else "") for field, guess in guesses.items()]
    return fills | {"自动标注": note} if fills else {}


def _in_chinese(field: str, label: str) -> str:
    return lessons()[label].path if field == "lesson" else SUBJECT_NAMES.get(label, label)


def estimate_record(estimate: Estimate, question: Question) -> Record:
    """A difficulty, with what drove it."""
    scores = _rounded({"score": estimate.score, "from_wording": estimate.from_wording})
    return {"id": question.id, **scores, "drivers": _rounded(estimate.drivers), "stem": question.stem}


def estimate_fills(estimate: Estimate) -> Record:
    """Columns of their own, so that the teacher's labels stay."""
    return {ESTIMATE: round(estimate.score, 2), "难度依据": list(estimate.drivers)}


def paper_record(paper: "Paper", files: Sequence[object]) -> Record:
    """A paper's questions, and how it stands on each goal."""
    goals = [
        {
            "goal": it.name,
            "topic": it.topic or None,
            "target": it.target,
            "actual": round(total, 4),
            "met": not it.miss(total),
        }
        for it, total in paper.totals
    ]
    return {
        "paper": paper.letter,
        "files": list(map(str, files)),
        "sections": [[it.id for it in own] for own in paper.sections],
        "goals": goals,
    }


def paper_lines(paper: "Paper", files: Sequence[object]) -> list[str]:
    """The same as lines for the terminal."""
    sections = [f"section {at}: {' '.join(str(it.id) for it in own)}" for at, own in enumerate(paper.sections, 1)]
    goals = [goal.describe(total) + (" (MISSED)" if goal.miss(total) else "") for goal, total in paper.totals]
    return [f"Paper {paper.letter}", *sections, *goals, *map(str, files)]


def as_table(records: Sequence[Record]) -> list[list[str]]:
    """Records as a header and rows for the terminal, with the stem last."""
    header = sorted(dict.fromkeys(name for record in records for name in record), key=lambda name: name == "stem")
    return [header, *([_cell(record.get(name, "")) for name in header] for record in records)]


def measure_table(field: str, report: Record) -> list[list[str]]:
    """Precision, recall and F1, with a column of the confusion matrix for each label guessed."""
    labels = report.get("labels", {})
    rows = [*zip(labels.items(), report.get("confusion", []), strict=True), (("all", report), [""] * len(labels))]
    body = [
        [name, *(f"{it[key]:.2f}" for key in ("precision", "recall", "f1")), *map(str, counts)]
        for (name, it), counts in rows
    ]
    return [[field, "P", "R", "F1", *labels], *body]


def _cell(value: object) -> str:
    """On one line."""
    if isinstance(value, dict):
        value = [f"{name} {part}" for name, part in value.items()]
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return " ".join(text.split())
