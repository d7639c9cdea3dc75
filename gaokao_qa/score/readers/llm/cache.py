"""Replies on disk, one JSON file each. The cache is a convenience: its failures never fail a question."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from gaokao_qa.common.files import written_whole
from gaokao_qa.index.locate import cache_folder
from gaokao_qa.score.readers.llm.completion import Completion


def entry(*request: object) -> Path:
    """The file for a request."""
    return cache_folder() / "llm" / f"{hashlib.sha256(json.dumps(request).encode()).hexdigest()}.json"


def load(path: Path) -> Completion | None:
    """The stored reply, unless it is missing or damaged."""
    with suppress(OSError, ValueError, TypeError):
        return Completion(**json.loads(path.read_bytes()))
    return None


def store(path: Path, completion: Completion) -> None:
    """Write a reply whole or not at all."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with written_whole(path) as file:
            file.write(json.dumps(vars(completion)).encode())
