"""A model's outputs on disk, one JSON file each. The cache is a convenience: its failures never fail a question."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from gaokao_qa.common.files import cache_folder, written_whole

Output = TypeVar("Output")


def cached(request: object, ask: Callable[[], Output], restore: Callable[[Any], Output]) -> Output:
    """What `restore` makes of the stored output, or else what `ask` gives, which is then stored."""
    path = cache_folder() / "llm" / f"{hashlib.sha256(json.dumps(request).encode()).hexdigest()}.json"
    with suppress(OSError, ValueError, TypeError):
        return restore(json.loads(path.read_bytes()))
    output = ask()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with written_whole(path) as file:
            file.write(json.dumps(output, default=vars).encode())
    return output
