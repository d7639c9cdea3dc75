"""The error that users are shown without a traceback."""

from collections.abc import Sequence

_MOST_LISTED = 10


class InputError(Exception):
    """Something the user gave cannot be used; the message says, in English, what, where and why.

    `code` names the kind of fault for programs, as in `no_options`. `advice` tells a teacher what to do, in Chinese.
    Without it, the web page looks the code up in `gaokao_qa.export.advice`, and fills that text in with `values`.
    """

    def __init__(self, message: str, code: str = "bad_input", *, advice: str = "", **values: object) -> None:
        super().__init__(message)
        self.code, self.advice, self.values = code, advice, values
        self.line: int | None = None
        self.question: str | int | None = None  # the number of the question that it is about
        self.opening = ""  # that question's first words
        self.is_kept = False  # no question was left out: the fault is in a key, say
        self.parts: list[InputError] = []  # the errors that this one lists

    @classmethod
    def at(cls, name: object, line: int, reason: object, note: str = "") -> "InputError":
        """An error that names a file and a line in it. A reason that is an InputError passes on its code and advice."""
        error = cls(f"{name}:{line}: {reason}" + (f" ({note})" if note else ""))
        if isinstance(reason, InputError):
            error.code, error.advice, error.values = reason.code, reason.advice, reason.values
        error.line = line
        return error

    @staticmethod
    def listing(errors: Sequence["InputError"]) -> "InputError":
        """One error that lists the first few of these, a line each, under the code of the first."""
        if len(errors) == 1:
            return errors[0]
        parts = list(errors[:_MOST_LISTED])
        if more := len(errors) - len(parts):
            parts.append(InputError(f"and {more:,} more", "more_errors", advice=f"另有 {more} 处问题。"))
        error = InputError("\n".join(map(str, parts)), parts[0].code)
        error.parts = parts
        return error


class Refused(InputError):
    """An error to which the server responds with this HTTP status, not with 400."""

    def __init__(
        self, message: str, code: str = "bad_input", *, status: int = 400, advice: str = "", **values: object
    ) -> None:
        super().__init__(message, code, advice=advice, **values)
        self.status = status


def sync_command(extra: str) -> str:
    """The uv command that adds an extra. Without --inexact it would remove the others."""
    return f"uv sync --inexact --extra {extra}"


def how_to_install(extra: str) -> str:
    """The end of every message about a missing extra."""
    return f"in your clone of gaokao-qa, run `{sync_command(extra)}` or `pip install '.[{extra}]'`"
