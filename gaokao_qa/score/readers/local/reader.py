"""The reader whose language model runs on this machine."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from math import log
from pathlib import Path
from threading import Lock

from gaokao_qa.common.processes import cores
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm.completion import letter_chances
from gaokao_qa.score.readers.llm.mix import Mix, Verdict
from gaokao_qa.score.readers.llm.prompt import NO, REPLY_OPENING, YES
from gaokao_qa.score.readers.llm.reader import Check, ModelReader
from gaokao_qa.score.readers.local import store
from gaokao_qa.score.readers.local.runtimes import LlamaCpp, OnnxRuntime, gpu

_MARKER = re.compile(r"<(?=[|｜/A-Za-z][^\s<>]*>)")  # as in <|im_end|>, which in a question is only text
_UNLISTED = 1e-6  # the probability of a reply that is not among the likeliest
_MOST_THREADS = 8  # beyond which a laptop has only its slow cores and second threads


class LocalModel:
    """A model that is loaded when it is first asked, and then serves one caller at a time."""

    concurrency = 1
    evidence_characters = 160

    def __init__(self, path: Path, threads: int, progress: store.Progress) -> None:
        self.name = store.name_of(path)
        self.identity: object = store.fingerprint(path)
        self._path, self._threads, self._converted = path, threads, store.converted(path, progress)
        self._runtime: OnnxRuntime | LlamaCpp | None = None
        self._turn = Lock()

    @property
    def device(self) -> str:
        """What runs the model."""
        return "CPU" if self._converted else f"{gpu() or 'CPU'}, llama.cpp"

    def choose(self, prompt: str, question: Question, check: Check) -> Verdict:
        """The letters' probabilities as the next token."""
        with self._running() as runtime:
            tokens = runtime.next_tokens(_MARKER.sub("< ", prompt), REPLY_OPENING, check)
        chances = letter_chances(tokens)
        least = min((chance for _, chance in tokens), default=0)  # a letter that is not listed has no more than this
        return Verdict.of([chances.get(letter, least) for letter in question.options])

    def judge(self, prompt: str, check: Check) -> float:
        """The log odds of yes against no as the first token."""
        with self._running() as runtime:
            tokens = runtime.next_tokens(_MARKER.sub("< ", prompt), "", check)
        yes, no = (sum(chance for token, chance in tokens if token.strip() in words) for words in (YES, NO))
        return log((yes + _UNLISTED) / (no + _UNLISTED))

    def generate(self, prompt: str, max_tokens: int, check: Check) -> str:
        """The reply, without thinking."""
        with self._running() as runtime:
            return runtime.generate(_MARKER.sub("< ", prompt), max_tokens, check)

    @contextmanager
    def _running(self) -> Iterator[OnnxRuntime | LlamaCpp]:
        with self._turn:
            self._runtime = self._runtime or self._load()
            yield self._runtime

    def _load(self) -> OnnxRuntime | LlamaCpp:
        try:
            if self._converted:
                return OnnxRuntime(self._converted, self._threads)
            return LlamaCpp(self._path, self._threads)
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            problem = f"{self._path}: cannot be loaded ({error}); it may be damaged, or too large for the free memory"
            advice = "模型无法载入。请关闭其他程序后重试，或重新下载模型。"
            raise InputError(problem, "no_model", advice=advice) from None


class LocalReader(ModelReader):
    """Uses `model`, a hub's name or a path, or else the model that was last fetched."""

    is_offline = True
    model: LocalModel

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        closed_book: bool = False,
        prose: bool = False,
        mix: Mix | None = None,
        cache: bool = True,
        threads: int | None = None,
        progress: store.Progress = lambda *_: None,
    ) -> None:
        if not model and (problem := store.status().problem):
            raise InputError(problem, "no_model", advice="还没有下载模型。")
        path = store.locate(model or store.status().path or "", None, progress)
        local = LocalModel(path, threads or min(cores(), _MOST_THREADS), progress)
        super().__init__("local", local, closed_book=closed_book, prose=prose, mix=mix, cache=cache)


def default_reader() -> LocalReader | None:
    """The reader of the fetched model, if there is one."""
    return LocalReader() if store.status().is_ready else None
