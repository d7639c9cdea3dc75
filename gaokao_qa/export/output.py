"""What every written file needs: text that XML can hold, and a plain error when it cannot be saved."""

import re
from pathlib import Path

from gaokao_qa.common.files import written_whole
from gaokao_qa.errors import InputError

_UNWRITABLE = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text without control characters; Word's line and page breaks become newlines."""
    return _UNWRITABLE.sub("", re.sub("[\v\f]", "\n", text))


def save(path: Path, data: bytes) -> None:
    """Writes a file, making its folder if need be."""
    try:
        with written_whole(path) as file:
            file.write(data)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); is it open in another program?") from None
