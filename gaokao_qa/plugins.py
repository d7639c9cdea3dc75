"""The three kinds of plug-in, and the one registry of their names. docs/plugins.md is the guide.

A name may carry settings, as in `paper:k=10,domain=off`; they are the annotated fields of the plug-in's class.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from math import isfinite
from typing import TYPE_CHECKING, Any, Literal, Protocol, get_args, get_origin, get_type_hints, runtime_checkable

from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.answer import Answer
    from gaokao_qa.index.corpus import Corpus, Passage
    from gaokao_qa.questions import Question

Kind = Literal["retriever", "method", "reader"]
MAX_WHOLE_SETTING = 1000
_BUILT_IN: dict[Kind, dict[str, str]] = {
    "retriever": {},
    "method": {
        "best": "gaokao_qa.methods.best:Best",
        "paper": "gaokao_qa.methods.paper:Paper",
        "bm25": "gaokao_qa.methods.paper:BM25",
    },
    "reader": {
        "encoder": "gaokao_qa.score.readers.encoder:EncoderReader",
        "local": "gaokao_qa.score.readers.local:LocalReader",
    },
}
_MADE: list[tuple[object, str]] = []  # each plug-in that `named` made, with the name that it was asked for by


@runtime_checkable
class Retriever(Protocol):
    """Finds what to read."""

    def retrieve(self, corpus: "Corpus", question: "Question") -> Iterable["Passage"]:
        """The passages that bear on a question, best first."""


@runtime_checkable
class Method(Protocol):
    """A way to answer."""

    def answer(self, corpus: "Corpus", question: "Question", explain: bool) -> "Answer":
        """Score a question's options. With `explain`, also fill the answer's `trace`."""


@runtime_checkable
class Reader(Protocol):
    """A second stage after any method."""

    def read_all(self, items: Iterable[tuple["Question", "Answer"]]) -> Iterator["Answer"]:
        """A new answer for each question and its method's answer, in order."""


def name_of(plugin: object) -> str:
    """What results call a plug-in: the name that it was asked for by, else its `name`, else its class's."""
    if isinstance(plugin, str):
        return plugin
    asked_for_as = next((spec for made, spec in _MADE if made is plugin), None)
    return asked_for_as or str(getattr(plugin, "name", type(plugin).__name__))


def names(*kinds: Kind) -> list[str]:
    """The built-in and the installed plug-ins of these kinds."""
    return [name for kind in kinds for name in _registry(kind)]


@cache
def named(spec: str, *kinds: Kind) -> Any:
    """The plug-in for `name` or `name:setting=value,...`, of the first kind that has one. It is made once a process."""
    name, _, settings = spec.partition(":")
    kind = next((kind for kind in kinds if name in _registry(kind)), None)
    if kind is None:
        known = ", ".join(names(*kinds))
        raise InputError(f"unknown {kinds[0]} {name!r}; " + (f"choose from {known}" if known else "none is installed"))
    try:
        make = _registry(kind)[name].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"{kind} {name} is installed but cannot be loaded: {error}") from None
    plugin = make(**_settings(f"{kind} {name}", make, settings))
    _MADE.append((plugin, spec))
    return plugin


@cache
def _registry(kind: Kind) -> dict[str, EntryPoint]:
    """An installed plug-in cannot take a built-in's name, which would change results unnoticed."""
    group = f"gaokao_qa.{kind}s"
    built_in = {name: EntryPoint(name, target, group) for name, target in _BUILT_IN[kind].items()}
    return built_in | {entry.name: entry for entry in entry_points(group=group) if entry.name not in built_in}


def _settings(owner: str, make: Callable[..., Any], written: str) -> dict[str, Any]:
    if not written:
        return {}
    hints = get_type_hints(make)
    settable = {key: hint for key, hint in hints.items() if hint in _READS or get_origin(hint) is Literal}
    chosen = {}
    for setting in filter(None, written.split(",")):
        key, _, value = map(str.strip, setting.partition("="))
        if key not in settable:
            raise InputError(f"{owner} has no setting {key!r}; it has {', '.join(settable) or 'none'}")
        hint = settable[key]
        try:
            chosen[key] = _READS[hint](value) if hint in _READS else _one_of(value, get_args(hint))
        except ValueError as allowed:
            raise InputError(f"{owner}: {key} cannot be {value!r}; it can be {allowed}") from None
    return chosen


def _one_of(value: str, choices: tuple[Any, ...]) -> Any:
    spelt = {str(choice): choice for choice in choices}
    if value not in spelt:
        raise ValueError(", ".join(spelt))
    return spelt[value]


def _whole(value: str) -> int:
    if not (value.isdecimal() and len(value) < 10 and 1 <= int(value) <= MAX_WHOLE_SETTING):
        raise ValueError(f"1 to {MAX_WHOLE_SETTING}")
    return int(value)


def _real(value: str) -> float:
    try:
        if isfinite(number := float(value)):
            return number
    except ValueError:
        pass
    raise ValueError("any number")


# How a setting of each type is read. A ValueError says what is allowed.
_READS: dict[Any, Callable[[str], Any]] = {
    bool: lambda value: _one_of(value, ("on", "off")) == "on",
    int: _whole,
    float: _real,
    str: str,
    Retriever | None: lambda name: named(name, "retriever"),
}
