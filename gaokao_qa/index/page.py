"""What an index stores: pages and their sources."""

from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote

import orjson


@dataclass(frozen=True)
class Source:
    """Where pages come from. `site` is the root URL of a MediaWiki site."""

    name: str
    kind: Literal["wiki", "starter", "notes", "bank"]
    licence: str = "user's own file"
    site: str | None = None


WIKIPEDIA = Source("wikipedia", "wiki", "CC BY-SA 4.0", "https://zh.wikipedia.org")
STARTER = Source("starter (model-written)", "starter", "MIT")
ID_MARK = "¶"
_COMPACT, _COMPACT_MARK = "gb18030", b"G"  # all of Unicode, and two bytes for a Han character


def title_for_id(name: str | int) -> str:
    """The title of a document that has only an id, marked so that a number in a question is not taken for it."""
    return f"{ID_MARK}{str(name).strip()}{ID_MARK}"


@dataclass
class Page:
    """An article, a disambiguation page (it has `senses`), a redirect or a category, in its original script."""

    title: str
    source: Source
    text: str = ""
    abstract_end: int = 0
    links: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    senses: list[tuple[str, str]] | None = None  # each linked title with its one-line description
    redirect: str | None = None
    is_category: bool = False
    page_id: int = 0
    revision: int = 0
    lesson: str = ""  # of an embedded article: its id in the syllabus

    @property
    def url(self) -> str | None:
        """A permalink to the revision where one is known."""
        if not (site := self.source.site):
            return None
        if self.revision:
            return f"{site}/w/index.php?oldid={self.revision}"
        return f"{site}/wiki?curid={self.page_id}" if self.page_id else f"{site}/wiki/{quote(self.title)}"

    def to_json(self) -> dict[str, Any]:
        """The form that `page --json` prints."""
        shown = {"title": self.title, "text": self.text, "links": list(dict.fromkeys(self.links))}
        credits = {"source": self.source.name, "url": self.url, "licence": self.source.licence}
        return shown | {"categories": self.categories, "senses": self.senses} | credits

    def encode(self) -> bytes:
        """One line of JSON, without the fields that are at their defaults."""
        written = orjson.dumps({name: value for name, value in vars(self).items() if value})
        return _COMPACT_MARK + written.decode().encode(_COMPACT)

    @classmethod
    def decode(cls, record: bytes) -> "Page":
        """The page that `encode` wrote, or that format 1 wrote in UTF-8."""
        fields = orjson.loads(record[1:].decode(_COMPACT) if record.startswith(_COMPACT_MARK) else record)
        if "senses" in fields:
            fields["senses"] = [tuple(sense) for sense in fields["senses"]]
        return cls(**fields | {"source": Source(**fields["source"])})
