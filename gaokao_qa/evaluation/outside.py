"""Other systems' results: prediction files and TREC runs, lined up with the questions."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, get_args

from gaokao_qa.answer import Answer, Status
from gaokao_qa.common.files import read_text
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.json_records import json_entries
from gaokao_qa.text import fold

Result = TypeVar("Result")
_SUM_TOLERANCE = 0.03  # for probabilities that were rounded
_IDS_SHOWN = 5


@dataclass
class Column(Generic[Result]):
    """One system's result for each question, by the question's place. `gaps` are warnings for the user."""

    name: str
    results: dict[int, Result]
    gaps: list[str]


class Prediction(NamedTuple):
    """An answer, and whether the file said how sure it was."""

    answer: Answer
    has_confidence: bool = True


class _Line(NamedTuple):
    number: int
    system: str
    topic: str
    content: Any


def token(text: object) -> str:
    """An id or a name as one field of a TREC file."""
    return "_".join(str(text).split()) or "_"


def topics(questions: Sequence[Question]) -> list[str]:
    """The questions' ids; one that several files use gets its question's position too."""
    counts = Counter(ids := [token(question.id) for question in questions])
    return [name if counts[name] == 1 else f"{name}#{at}" for at, name in enumerate(ids, 1)]


def read_predictions(path: str | Path, questions: Sequence[Question]) -> Iterator[Column[Prediction]]:
    """A column for each "method" in the file. A question without a line is answered wrongly."""
    for column in _columns(path, _prediction_lines(path), questions, range(len(questions)), "counted as wrong"):
        predictions = {}
        for at, question in enumerate(questions):
            if at not in column.results:
                absent = Answer({}, "failed", explanation=f"not in {Path(path).name}", id=question.id)
                predictions[at] = Prediction(absent)
                continue
            line, *repeats = column.results[at]
            if repeats:
                reason = f"a second answer by {column.name} to question {line.topic}; the first is on line"
                raise InputError.at(path, repeats[0].number, f"{reason} {line.number}")
            try:
                predictions[at] = _prediction(line.content, question)
            except InputError as error:
                raise InputError.at(path, line.number, error) from None
        yield Column(column.name, predictions, column.gaps)


def read_run(path: str | Path, questions: Sequence[Question]) -> Iterator[Column[list[str]]]:
    """A column for each tag in the file, with each question's documents in trec_eval's order: by score, then id."""
    judged = [at for at, question in enumerate(questions) if question.gold_pages]
    if not judged:
        raise InputError(f'{path}: a run is scored against "gold_pages", and no question has any')
    for column in _columns(path, _run_lines(path), questions, judged, "counted as retrieving nothing"):
        rankings = {}
        for at, lines in column.results.items():
            first_lines: dict[str, int] = {}
            for line in lines:
                _, document = line.content
                if (first := first_lines.setdefault(document, line.number)) != line.number:
                    reason = f"{document} is listed twice for question {line.topic}; the first is on line {first}"
                    raise InputError.at(path, line.number, reason)
            rankings[at] = [document for _, document in sorted((line.content for line in lines), reverse=True)]
        yield Column(column.name, rankings, column.gaps)


def _columns(
    path: str | Path, lines: Iterable[_Line], questions: Sequence[Question], expected: Iterable[int], fate: str
) -> Iterator[Column[list[_Line]]]:
    """Each system's lines by question, with warnings of unknown ids and of `expected` questions that have no line."""
    names = topics(questions)
    places = {name: at for at, name in enumerate(names)}
    shared_ids = {token(question.id) for question in questions} - places.keys()
    systems: dict[str, dict[str, list[_Line]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        if line.topic in shared_ids:
            raise InputError.at(path, line.number, f"several questions have the id {line.topic}; give each its own")
        systems[line.system][line.topic].append(line)
    if not systems:
        raise InputError(f"{path}: the file is empty")
    for system, by_topic in systems.items():
        results = {places[topic]: found for topic, found in by_topic.items() if topic in places}
        gaps = []
        if unknown := [topic for topic in by_topic if topic not in places]:
            first = by_topic[unknown[0]][0].number
            if not results:
                reason = f"no id of {system} is a question's: it has {_some(unknown)}, and they have {_some(names)}"
                raise InputError.at(path, first, reason)
            gaps.append(f"{path}:{first}: {system}: ids that no question has, left out: {_some(unknown)}")
        if missing := [names[at] for at in expected if at not in results]:
            gaps.append(f"{path}: {system}: questions without a line, {fate}: {_some(missing)}")
        yield Column(system, results, gaps)


def _some(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
    return ", ".join(ids[:_IDS_SHOWN]) + more


def _run_lines(path: str | Path) -> Iterator[_Line]:
    for number, text in enumerate(read_text(path).split("\n"), 1):
        if not text.strip() or text.startswith("#"):
            continue
        try:
            topic, _, document, _, score, tag = text.split()
            if math.isnan(float(score)):
                raise ValueError(score)
        except ValueError:
            reason = (
                'expected "QUESTION Q0 DOCUMENT RANK SCORE TAG", with a number as score and _ for a title\'s spaces'
            )
            raise InputError.at(path, number, reason) from None
        yield _Line(number, tag, topic, (float(score), document))


def _prediction_lines(path: str | Path) -> Iterator[_Line]:
    for entry in json_entries(read_text(path)):
        match record := entry.record:
            case InputError():
                raise InputError.at(path, entry.line, record)
            case {"id": str() | int(), "answer": _} | {"id": str() | int(), "scores": _}:
                system = str(record.get("method") or Path(path).stem)
                yield _Line(entry.line, system, token(record.get("topic", record["id"])), record)
            case _:
                raise InputError.at(path, entry.line, 'expected an object with "id", and "answer" or "scores"')


def _prediction(record: dict[str, Any], question: Question) -> Prediction:
    scores = _scores(record.get("scores") or {}, question)
    choice = _letters(record.get("answer"), question)
    confidence = record.get("confidence")
    if confidence is not None and not _is_probability(confidence):
        raise InputError(f'"confidence" must be a number from 0 to 1, not {confidence!r}')
    is_several = question.multi_select and bool(choice) and len(scores) == len(question.options)
    stated = 1.0 if confidence is None else confidence
    selected, has_confidence = None, confidence is not None
    if is_several:  # each score is that option's own probability
        selected = (choice, stated)
    elif scores:
        _check_single_choice(scores, choice, record)
        has_confidence = True
        if choice and choice != Answer(scores).answer:
            scores = {choice: scores[choice]} | scores  # of equal scores, the first is the answer
    elif choice:
        scores = {choice: stated}
    else:
        has_confidence = True  # no answer has a confidence of 0
    status: Status = "ok" if scores else "unsupported"
    if record.get("status") in get_args(Status):
        status = record["status"]
    answer = Answer(scores, status, pages=_pages(record.get("pages") or []), selected=selected, id=question.id)
    return Prediction(answer, has_confidence)


def _check_single_choice(scores: dict[str, float], choice: str, record: dict[str, Any]) -> None:
    if abs(sum(scores.values()) - 1) > _SUM_TOLERANCE:
        raise InputError(f'"scores" must sum to 1, not {sum(scores.values()):.3g}')
    if "answer" in record and scores.get(choice) != max(scores.values()):
        raise InputError(f'"answer" is {record["answer"]!r}, which is not the highest of "scores"')


def _letters(written: object, question: Question) -> str:
    """An answer as a key is written: "C", or "AC". No answer is ""."""
    if isinstance(written, list) and all(isinstance(it, str) for it in written):
        written = "".join(written)
    letters = re.sub(r"[\s,、.()]", "", fold("" if written is None else str(written))).upper()
    if not set(letters) <= question.options.keys() or len(set(letters)) < len(letters):
        options = ", ".join(question.options)
        raise InputError(f"{written!r} is not an option of question {question.id}; write {options}, or null for none")
    return "".join(sorted(letters))


def _scores(written: object, question: Question) -> dict[str, float]:
    if not isinstance(written, dict) or not all(map(_is_probability, written.values())):
        raise InputError('"scores" must give each option\'s letter a probability from 0 to 1')
    return {_letters(label, question): score for label, score in written.items()}


def _is_probability(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1


def _pages(written: object) -> list[dict[str, str]]:
    if isinstance(written, list):
        pages = [page if isinstance(page, dict) else {"title": page} for page in written]
        if all(isinstance(page.get("title"), str | int) for page in pages):
            return [{"title": str(page["title"]), "source": str(page.get("source", ""))} for page in pages]
    raise InputError('"pages" must be a list of titles, or of objects with a "title"')
