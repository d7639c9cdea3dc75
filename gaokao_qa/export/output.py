"""What every written file needs: text that XML can hold."""

import re

_UNWRITABLE = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text without control characters; Word's line and page breaks become newlines."""
    return _UNWRITABLE.sub("", text.replace("\v", "\n").replace("\f", "\n"))
