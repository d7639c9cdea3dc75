"""`Engine.open(index).answer(question)`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from math import isclose
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from gaokao_qa import plugins
from gaokao_qa.answer import Answer, Evidence
from gaokao_qa.common.probability import shares
from gaokao_qa.common.processes import cores, is_sendable, map_sharing
from gaokao_qa.errors import InputError
from gaokao_qa.explain.citations import as_context
from gaokao_qa.explain.conclusion import conclude
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.locate import open_index
from gaokao_qa.index.page import Page
from gaokao_qa.methods.best import Best
from gaokao_qa.methods.paper import BM25
from gaokao_qa.plugins import Method, Reader, Retriever, name_of
from gaokao_qa.questions import Question, question_from
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS, too_long
from gaokao_qa.retrieve.search import look_up
from gaokao_qa.score.multi_select import MAX_OPTIONS, select_several
from gaokao_qa.score.ranker import Ranker
from gaokao_qa.score.signals import Signals

Asked = Question | Mapping[str, Any] | str
Result = TypeVar("Result")
_WORTH_WORKERS = 400  # questions


class Engine:
    """Answers questions from one or more indexes. Threads may share it."""

    def __init__(
        self, index: Corpus, model: str | Path | None = None, retriever: Retriever | str | None = None
    ) -> None:
        self.index, self._model, self._retriever = index, model, retriever
        self.retriever: Retriever | None = _plugin(retriever, "retriever")
        self._ranker = Ranker.load(Path(model)) if model else None

    @classmethod
    def open(
        cls,
        index: str | Path | Sequence[str | Path] | None = None,
        *,
        model: str | Path | None = None,
        retriever: Retriever | str | None = None,
    ) -> "Engine":
        """Open the named indexes as one, or else the default one.

        `model` is a ranker written by `train`, and `retriever` finds the passages that `best` reads.
        """
        return cls(open_index(index), model, retriever)

    def on(self, index: Corpus) -> "Engine":
        """An engine with the same ranker and retriever, on other indexes."""
        return Engine(index, self._model, self._retriever)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process opens the same files."""
        return Engine, (self.index, self._model, self._retriever)

    def answer(
        self,
        question: Asked,
        method: Method | Retriever | str = "best",
        *,
        reader: Reader | str | None = None,
        explain: bool = False,
    ) -> Answer:
        """Answer a Question, a dict with "stem" and "options", or a question as text."""
        return next(self.answer_all([question], method, reader=reader, explain=explain))

    def answer_all(
        self,
        questions: Iterable[Asked],
        method: Method | Retriever | str = "best",
        *,
        reader: Reader | str | None = None,
        explain: bool = False,
        workers: int | None = 1,
    ) -> Iterator[Answer]:
        """Answer in order. With `workers=None`, a long list is spread over all cores."""
        self.method(method)  # an unknown name is refused now, not at the first answer
        asked = list(map(blind, questions))
        answers = self.map(partial(_answer, method, explain), asked, workers)
        return answers if reader is None else self.revise_all(asked, answers, reader, name_of(method))

    def revise_all(
        self, questions: Iterable[Asked], answers: Iterable[Answer], reader: Reader | str, method: str
    ) -> Iterator[Answer]:
        """A reader's answers, given those that the method of this name has already found."""
        asked = list(map(blind, questions))
        revised = _plugin(reader, "reader").read_all(zip(asked, answers, strict=True))
        return self._concluded(asked, revised, method, name_of(reader))

    def _concluded(
        self, questions: Sequence[Question], revised: Iterable[Answer], method: str, reader: str
    ) -> Iterator[Answer]:
        """A reader's answers, checked as a method's are."""
        for question, answer in zip_longest(questions, revised):
            if question is None or answer is None:
                raise InputError(f"reader {reader} must give exactly one answer for each question", "bad_plugin")
            if answer.scores:
                answer = replace(answer, scores=_checked_scores(answer, question, f"reader {reader}"))
            yield replace(
                conclude(question, answer), id=question.id, method=f"{method}+{reader}", index=self.index.name
            )

    def page(self, title: str) -> list[Page]:
        """The pages with this title, in either script, or that it redirects to."""
        return [self.index.page(number) for number in self.index.find(title)]

    def search(self, query: str, limit: int = 10) -> list[Evidence]:
        """The best passage of each of the best pages."""
        if len(query) > MAX_QUESTION_CHARACTERS:
            raise too_long("the query")
        return as_context(self.index, look_up(self.index, query, limit))

    def method(self, asked: Method | Retriever | str) -> Method:
        """A method with this engine's ranker and retriever. A retriever alone answers as the BM25 baseline does."""
        found = _plugin(asked, "method", "retriever")
        if isinstance(found, Best):
            return replace(found, ranker=found.ranker or self._ranker, retriever=found.retriever or self.retriever)
        if isinstance(found, Method):
            return found
        if isinstance(found, Retriever):
            return BM25(retriever=found)
        raise InputError(
            f"{name_of(asked)} is neither a method nor a retriever: it has no `answer` or `retrieve`", "bad_plugin"
        )

    def map(
        self, work: Callable[["Engine", Question], Result], questions: Sequence[Question], workers: int | None
    ) -> Iterator[Result]:
        """`work(engine, question)` for each question, in order. Each worker process opens its own engine."""
        bound = partial(work, self)
        if workers is None:
            workers = cores() if len(questions) >= _WORTH_WORKERS and is_sendable(bound) else 1
        elif workers > 1 and not is_sendable(bound):
            raise InputError(
                "a plug-in cannot be sent to worker processes; "
                "define its class at the top of a module, or use one worker",
                "bad_plugin",
            )
        return map_sharing(bound, questions, workers)


def signals_of(engine: Engine, question: Question) -> Signals:
    """What the ranker sees of a question. Training's workers run this, and so need not import scikit-learn."""
    return Signals.of(Best(retriever=engine.retriever).match(engine.index, question))


def _plugin(asked: object, *kinds: plugins.Kind) -> Any:
    return plugins.named(asked, *kinds) if isinstance(asked, str) else asked


def blind(question: Asked) -> Question:
    """All that a plug-in may see of a question."""
    read = question if isinstance(question, Question) else question_from(question)
    return replace(read, answer=None, explanation=None, gold_pages=(), extra={})


def _answer(method: Method | Retriever | str, explain: bool, engine: Engine, question: Question) -> Answer:
    if len(question.text) > MAX_QUESTION_CHARACTERS + len(question.options):
        raise too_long(f"question {question.id}")
    if len(question.options) < 2:
        answer = Answer({}, "unsupported", explanation="only questions with options are answered")
    elif question.multi_select and (len(question.options) > MAX_OPTIONS or not isinstance(engine.method(method), Best)):
        reason = f"multi-select questions are answered only by `best`, and with up to {MAX_OPTIONS} options"
        answer = Answer({}, "unsupported", explanation=reason)
    else:
        answer = engine.method(method).answer(engine.index, question, explain)
        if answer.scores or answer.status not in ("unsupported", "failed"):
            answer.scores = _checked_scores(answer, question, f"method {name_of(method)}")
        if question.multi_select and answer.kind in ("plain", "negative"):
            answer = select_several(question, answer)
        answer = conclude(question, answer)
    answer.id, answer.method, answer.index = question.id, name_of(method), engine.index.name
    return answer


def _checked_scores(answer: Answer, question: Question, giver: str) -> dict[str, float]:
    """The scores in the options' order. They sum to 1, unless several options are selected."""
    scores = answer.scores
    values = np.array([scores.get(label, 0) for label in question.options], float)
    if scores.keys() - question.options.keys() or not np.isfinite(values).all() or (values < 0).any():
        raise InputError(f"{giver} must give each option's letter a score of 0 or more; it gave {scores}", "bad_plugin")
    if answer.selected or isclose(values.sum(), 1, abs_tol=1e-4):
        return dict(zip(question.options, values.tolist(), strict=True))
    return shares(list(question.options), values)
