"""The passes, in order, and the layout of the text that results."""

import html
import re
from dataclasses import dataclass

from index_build.wikitext.links import strip_links
from index_build.wikitext.marks import LINE_BREAK
from index_build.wikitext.tables import flatten_tables, mark_tables
from index_build.wikitext.tags import strip_tags
from index_build.wikitext.templates import Expander
from index_build.wikitext.variants import Conversions, choose_variants

_HEADING = re.compile(r"\n(={1,6}+)([^\n]*=)[ \t]*+(?=\n)")
_APPARATUS = re.compile(
    r"[参參]考(?:文[献獻]|[资資]料|[来來]源|[书書][目籍]|[链鏈連连][接結结])?|外部[链鏈連连][接結结]|[脚腳][注註]|"
    r"延伸[阅閱][读讀]|[资資]料[来來]源|references|external links",
    re.I,
)
_LINE_START = re.compile(r"\n(?:[\s*#:;]|-{4,})++")
_STYLE = re.compile(r"''+")
_SWITCH = re.compile(r"__[A-Z]+__")
_EMPTY_BRACKETS = re.compile(r"（[\s，,；;、：]*+(?:）|(?<!（))")
_ENTITY = re.compile(r"&#?\w{1,10};")
_LIST_ITEM = re.compile(r"\n[*#;:]++([^\n]*+)")


@dataclass
class Rendered:
    """A page's text, whose first `abstract_end` characters are its lead, and what the markup said about it."""

    text: str
    abstract_end: int
    links: list[str]
    categories: list[str]
    senses: list[tuple[str, str]] | None
    unclosed: int  # templates that never closed, or lay too deep
    dropped: list[str]  # the names of unknown templates that may have shown something
    other_titles: list[str]


def render(wikitext: str, title: str = "") -> Rendered:
    """Render a page: its lead, then infobox facts, then its sections without the reference apparatus."""
    written = strip_tags(f"\n{wikitext}\n")
    untagged = choose_variants(written)
    text, links, categories = strip_links(mark_tables(untagged))
    templates = Expander(title)
    lead, *sections = _HEADING.split(flatten_tables(choose_variants(templates.expand(text))) + "\n")
    body = [flatten_tables(choose_variants(fact)) for fact in templates.facts]
    skipped_level = 0
    for marks, heading, section in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        if not 0 < skipped_level < len(marks):
            heading = heading.rstrip("=").strip()
            skipped_level = len(marks) if _APPARATUS.fullmatch(heading) else 0
            body += [] if skipped_level else [heading, section]
    conversions = Conversions(written, templates.conversions)
    abstract, rest = (conversions.apply(_tidy(part)) for part in (lead, "\n".join(body)))
    text = f"{abstract}\n{rest}".strip()
    is_disambiguation = templates.is_disambiguation or "__DISAMBIG__" in written
    senses = _senses(untagged, links) if is_disambiguation else None
    other_titles = conversions.other_titles(title)
    return Rendered(text, len(abstract), links, categories, senses, templates.unclosed, templates.dropped, other_titles)


def _tidy(text: str) -> str:
    text = _SWITCH.sub("", _STYLE.sub("", text)).replace("[[", "").replace("]]", "").replace(LINE_BREAK, "\n")
    text = _EMPTY_BRACKETS.sub(lambda brackets: "" if brackets[0][-1] == "）" else "（", text)
    text = _LINE_START.sub("\n", "\n" + text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).replace("\xa0", " ").strip()


def _senses(wikitext: str, links: list[str]) -> list[tuple[str, str]]:
    """The first link of each list item, with the item as its description; without a list, every link."""
    senses = []
    for item in _LIST_ITEM.findall(wikitext):
        text, targets, _ = strip_links(item)
        if targets:
            senses.append((targets[0], _tidy(Expander().expand(text))))
    return senses or [(link, "") for link in links]
