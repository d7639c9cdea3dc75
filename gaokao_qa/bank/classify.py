"""Subject, topic and knowledge points from the stem and options: TF-IDF and a linear SVM for each label.

A lesson needs no labelled examples, and nor does a subject.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gaokao_qa.bank.duplicates import duplicate_groups
from gaokao_qa.bank.svm import Machines
from gaokao_qa.bank.terms import Array, Vectors, terms
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.score.subjects import RECOGNISED, subject_chances
from gaokao_qa.syllabus import SUBJECTS, lessons

FIELDS = ("subject", "topic", "knowledge_points")
_SURE_SUBJECT, _SURE_LESSON = 0.8, 0.5  # the chance, and the share of votes, below which a guess is doubtful
_POINT_MARGIN = -0.17  # a knowledge point is given from this margin up; the best one always is
_RAREST = 1 / 2000  # one example is enough in a small bank; in a large one, rare labels cost time and are never chosen
_TESTED = 0.3


class Guess(NamedTuple):
    """The labels for a field, and the margin for the best of them: below 0 it is doubtful."""

    labels: tuple[str, ...]
    margin: float


def labels_of(question: Question, field: str) -> tuple[str, ...]:
    """A field's labels, of which only knowledge points may be several."""
    value = getattr(question, field)
    return (value,) if isinstance(value, str) else value or ()


class Labeller:
    """Learns each field from the questions that have it. `labels` holds the fields that could be learned."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._vectors = Vectors(terms(question.text) for question in questions)
        self.labels: dict[str, list[str]] = {}
        self._models: dict[str, _FieldModel] = {}
        for field in FIELDS:
            given = {at: labels for at, it in enumerate(questions) if (labels := labels_of(it, field))}
            counts = Counter(label for labels in given.values() for label in set(labels))
            if learnable := sorted(label for label, n in counts.items() if _RAREST * len(given) <= n < len(given)):
                examples, matrix = [questions[at] for at in given], self._vectors.matrix[list(given)]
                self.labels[field], self._models[field] = learnable, _FieldModel(field, learnable, examples, matrix)

    def guess(self, questions: Sequence[Question], field: str) -> list[Guess]:
        """A field for each question. One that states its subject gets only labels seen with that subject."""
        return self._models[field].guess(self._vectors_of(questions), [it.subject for it in questions])

    def guess_from_wording(self, questions: Sequence[Question]) -> dict[str, list[Guess]]:
        """Each field for each question, whatever it states."""
        matrix = self._vectors_of(questions)
        return {field: model.guess(matrix, [None] * len(questions)) for field, model in self._models.items()}

    def _vectors_of(self, questions: Sequence[Question]) -> Any:
        return self._vectors.of(terms(question.text) for question in questions)


class _FieldModel:
    """One field's machines, and the subjects that each of its labels was seen with."""

    def __init__(self, field: str, labels: list[str], examples: Sequence[Question], matrix: Any) -> None:
        self._field, self._labels = field, labels
        has_label = _marks([labels_of(it, field) for it in examples], labels)
        subjects = np.array([it.subject or "" for it in examples])
        self._seen_with = {subject: has_label[subjects == subject].any(0) for subject in set(subjects.tolist())}
        self._scales = _telling_ratios(matrix, has_label) if field == "subject" else 1.0  # finer labels gain nothing
        self._machines = Machines((matrix * self._scales).tocsr(), has_label)

    def guess(self, matrix: Any, subjects: Sequence[str | None]) -> list[Guess]:
        margins = self._machines.margins((matrix * self._scales).tocsr())
        allowed = {subject: self._allowed(subject) for subject in set(subjects)}
        return [self._best(row, allowed[subject]) for row, subject in zip(margins, subjects, strict=True)]

    def _allowed(self, subject: str | None) -> Array:
        """The places of the labels that a question of this subject may have."""
        if not subject or self._field == "subject":
            return np.arange(len(self._labels))
        return np.flatnonzero(self._seen_with.get(subject, False) | self._seen_with.get("", False))

    def _best(self, margins: Array, allowed: Array) -> Guess:
        if not len(allowed):
            return Guess((), -1.0)
        best = allowed[margins[allowed].argmax()]
        good = allowed[margins[allowed] >= _POINT_MARGIN].tolist() if self._field == "knowledge_points" else []
        chosen = sorted(good, key=lambda at: -margins[at]) or [best]
        return Guess(tuple(self._labels[at] for at in chosen), float(margins[best]))


def _marks(given: Sequence[Iterable[str]], labels: Sequence[str]) -> Array:
    """Whether each question has each of these labels."""
    columns = {label: at for at, label in enumerate(labels)}
    marks = np.zeros((len(given), len(labels)), bool)
    for row, own in zip(marks, given, strict=True):
        row[[columns[label] for label in own if label in columns]] = True
    return marks


def _telling_ratios(matrix: Any, has_label: Array) -> Array:
    """Each term's naive Bayes log-count ratio (Wang and Manning, 2012), for the label of which it tells the most."""
    inside, outside = (matrix.sign().T @ side + 1 for side in (has_label, ~has_label))
    ratios = (inside / inside.sum(0)) / (outside / outside.sum(0))
    return np.asarray(np.abs(np.log(ratios)).max(1))


def guess_labels(questions: Sequence[Question], workers: int | None = 1) -> list[dict[str, Guess]]:
    """For each question, guesses at the fields that it lacks."""
    labeller = Labeller(questions)
    guesses: list[dict[str, Guess]] = [{} for _ in questions]
    if "subject" not in labeller.labels:
        for at, guess in _recognised_subjects(questions).items():
            guesses[at]["subject"] = guess
    for field in labeller.labels:
        if lacking := [at for at, question in enumerate(questions) if not labels_of(question, field)]:
            asked = [_with_subject(questions[at], guesses[at]) for at in lacking]
            for at, guess in zip(lacking, labeller.guess(asked, field), strict=True):
                if guess.labels:
                    guesses[at][field] = guess
    for at, guess in _guessed_lessons(list(map(_with_subject, questions, guesses)), workers).items():
        guesses[at]["lesson"] = guess
    return guesses


def filed(questions: Sequence[Question]) -> list[Question]:
    """The questions with a subject where it is plain, and a lesson of that subject. What they state is kept."""
    found, stated = list(questions), {question.subject for question in questions}
    for at, guess in _recognised_subjects(questions).items():
        if guess.margin >= 0 or guess.labels[0] in stated:
            found[at] = replace(found[at], subject=guess.labels[0])
    in_syllabus = [at for at, question in enumerate(found) if question.subject in (None, *SUBJECTS)]
    for place, guess in _guessed_lessons([found[at] for at in in_syllabus]).items():
        question, lesson = found[in_syllabus[place]], lessons()[guess.labels[0]]
        if question.subject == lesson.subject or (not question.subject and guess.margin >= 0):
            found[in_syllabus[place]] = replace(question, subject=lesson.subject, lesson=lesson.id)
    return found


def as_edits(guesses: Mapping[str, Guess]) -> dict[str, Any]:
    """Guesses as the values of a question's fields."""
    return {field: it.labels if field == "knowledge_points" else it.labels[0] for field, it in guesses.items()}


def _guessed_lessons(questions: Sequence[Question], workers: int | None = 1) -> dict[int, Guess]:
    """A lesson for each question that states none and has one, by its place."""
    from gaokao_qa.bank.lessons import file_by_lesson  # the engine is slow to import, and a report has no use for it

    unfiled = [at for at, question in enumerate(questions) if not question.lesson]
    filings = zip(unfiled, file_by_lesson([questions[at] for at in unfiled], workers), strict=True)
    return {at: Guess((filing.lesson.id,), filing.share - _SURE_LESSON) for at, filing in filings if filing}


def _recognised_subjects(questions: Sequence[Question]) -> dict[int, Guess]:
    """A subject for each question that states none, by its place."""
    stated = {question.subject for question in questions}
    return {at: _recognised_subject(it, stated) for at, it in enumerate(questions) if not it.subject}


def _recognised_subject(question: Question, stated: Collection[str | None]) -> Guess:
    """In a bank that states one subject throughout, that subject, unless the question is plainly of another."""
    chances = subject_chances(question)
    subject, margin = RECOGNISED[chances.argmax()], float(chances.max()) - _SURE_SUBJECT
    subjects = list(filter(None, stated))
    usual = subjects[0] if len(subjects) == 1 else None
    return Guess((usual if usual and (margin < 0 or usual not in RECOGNISED) else subject,), margin)


def _with_subject(question: Question, guesses: dict[str, Guess]) -> Question:
    """So that a guessed topic never contradicts a guessed subject."""
    return replace(question, subject=guesses["subject"].labels[0]) if "subject" in guesses else question


def measure_labels(questions: Sequence[Question]) -> dict[str, dict[str, Any]]:
    """Each field's scores from stem and options alone, on a 70/30 split of one question from each duplicate group."""
    labelled = [question for question in questions if any(labels_of(question, field) for field in FIELDS)]
    distinct = list(dict(zip(duplicate_groups(labelled), labelled, strict=True)).values())
    if len(distinct) < 10:
        raise InputError("to test on, at least 10 distinct questions need a subject, topic or knowledge points")
    shuffled = [distinct[at] for at in np.random.RandomState(0).permutation(len(distinct))]
    tested = math.ceil(_TESTED * len(shuffled))
    test, labeller, report = shuffled[:tested], Labeller(shuffled[tested:]), {}
    if not labeller.labels:
        raise InputError("nothing to learn from: give some questions a 学科, 专题 or 知识点, and not all the same one")
    for field, guesses in labeller.guess_from_wording(test).items():
        if asked := [at for at, question in enumerate(test) if labels_of(question, field)]:
            truth = [labels_of(test[at], field) for at in asked]
            report[field] = label_scores(truth, [guesses[at].labels for at in asked], field)
    return report


def label_scores(truth: Sequence[tuple[str, ...]], guessed: Sequence[tuple[str, ...]], field: str) -> dict[str, Any]:
    """Micro-averaged figures, which for a single label all equal accuracy, macro F1, and figures for each label."""
    names = sorted({label for labels in (*truth, *guessed) for label in labels})
    true, given = _marks(truth, names), _marks(guessed, names)
    each = {name: _figures(true[:, at], given[:, at]) for at, name in enumerate(names)}
    macro_f1 = sum(figures["f1"] for figures in each.values()) / len(each)
    report: dict[str, Any] = {"tested": len(truth), **_figures(true, given), "macro_f1": macro_f1}
    if field != "knowledge_points":
        report |= {"labels": each, "confusion": (true.T.astype(int) @ given).tolist()}
    return report


def _figures(true: Array, given: Array) -> dict[str, float]:
    right, wanted, offered = (int(marks.sum()) for marks in (true & given, true, given))
    return {
        "precision": right / max(offered, 1),
        "recall": right / max(wanted, 1),
        "f1": 2 * right / (wanted + offered),
    }
