"""`Engine.open(index).answer(question)`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from gaokao_qa.answer import Answer, Evidence
from gaokao_qa.common.processes import cores, ordered_map
from gaokao_qa.errors import InputError
from gaokao_qa.explain.citations import as_context
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.locate import open_index
from gaokao_qa.index.page import Page
from gaokao_qa.methods import Method, method_named
from gaokao_qa.methods.best import Best
from gaokao_qa.questions import Question, question_from
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS
from gaokao_qa.retrieve.passages import look_up
from gaokao_qa.score.overlap import Matcher
from gaokao_qa.score.ranker import Ranker
from gaokao_qa.score.readers import Reader

Asked = Question | Mapping[str, Any] | str
Result = TypeVar("Result")
_BATCH = 50
_WORTH_WORKERS = 400  # questions


class Engine:
    """Answers questions from one index. Threads may share it."""

    def __init__(self, index: Corpus, model: str | Path | None = None) -> None:
        self.index, self.matcher, self._model = index, Matcher(index), model
        self._ranker = Ranker.load(Path(model)) if model else None

    @classmethod
    def open(cls, index: str | Path | None = None, *, model: str | Path | None = None) -> "Engine":
        """Open the named index, or else the default one. `model` is a ranker written by `train`."""
        return cls(open_index(index), model)

    def answer(
        self, question: Asked, method: str = "best", *, reader: Reader | None = None, explain: bool = False
    ) -> Answer:
        """Answer a Question, a dict with "stem" and "options", or a question as text."""
        return next(self.answer_all([question], method, reader=reader, explain=explain))

    def answer_all(
        self,
        questions: Iterable[Asked],
        method: str = "best",
        *,
        reader: Reader | None = None,
        explain: bool = False,
        workers: int | None = 1,
    ) -> Iterator[Answer]:
        """Answer in order. With `workers=None`, a long list is spread over all cores."""
        self.method(method)
        blind = [_without_key(it if isinstance(it, Question) else question_from(it)) for it in questions]
        answers = self.map(partial(_answer, method, explain), blind, workers)
        if reader is None:
            return answers
        return (
            replace(it, method=f"{method}+{reader.name}") for it in reader.read_all(zip(blind, answers, strict=True))
        )

    def page(self, title: str) -> list[Page]:
        """The pages with this title, in either script, or that it redirects to."""
        return [self.index.page(number) for number in self.index.find(title)]

    def search(self, query: str, limit: int = 10) -> list[Evidence]:
        """The best passage of each of the best pages."""
        if len(query) > MAX_QUESTION_CHARACTERS:
            raise InputError(
                f"the query is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters",
                "too_long",
                limit=MAX_QUESTION_CHARACTERS,
            )
        return as_context(self.index, look_up(self.index, query, limit))

    def method(self, spec: str) -> Method:
        """The method of this name, with this engine's ranker."""
        method = method_named(spec)
        return replace(method, ranker=self._ranker) if isinstance(method, Best) and self._ranker else method

    def map(
        self, work: Callable[["Engine", Question], Result], questions: Sequence[Question], workers: int | None
    ) -> Iterator[Result]:
        """`work(engine, question)` for each question, in order. Each worker process opens its own engine."""
        workers = workers or (cores() if len(questions) >= _WORTH_WORKERS else 1)
        if workers == 1:
            return map(partial(work, self), questions)
        batches = (questions[at : at + _BATCH] for at in range(0, len(questions), _BATCH))
        in_worker = partial(_work_on, (self.index.folder, self.index.name, self._model), work)
        return (result for results in ordered_map(in_worker, batches, workers) for result in results)


def _without_key(question: Question) -> Question:
    return replace(question, answer=None, explanation=None, gold_pages=(), extra={})


def _answer(method: str, explain: bool, engine: Engine, question: Question) -> Answer:
    if len(question.text) > MAX_QUESTION_CHARACTERS + len(question.options):
        raise InputError(
            f"question {question.id} is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters",
            "too_long",
            limit=MAX_QUESTION_CHARACTERS,
        )
    if not question.is_single_choice:
        answer = Answer({}, "unsupported", explanation="only questions with one right option are answered")
    else:
        answer = engine.method(method).answer(engine.matcher, question, explain)
        answer.evidence.sort(key=lambda evidence: -answer.scores[evidence.option])
        if question.needs_figure:
            answer.status = "needs_figure"
        elif answer.kind != "math" and not answer.evidence:
            answer.status = "no_evidence"
    answer.id, answer.method, answer.index = question.id, method, engine.index.name
    return answer


@cache
def _reopen(folder: Path, name: str, model: str | Path | None) -> Engine:
    return Engine(Corpus(folder, name), model)


def _work_on(
    engine: tuple[Path, str, str | Path | None], work: Callable[[Engine, Question], Result], batch: Sequence[Question]
) -> list[Result]:
    return [work(_reopen(*engine), question) for question in batch]
