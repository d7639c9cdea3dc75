"""The API key: where it comes from, and how it is kept out of text that a server sends back."""

import os
import re

from gaokao_qa.errors import InputError

KEY_VARIABLE = "GAOKAO_QA_API_KEY"
_SHORTEST_SECRET = 4  # hiding a placeholder such as "C" or "1" would garble replies
_TELLING_PART = 12


def api_key() -> str:
    """The key, or "" if there is none."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not re.fullmatch(r"[ -~]*", key):
        raise InputError(f"{KEY_VARIABLE} holds characters that cannot be sent in an HTTP header")
    return key


def hide(key: str, text: str) -> str:
    """Text without the key or any long part of it, also where JSON or a URL has escaped it."""
    if len(key) < _SHORTEST_SECRET:
        return text
    forms = [rf"(?:\\?{re.escape(char)}|(?i:(?:%|\\u00){ord(char):02x}))" for char in key]
    width = min(_TELLING_PART, len(key))
    parts = "|".join("".join(forms[start : start + width]) for start in range(len(key) - width + 1))
    hidden = {at for match in re.finditer(f"(?=({parts}))", text) for at in range(*match.span(1))}
    return "".join("*" if at in hidden else char for at, char in enumerate(text))
