"""Writes figures into the docs, between `<!-- name -->` and `<!-- end -->`."""

import re
from collections.abc import Sequence
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def fill(page: str, name: str, rows: Sequence[Sequence[object]]) -> None:
    """Replace a table with these rows, the first of which is the header."""
    lines = ["| " + " | ".join(map(str, row)) + " |\n" for row in rows]
    table = "".join([lines[0], "|---" * len(rows[0]) + "|\n", *lines[1:]])
    block = re.compile(rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)")
    text, found = block.subn(lambda old: f"{old[1]}\n{table}\n{old[2]}", (DOCS / page).read_text("utf-8"))
    if not found:
        raise LookupError(f"docs/{page} has no table {name!r}")
    (DOCS / page).write_text(text, "utf-8")
