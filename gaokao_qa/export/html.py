"""The templates that show answers, for the web page and for a paper saved as HTML. All text is escaped."""

import re
from collections.abc import Iterable

import jinja2

from gaokao_qa.export import chinese


def split_on(text: str, terms: Iterable[str]) -> list[tuple[str, bool]]:
    """A text in pieces, each with whether it is one of the terms. The longest term wins."""
    pattern = "|".join(map(re.escape, sorted(filter(None, terms), key=len, reverse=True)))
    pieces = re.split(f"({pattern})", text) if pattern else [text]
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]


def templates(*packages: str) -> jinja2.Environment:
    """This package's templates, and those of others that build on them."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (*packages, "gaokao_qa.export")]),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals |= {"chinese": chinese, "in_app": bool(packages)}
    environment.filters |= {"split_on": split_on, "percent": "{:.0%}".format}
    return environment
