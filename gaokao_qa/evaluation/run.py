"""Runs methods on questions with keys, and gathers the figures."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from tqdm import tqdm

from gaokao_qa.answer import Answer
from gaokao_qa.engine import Engine
from gaokao_qa.errors import InputError
from gaokao_qa.evaluation import experiments
from gaokao_qa.evaluation.gold import Gold
from gaokao_qa.evaluation.metrics import accuracy, calibration, paired, precision_recall_f
from gaokao_qa.plugins import Reader
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse


@dataclass
class Evaluation:
    """`figures` is what `eval --json` prints; `answers` has each method's answers; `gold` is by question number."""

    questions: Sequence[Question]
    answers: dict[str, list[Answer]]
    gold: dict[int, Gold]
    figures: dict[str, Any]


def evaluate(
    engine: Engine,
    questions: Sequence[Question],
    methods: Iterable[str] = ("best",),
    *,
    readers: Sequence[Reader] = (),
    workers: int | None = 1,
    progress: bool = False,
) -> Evaluation:
    """Compare methods, and readers on the first method's evidence. `paper` brings the paper's experiments with it."""
    methods = list(dict.fromkeys(methods))
    for method in methods:
        engine.method(method)
    if unkeyed := [str(question.id) for question in questions if not question.answer]:
        raise InputError(f"evaluation needs a key for every question; none for {', '.join(unkeyed[:10])}")
    if not questions or not methods:
        raise InputError("evaluation needs at least one question and one method")
    answers = {}
    for method, reader in [*((method, None) for method in methods), *((methods[0], reader) for reader in readers)]:
        name = f"{method}+{reader.name}" if reader else method
        found = engine.answer_all(questions, method, reader=reader, workers=workers)
        answers[name] = list(tqdm(found, name, len(questions), leave=False, disable=not progress))
    gold = {at: Gold(engine.index, question.gold_pages) for at, question in enumerate(questions) if question.gold_pages}
    marks = {name: marks_of(questions, found) for name, found in answers.items()}
    slices = _slices(questions)
    figures: dict[str, Any] = {
        "index": engine.index.name,
        "pages": engine.index.size,
        "sources": [source.name for source in engine.index.sources],
        "questions": len(questions),
        "methods": {name: _figures(found, marks[name], slices, gold) for name, found in answers.items()},
        "comparisons": [{"first": a, "second": b} | paired(marks[a], marks[b]) for a, b in combinations(marks, 2)],
    }
    if gold:
        titles = {title for question in questions for title in question.gold_pages}
        missing = sorted({title for it in gold.values() for title in it.missing})
        figures["gold"] = {
            "questions": len(gold),
            "titles": len(titles),
            "missing": len(missing),
            "missing_titles": missing,
        }
    if "paper" in methods:
        trials = engine.map(experiments.trial, questions, workers)
        figures["paper"] = experiments.summarise(
            list(tqdm(trials, "experiments", len(questions), False, disable=not progress))
        )
    return Evaluation(questions, answers, gold, figures)


def marks_of(questions: Sequence[Question], answers: Sequence[Answer]) -> list[bool]:
    """Which answers are right. No answer is wrong."""
    return [answer.answer == question.answer for question, answer in zip(questions, answers, strict=True)]


def _slices(questions: Sequence[Question]) -> dict[str, dict[str, list[int]]]:
    slices: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, question in enumerate(questions):
        logic = "multi-select" if question.multi_select else analyse(question).kind if question.options else None
        for by, value in {
            "set": question.set,
            "subject": question.subject,
            "type": question.type,
            "logic": logic,
        }.items():
            if value:
                slices[by][value].append(at)
    return slices


def _figures(
    answers: list[Answer], marks: list[bool], slices: Mapping[str, Mapping[str, list[int]]], gold: dict[int, Gold]
) -> dict[str, Any]:
    figures = accuracy(marks)
    statuses = [answer.status for answer in answers]
    figures["status"] = {status: statuses.count(status) for status in sorted(set(statuses))}
    for by, values in slices.items():
        figures[f"by_{by}"] = {value: accuracy([marks[at] for at in values[value]]) for value in sorted(values)}
    figures["calibration"] = calibration([answer.confidence for answer in answers], marks)
    if gold:
        kept = [(it.name(page["title"] for page in answers[at].pages), it.pages) for at, it in gold.items()]
        figures["retrieval"] = experiments.mean_prf([precision_recall_f(*pages) for pages in kept])
    return figures
