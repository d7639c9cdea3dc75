"""The error that users are shown without a traceback."""


class InputError(Exception):
    """Something the user gave cannot be used; the message says what, where and why."""

    @classmethod
    def at(cls, name: object, line: int, reason: object) -> "InputError":
        """An error that names a file and a line in it."""
        return cls(f"{name}:{line}: {reason}")
