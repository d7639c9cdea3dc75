"""Records in JSON and JSON Lines, each with its line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.questions.fields import field_of
from gaokao_qa.questions.reading import Entry

_LISTS = (
    "questions",
    "example",
    "examples",
    "data",
    "items",
    "records",
    "题目",
    "试题",
    "list",
    "rows",
    "result",
    "results",
    "questionList",
    "question_list",
    "problems",
    "quiz",
    "题库",
)
_TITLES = ("title", "keywords", "name")
_ASIDE = re.compile(r"(?m)^(?:```|//|#).*")  # a Markdown fence or a comment
_START = re.compile(r"""(?:\s*+(?:```|//|#).*+)*+\s*+(?:\{\s*+["'}\w“]|\[\s*+(?:[{\]"]|\Z))""")
_LINES = re.compile(r"\s*+\{[^\n]*+\n\s*+\{|\s*+\{[^\n]*\}[ \t,]*+\n(?!\s*+[\]}\"])")
_BETWEEN = re.compile(r"[\s,]*+")
_DECODER = json.JSONDecoder(strict=False)


def is_json(text: str) -> bool:
    """Whether a text starts as JSON does, and not as "[题目]" does."""
    return bool(_START.match(text))


def json_entries(text: str, decoder: json.JSONDecoder = _DECODER) -> Iterator[Entry]:
    """The records of one object, a list, a list inside an object, or one object a line."""
    text = _ASIDE.sub("", text)
    if _LINES.match(text) and not text.lstrip().partition("\n")[0].rstrip().endswith("["):
        for number, line in enumerate(text.split("\n"), 1):
            yield from _walk(decoder, line, 0, number)
    else:
        yield from _walk(decoder, text, 0, 1)


def _walk(
    decoder: json.JSONDecoder, text: str, at: int, line: int, outer: dict[str, Any] | None = None
) -> Iterator[Entry]:
    """The values from `at` on, taken one by one so that a syntax error spares those before it."""
    counted, depth = at, 0
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if text[at] == ("]" if depth else "["):
            at, depth = at + 1, 1 - depth
            if outer is not None and not depth:
                return
            continue
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            reason = InputError(
                f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}", "bad_syntax", format="JSON"
            )
            yield Entry(line + text.count("\n", at, min(error.pos, len(text.rstrip()))), reason)
            return
        except (RecursionError, ValueError):
            yield Entry(
                line,
                InputError("not usable JSON: nested too deeply, or a number is too long", "bad_syntax", format="JSON"),
            )
            return
        if outer is not None:
            shared = {name: outer[name] for name in ("subject", "set") if name in outer}
            title = " ".join(str(outer.get(name, "")) for name in _TITLES)
            shown_title = outer["title"] if isinstance(outer.get("title"), str) else ""
            yield Entry(line, shared | value if isinstance(value, dict) else value, title, shown_title=shown_title)
        elif (start := _inner_list(value, text, at, end)) is not None:
            yield from _walk(decoder, text, start, line + text.count("\n", at, start), value)
        else:
            yield Entry(line, value)
        at = end
    if depth:
        yield Entry(
            line,
            InputError("not valid JSON: the list is never closed; is the file cut short?", "bad_syntax", format="JSON"),
        )


def _inner_list(value: Any, text: str, start: int, end: int) -> int | None:
    """Where the list of records starts, in an object that only wraps one."""
    for name in _LISTS if isinstance(value, dict) else ():
        if name not in value or _holds_text(value):
            continue
        if isinstance(value[name], dict) and (inner := _inner_list(value[name], text, start, end)):
            return inner
        if isinstance(value[name], list):
            spellings = "|".join(re.escape(json.dumps(name, ensure_ascii=escaped)) for escaped in (False, True))
            opening = re.compile(rf"(?i:{spellings})\s*:\s*\[").search(text, start, end)
            return opening.end() - 1 if opening else None
    return None


def _holds_text(value: dict[str, Any]) -> bool:
    """Whether an object has a stem or a passage of its own, and not just a title."""
    fields = (field_of(name) for name in value if name not in (*_TITLES, "标题", "description", "desc"))
    return any(field and field[0] in ("stem", "passage") for field in fields)
