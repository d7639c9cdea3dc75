"""The answering methods, each of which joins the stages in its own way. `paper:k=10,domain=off` names a variant."""

from functools import lru_cache
from typing import Any, Protocol, get_args, get_type_hints

from gaokao_qa.answer import Answer
from gaokao_qa.errors import InputError
from gaokao_qa.methods.best import Best
from gaokao_qa.methods.paper import BM25, Paper
from gaokao_qa.questions import Question
from gaokao_qa.score.overlap import Matcher

METHODS: dict[str, type] = {"best": Best, "paper": Paper, "bm25": BM25}
MAX_K = 1000


class Method(Protocol):
    """A way to answer."""

    def answer(self, matcher: Matcher, question: Question, explain: bool) -> Answer:
        """Score a question's options."""


@lru_cache(256)
def method_named(spec: str) -> Method:
    """The method for `name` or `name:setting=value,...`."""
    name, _, settings = spec.partition(":")
    if name not in METHODS:
        raise InputError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    kinds = {key: kind for key, kind in get_type_hints(METHODS[name]).items() if _values(kind)}
    chosen = {}
    for setting in filter(None, settings.split(",")):
        key, _, value = map(str.strip, setting.partition("="))
        if key not in kinds:
            raise InputError(f"method {name} has no setting {key!r}; it has {', '.join(kinds)}")
        if value not in (values := _values(kinds[key])):
            allowed = f"1 to {MAX_K}" if kinds[key] is int else ", ".join(values)
            raise InputError(f"method {name}: {key} cannot be {value!r}; it can be {allowed}")
        chosen[key] = values[value]
    method: Method = METHODS[name](**chosen)
    return method


def _values(kind: Any) -> dict[str, Any]:
    if kind is bool:
        return {"on": True, "off": False}
    return {str(value): value for value in (range(1, MAX_K + 1) if kind is int else get_args(kind))}
