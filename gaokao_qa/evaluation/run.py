"""Runs methods on questions with keys, and gathers the figures."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import combinations, count
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gaokao_qa import __version__
from gaokao_qa.answer import Answer
from gaokao_qa.engine import Engine
from gaokao_qa.errors import InputError
from gaokao_qa.evaluation import experiments
from gaokao_qa.evaluation.gold import Gold, page_name
from gaokao_qa.evaluation.metrics import accuracy, calibration, paired, paired_means, precision_recall_f
from gaokao_qa.evaluation.outside import Column, Prediction, read_predictions, read_run
from gaokao_qa.evaluation.provenance import index_hash, questions_hash
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.plugins import Method, Reader, Retriever, name_of
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse

Ranking = list[str]  # one question's titles, best first


@dataclass
class Evaluation:
    """`figures` is what `eval --json` prints; `gold` is by question number.

    `answers` has each column's answers, and `rankings` its pages; a run is only in `rankings`.
    `from_files` names the columns that were read and not run here.
    """

    questions: Sequence[Question]
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    gold: dict[int, Gold] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)
    rankings: dict[str, list[Ranking]] = field(default_factory=dict)
    from_files: set[str] = field(default_factory=set)

    def free_name(self, name: str) -> str:
        """A column's name that no other has."""
        return unused(name, {*self.answers, *self.rankings})


def evaluate(
    engine: Engine,
    questions: Sequence[Question],
    methods: Iterable[Method | Retriever | str] | None = None,
    *,
    readers: Sequence[Reader | str] = (),
    predictions: Iterable[str | Path] = (),
    runs: Iterable[str | Path] = (),
    depth: int | None = None,
    workers: int | None = 1,
    progress: bool = False,
) -> Evaluation:
    """Compare methods, readers on the first method's evidence, and files of `predictions` and TREC `runs`.

    Without any, the method is `best`. `paper` brings the paper's experiments with it. `depth` cuts every ranking.
    """
    if not questions:
        raise InputError("evaluation needs at least one question")
    predicted = [column for path in predictions for column in read_predictions(path, questions)]
    ranked = [column for path in runs for column in read_run(path, questions)]
    methods = _methods_to_run(methods, are_needed=bool(readers or not (predicted or ranked)))
    for method in methods:
        engine.method(method)  # an unknown name is refused before any work is done
    if (methods or predicted) and (unkeyed := [str(question.id) for question in questions if not question.answer]):
        raise InputError(f"evaluation needs a key for every question; none for {', '.join(unkeyed[:10])}")

    done = Evaluation(questions)
    done.gold = {at: Gold(engine.index, it.gold_pages) for at, it in enumerate(questions) if it.gold_pages}

    def add(name: str, found: Iterable[Answer]) -> None:
        name = done.free_name(name)
        shown = tqdm(found, name, len(questions), leave=False, disable=not progress)
        done.answers[name] = [replace(answer, method=name) for answer in shown]
        done.rankings[name] = [_titles(answer) for answer in done.answers[name]]

    for method in methods:
        add(name_of(method), engine.answer_all(questions, method, workers=workers))
    for reader in readers:
        first = name_of(methods[0])
        unread = map(deepcopy, done.answers[first])  # a reader may change the answers that it is given
        add(f"{first}+{name_of(reader)}", engine.revise_all(questions, unread, reader, first))
    unstated = _add_files(done, engine.index, predicted, ranked)
    _name_rankings(done, engine.index, depth)
    done.figures = _setting(engine, questions) | _answer_figures(done, unstated)
    done.figures["warnings"] = [gap for columns in (predicted, ranked) for column in columns for gap in column.gaps]
    if done.gold:
        _add_retrieval_figures(done, depth)
    if any(isinstance(method, str) and method == "paper" for method in methods):
        trials = engine.map(experiments.trial, questions, workers)
        shown = tqdm(trials, "experiments", len(questions), leave=False, disable=not progress)
        done.figures["paper"] = experiments.summarise(list(shown))
    return done


def unused(name: str, taken: Collection[str]) -> str:
    """The name, or if it is taken, the first of name-2, name-3 and so on that is not."""
    return name if name not in taken else next(it for number in count(2) if (it := f"{name}-{number}") not in taken)


def marks_of(questions: Sequence[Question], answers: Sequence[Answer]) -> list[bool]:
    """Which answers are right. No answer is wrong."""
    return [answer.answer == question.answer for question, answer in zip(questions, answers, strict=True)]


def _methods_to_run(
    asked: Iterable[Method | Retriever | str] | None, are_needed: bool
) -> list[Method | Retriever | str]:
    """Each once. Objects are told apart by identity, as they need not be hashable or comparable."""
    if asked is None:
        return ["best"] if are_needed else []
    methods = {method if isinstance(method, str) else id(method): method for method in asked}
    if are_needed and not methods:
        raise InputError("evaluation needs at least one method")
    return list(methods.values())


def _titles(answer: Answer) -> Ranking:
    return [page["title"] for page in answer.pages]


def _add_files(
    done: Evaluation, index: Corpus, predicted: list[Column[Prediction]], ranked: list[Column[Ranking]]
) -> set[str]:
    """Add the columns that were read from files, and return the names of those that state no confidence."""
    unstated = set()
    resolved = cache(partial(page_name, index))
    for column in predicted:
        done.from_files.add(name := done.free_name(column.name))
        found = column.results.values()
        done.answers[name] = [replace(it.answer, method=name) for it in found]
        if any(it.answer.pages for it in found):
            done.rankings[name] = [list(map(resolved, _titles(it.answer))) for it in found]
        if not all(it.has_confidence for it in found):
            unstated.add(name)
    for run in ranked:
        done.from_files.add(name := done.free_name(run.name))
        done.rankings[name] = [list(map(resolved, run.results.get(at, []))) for at in range(len(done.questions))]
    return unstated


def _name_rankings(done: Evaluation, index: Corpus, depth: int | None) -> None:
    """Give each ranking's pages the names by which they are compared with the gold, and cut it at the depth."""
    no_gold = Gold(index, ())
    for rankings in done.rankings.values():
        for at, titles in enumerate(rankings):
            rankings[at] = done.gold.get(at, no_gold).name(titles)[:depth]


def _setting(engine: Engine, questions: Sequence[Question]) -> dict[str, Any]:
    """What the figures were measured with."""
    return {
        "version": __version__,
        "index": engine.index.name,
        "index_hash": index_hash(engine.index),
        "pages": engine.index.size,
        "sources": [source.name for source in engine.index.sources],
        "retriever": None if engine.retriever is None else name_of(engine.retriever),
        "questions": len(questions),
        "questions_hash": questions_hash(questions),
    }


def _slices(questions: Sequence[Question]) -> dict[str, dict[str, list[int]]]:
    slices: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, question in enumerate(questions):
        labels = {"set": question.set, "subject": question.subject, "type": question.type, "logic": _logic(question)}
        for by, value in labels.items():
            if value:
                slices[by][value].append(at)
    return slices


def _logic(question: Question) -> str | None:
    if question.multi_select:
        return "multi-select"
    return analyse(question).kind if question.options else None


def _answer_figures(done: Evaluation, unstated: Collection[str]) -> dict[str, Any]:
    marks = {name: marks_of(done.questions, found) for name, found in done.answers.items()}
    slices = _slices(done.questions)
    methods = {name: _figures(found, marks[name], slices) for name, found in done.answers.items()}
    for name in methods.keys() - unstated:
        methods[name]["calibration"] = calibration([answer.confidence for answer in done.answers[name]], marks[name])
    comparisons = [{"first": a, "second": b} | paired(marks[a], marks[b]) for a, b in combinations(marks, 2)]
    return {"methods": methods, "comparisons": comparisons}


def _figures(answers: list[Answer], marks: list[bool], slices: Mapping[str, Mapping[str, list[int]]]) -> dict[str, Any]:
    figures = accuracy(marks)
    statuses = [answer.status for answer in answers]
    figures["status"] = {status: statuses.count(status) for status in sorted(set(statuses))}
    for by, values in slices.items():
        figures[f"by_{by}"] = {value: accuracy([marks[at] for at in values[value]]) for value in sorted(values)}
    return figures


def _add_retrieval_figures(done: Evaluation, depth: int | None) -> None:
    figures, f_scores = done.figures, {}
    figures["runs"] = {name: {} for name in done.rankings if name not in done.answers}
    for name, rankings in done.rankings.items():
        rows = [precision_recall_f(rankings[at], gold.pages) for at, gold in done.gold.items()]
        figures["methods" if name in done.answers else "runs"][name]["retrieval"] = experiments.mean_prf(rows)
        f_scores[name] = [f for _, _, f in rows]
    figures["retrieval_comparisons"] = [
        {"first": a, "second": b} | paired_means(f_scores[a], f_scores[b]) for a, b in combinations(f_scores, 2)
    ]
    missing = sorted({title for it in done.gold.values() for title in it.missing})
    figures["gold"] = {
        "questions": len(done.gold),
        "titles": len({title for question in done.questions for title in question.gold_pages}),
        "missing": len(missing),
        "missing_titles": missing,
        "depth": depth,
    }
