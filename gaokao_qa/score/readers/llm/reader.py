"""Revises a method's answers with a language model, wherever that runs."""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import tee
from threading import Event
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np

from gaokao_qa.answer import Answer, Evidence
from gaokao_qa.common import network
from gaokao_qa.common.probability import shares, softmax
from gaokao_qa.plugins import Reader, name_of
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse
from gaokao_qa.score.readers import Cancelled
from gaokao_qa.score.readers.llm.cache import Output, cached
from gaokao_qa.score.readers.llm.completion import ReplyError
from gaokao_qa.score.readers.llm.excerpts import check_citations, whole_sentences, with_sources
from gaokao_qa.score.readers.llm.mix import Mix, Verdict, mix_for
from gaokao_qa.score.readers.llm.prompt import choice_prompt, prose_prompt, select_evidence, statement_prompt

Check = Callable[[], object]  # raises Cancelled once the caller has given up
_NAMES_OTHERS = re.compile(r"以上(?:[都均皆全]|[各三两]项|说法|选项)|上述|\b[A-D]\b|[A-D][和与、或项]")
_PROSE_EVIDENCE, _PROSE_TOKENS = 400, 240  # characters given at least; tokens written at most


class LanguageModel(Protocol):
    """A way to reach a model. A fault of one prompt is a ReplyError, and one that all would meet an InputError."""

    name: str  # under which its mix is kept
    identity: object  # under which its outputs are kept
    concurrency: int
    evidence_characters: int

    def choose(self, prompt: str, question: Question, check: Check) -> Verdict:
        """Its verdict on the question that the prompt puts."""

    def generate(self, prompt: str, max_tokens: int, check: Check) -> str:
        """Its reply."""


@runtime_checkable
class ScoredModel(Protocol):
    """A model whose probabilities are read off without a written reply, and which rereads no prompt's beginning."""

    def judge(self, prompt: str, check: Check) -> float:
        """The log odds that it replies yes."""


class ModelReader:
    """Mixes a model's verdict on the evidence with the method's scores. With `closed_book`, the model answers alone."""

    def __init__(
        self, name: str, model: LanguageModel, *, closed_book: bool, prose: bool, mix: Mix | None, cache: bool
    ) -> None:
        self.name = f"{name}-closed-book" if closed_book else name
        self.model, self.mix = model, mix or mix_for(model.name)
        self.closed_book, self._prose, self._cache, self._cancel = closed_book, prose, cache, Event()
        self._first: Reader | None = None

    def until(self, cancel: Event) -> Self:
        """A reader of the same loaded model, whose work ends in Cancelled once the event is set."""
        reader = copy(self)
        reader._cancel = cancel
        return reader

    def after(self, first: Reader) -> Self:
        """A reader of the same model, which mixes it with what another reader has made of the method's scores."""
        reader = copy(self)
        reader.name, reader._first = f"{name_of(first)}+{self.name}", first
        return reader

    def read_all(self, items: Iterable[tuple[Question, Answer]]) -> Iterator[Answer]:
        """The revised answers, lazily and in order. Raises InputError if the model cannot serve any question."""
        if self._first:
            asked, items = tee(items)
            items = zip((question for question, _ in asked), self._first.read_all(items), strict=True)
        if self.model.concurrency == 1:
            return map(self._read, items)
        return network.concurrently(self._read, items, self.model.concurrency)

    def verdict(self, question: Question, answer: Answer) -> Verdict:
        """The model's own opinion, given the evidence that the method found.

        A model that is scored judges ①②③ statements one by one, since a small one loses track of their combinations.
        Other options it reads backwards too, which evens out its liking for a letter or a place.
        """
        given = self._given(question, answer, self.model.evidence_characters)
        if not isinstance(self.model, ScoredModel):
            return self._chosen(question, given)
        if is_judged_by_statements(question):
            logic = analyse(question)
            prompts = (statement_prompt(question, given, statement) for statement in logic.claims)
            judged = [self._kept(prompt, partial(self.model.judge, prompt, self._check), float) for prompt in prompts]
            return Verdict(softmax(logic.by_option(np.array(judged))).tolist(), "statements")
        forwards = self._chosen(question, given)
        if any(map(_NAMES_OTHERS.search, question.options.values())):
            return forwards
        options = dict(zip(question.options, reversed(question.options.values()), strict=True))
        backwards = self._chosen(replace(question, options=options), given)
        return Verdict.of(np.sqrt(np.multiply(forwards.chances, backwards.chances[::-1])).tolist())

    def _chosen(self, question: Question, given: list[Evidence]) -> Verdict:
        prompt = choice_prompt(question, given, with_reasons=not isinstance(self.model, ScoredModel))
        return self._kept(prompt, partial(self.model.choose, prompt, question, self._check), lambda it: Verdict(**it))

    def _kept(self, request: object, ask: Callable[[], Output], restore: Callable[[Any], Output]) -> Output:
        return cached([self.model.identity, request], ask, restore) if self._cache else ask()

    def generate(self, prompt: str, max_tokens: int = 256) -> str:
        """The model's reply to any prompt, or ReplyError."""
        return self._kept([prompt, max_tokens], partial(self.model.generate, prompt, max_tokens, self._check), str)

    def explained(self, question: Question, answer: Answer) -> Answer:
        """The answer with a 解析 in prose for its choice. If the model fails, it has none."""
        given = self._given(question, answer, max(self.model.evidence_characters, _PROSE_EVIDENCE))
        try:
            prose = self.generate(prose_prompt(question, given, answer.answer or ""), _PROSE_TOKENS)
        except ReplyError:
            return replace(answer, explanation=None)
        return _with_prose(answer, with_sources(whole_sentences(prose), given), given)

    def _read(self, item: tuple[Question, Answer]) -> Answer:
        self._check()
        question, answer = item
        if not answer.scores or answer.kind == "math":
            return answer
        if self.closed_book and is_readable(answer):
            answer = replace(answer, evidence=[], findings=[], decided_by=None)
        is_sure = answer.decided_by is not None and answer.confidence >= self.mix.sure
        if is_readable(answer) and not is_sure:
            try:
                answer = self._mixed(question, answer)
            except ReplyError as error:
                failed = replace(answer, scores={}, status="failed", evidence=[], decided_by=None, analysis=None)
                return replace(failed, explanation=str(error))
        return self.explained(question, answer) if self._prose else answer

    def _mixed(self, question: Question, answer: Answer) -> Answer:
        """Scores that are mere shares, as `paper` and `bm25` give, say nothing of how far to trust them."""
        verdict = self.verdict(question, answer)
        chances = self.mix.chances(list(answer.scores.values()) if answer.decided_by else None, verdict)
        mixed = replace(answer, scores=shares(list(question.options), chances), decided_by="model")
        if verdict.reasons and np.argmax(verdict.chances) == chances.argmax():  # else they argue for another option
            return _with_prose(mixed, verdict.reasons, self._given(question, answer, self.model.evidence_characters))
        return mixed

    def _given(self, question: Question, answer: Answer, room: int) -> list[Evidence]:
        passages = answer.context or sorted(answer.evidence, key=lambda it: it.text)  # a plug-in may give only these
        return [] if self.closed_book else select_evidence(question, passages, room)

    def _check(self) -> None:
        if self._cancel.is_set():
            raise Cancelled


def is_readable(answer: Answer) -> bool:
    """Whether it is a choice of one option, and not the solver's."""
    return bool(answer.scores) and answer.kind not in ("math", "multi")


def is_judged_by_statements(question: Question) -> bool:
    """Whether it asks which of its ①②③ statements hold."""
    logic = analyse(question)
    return logic.kind == "combination" and logic.sign > 0


def _with_prose(answer: Answer, prose: str, given: list[Evidence]) -> Answer:
    explanation, cited = check_citations(prose, given)
    others = [it for it in answer.evidence if it not in cited]
    return replace(answer, explanation=explanation or None, evidence=[*cited, *others])
