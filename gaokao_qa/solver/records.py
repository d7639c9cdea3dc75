"""Files of problems: JSON (one object, a list, or one a line), or plain text with one problem a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gaokao_qa.common.files import read_text
from gaokao_qa.errors import InputError
from gaokao_qa.questions.json_records import json_entries

TEXT_KEYS = ("text", "original_text", "input")
_EXACT = json.JSONDecoder(parse_float=str, parse_constant=str, strict=False)
_TABLES = (".csv", ".tsv", ".xls", ".xlsx", ".doc", ".docx")


def read_records(path: str | Path) -> Iterator[tuple[int, Any]]:
    """Each record of a file with its line; a line of plain text becomes `{"text": line}`."""
    suffix = Path(path).suffix.lower()
    if suffix in _TABLES:
        raise InputError(f"{path}: save the problems as text, one a line, or as JSON Lines")
    text = read_text(path)
    if suffix in (".json", ".jsonl") or re.match(r'[\s\[]*[{"]', text):
        return json_records(text)
    return ((number, {"text": line}) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def json_records(text: str) -> Iterator[tuple[int, Any]]:
    """Each value of a JSON list or stream with its line; a broken one comes as an InputError."""
    return ((entry.line, entry.record) for entry in json_entries(text, _EXACT))


def problem_text(record: Any) -> str:
    """The wording of a record."""
    if isinstance(record, InputError):
        raise record
    text = field(record, TEXT_KEYS)
    if not isinstance(text, str):
        raise InputError('expected an object with a "text" string')
    return text


def field(record: Any, keys: tuple[str, ...]) -> Any:
    """The first of these fields that a record has, whatever its case; else None."""
    fields = {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
    return next((fields[key] for key in keys if fields.get(key) is not None), None)
