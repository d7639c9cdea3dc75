"""Subject, topic and knowledge points from the stem and options: TF-IDF and a linear SVM for each label.

A lesson needs no labelled examples, and nor does a subject.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from gaokao_qa.bank.duplicates import duplicate_groups
from gaokao_qa.bank.lessons import file_by_lesson
from gaokao_qa.bank.terms import Vectors, terms
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.score.subjects import RECOGNISED, subject_chances
from gaokao_qa.syllabus import SUBJECTS

FIELDS = ("subject", "topic", "knowledge_points")
_SURE_SUBJECT, _SURE_LESSON = 0.8, 0.5  # the chance, and the share of votes, below which a guess is doubtful
_POINT_MARGIN = -0.2  # a knowledge point is given from this margin up; the best one always is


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
        self._models: dict[str, list[Any]] = {}
        self._subjects: dict[tuple[str, str], set[str | None]] = defaultdict(set)
        for field in FIELDS:
            given = {at: labels for at, it in enumerate(questions) if (labels := labels_of(it, field))}
            counts = Counter(label for labels in given.values() for label in set(labels))
            # One example is enough in a small bank; in a large one, rare labels cost time and are never chosen.
            learnable = sorted(label for label, n in counts.items() if len(given) / 2000 <= n < len(given))
            if learnable:
                matrix, self.labels[field] = self._vectors.matrix[list(given)].sorted_indices(), learnable
                self._models[field] = [
                    _fit(matrix, [label in it for it in given.values()], field) for label in learnable
                ]
            for at, labels in given.items():
                for label in labels:
                    self._subjects[field, label].add(questions[at].subject)

    def guess(self, questions: Sequence[Question], field: str) -> list[Guess]:
        """A field for each question. One that states its subject gets only labels seen with that subject."""
        matrix, labels = self._vectors.of(terms(question.text) for question in questions), self.labels[field]
        margins = np.column_stack([model.decision_function(matrix) for model in self._models[field]])
        guesses = []
        for question, row in zip(questions, margins, strict=True):
            subject = question.subject if field != "subject" else None
            fits = (at for at in np.argsort(-row) if not subject or self._subjects[field, labels[at]] & {subject, None})
            best = list(fits)[: max(int((row >= _POINT_MARGIN).sum()), 1) if field == "knowledge_points" else 1]
            chosen = tuple(labels[at] for at in best if at == best[0] or row[at] >= _POINT_MARGIN)
            guesses.append(Guess(chosen, float(row[best[0]]) if best else -1.0))
        return guesses


def _fit(matrix: Any, has_label: list[bool], field: str) -> Any:
    """For subjects, terms are scaled by their naive Bayes log-count ratios; finer labels gain nothing from that."""
    scales = np.ones(matrix.shape[1])
    if field == "subject":
        inside, outside = (matrix.sign().T @ np.equal(has_label, side) + 1 for side in (True, False))
        scales = np.abs(np.log(inside / inside.sum() * outside.sum() / outside))
        matrix = matrix.multiply(scales)
    model = LinearSVC(tol=0.01, class_weight="balanced", random_state=0).fit(matrix, has_label)
    model.coef_ *= scales
    return model.sparsify()


def guess_labels(questions: Sequence[Question], workers: int | None = 1) -> list[dict[str, Guess]]:
    """For each question, guesses at the fields that it lacks."""
    labeller = Labeller(questions)
    guesses: list[dict[str, Guess]] = [{} for _ in questions]
    if "subject" not in labeller.labels:
        stated = {question.subject for question in questions}
        for question, found in zip(questions, guesses, strict=True):
            if not question.subject:
                found["subject"] = _recognised_subject(question, stated)
    for field in labeller.labels:
        if lacking := [at for at, question in enumerate(questions) if not labels_of(question, field)]:
            asked = [_with_subject(questions[at], guesses[at]) for at in lacking]
            for at, guess in zip(lacking, labeller.guess(asked, field), strict=True):
                if guess.labels:
                    guesses[at][field] = guess
    unfiled = [at for at, question in enumerate(questions) if not question.lesson]
    filings = file_by_lesson([_with_subject(questions[at], guesses[at]) for at in unfiled], workers)
    for at, filing in zip(unfiled, filings, strict=True):
        if filing:
            guesses[at]["lesson"] = Guess((filing.lesson.id,), filing.share - _SURE_LESSON)
    return guesses


def filed(questions: Sequence[Question]) -> list[Question]:
    """The questions with a subject where it is plain, and a lesson of that subject. What they state is kept."""
    stated = {question.subject for question in questions}
    found = []
    for question in questions:
        guess = None if question.subject else _recognised_subject(question, stated)
        is_plain = guess and (guess.margin >= 0 or guess.labels[0] in stated)
        found.append(replace(question, subject=guess.labels[0]) if guess and is_plain else question)
    unfiled = [at for at, it in enumerate(found) if not it.lesson and it.subject in (None, *SUBJECTS)]
    for at, filing in zip(unfiled, file_by_lesson([found[at] for at in unfiled]), strict=True):
        subject = found[at].subject
        if filing and (subject == filing.lesson.subject or (not subject and filing.share >= _SURE_LESSON)):
            found[at] = replace(found[at], subject=filing.lesson.subject, lesson=filing.lesson.id)
    return found


def as_edits(guesses: Mapping[str, Guess]) -> dict[str, Any]:
    """Guesses as the values of a question's fields."""
    return {field: it.labels if field == "knowledge_points" else it.labels[0] for field, it in guesses.items()}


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
    training, test = train_test_split(distinct, test_size=0.3, random_state=0)
    labeller, report = Labeller(training), {}
    if not labeller.labels:
        raise InputError("nothing to learn from: give some questions a 学科, 专题 or 知识点, and not all the same one")
    for field in labeller.labels:
        if asked := [question for question in test if labels_of(question, field)]:
            guesses = labeller.guess([Question(it.stem, it.options) for it in asked], field)
            report[field] = label_scores([labels_of(it, field) for it in asked], [it.labels for it in guesses], field)
    return report


def label_scores(truth: Sequence[tuple[str, ...]], guessed: Sequence[tuple[str, ...]], field: str) -> dict[str, Any]:
    """Micro-averaged figures, which for a single label all equal accuracy, macro F1, and figures for each label."""
    binarizer = MultiLabelBinarizer().fit([*truth, *guessed])
    true, given = binarizer.transform(truth), binarizer.transform(guessed)
    names, keys = binarizer.classes_.tolist(), ("precision", "recall", "f1")
    pooled = precision_recall_fscore_support(true.ravel(), given.ravel(), average="binary", zero_division=0)
    each = [
        precision_recall_fscore_support(true[:, at], given[:, at], average="binary", zero_division=0)[:3]
        for at in range(len(names))
    ]
    report = {"tested": len(truth), **dict(zip(keys, pooled, strict=False)), "macro_f1": np.mean(each, 0)[2].item()}
    if field != "knowledge_points":
        report["labels"] = {name: dict(zip(keys, row, strict=True)) for name, row in zip(names, each, strict=True)}
        report["confusion"] = confusion_matrix(true.argmax(1), given.argmax(1), labels=range(len(names))).tolist()
    return report
