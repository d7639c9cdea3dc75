"""MediaWiki XML exports of any schema version."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import IO
from urllib.parse import urlsplit

from lxml import etree

from gaokao_qa.errors import InputError
from gaokao_qa.index.keys import tidy_title
from gaokao_qa.index.page import WIKIPEDIA, Page, Source
from index_build.sources.batch import Batch, Block, blocks, from_wikitext
from index_build.wikitext.links import CATEGORY_PREFIXES, in_other_namespace

_OPENER, _CLOSER = b"<page>", b"</mediawiki>"
_REDIRECT = re.compile(r"\s*[#＃](?:redirect|重定向|重新導向)\s*:?\s*\[\[:?([^\]|]+)", re.I)


def batches(stream: IO[bytes], file: str) -> Iterator[Batch]:
    """The pages of a dump, or of several joined end to end. A dump that does not end properly is refused."""
    read = None  # between dumps
    for block, following in pairwise(chain(blocks(stream, file, _OPENER), [None])):
        assert block
        line, data = block.line, block.data
        if following is None and not data.rstrip().endswith(_CLOSER):
            raise InputError.at(
                file, line + data.count(b"\n"), "the dump is truncated: it does not end with </mediawiki>"
            )
        while data and not data.isspace():
            if read is None:
                header = data.partition(_OPENER)[0].partition(_CLOSER)[0]
                read = _page_reader(Block(file, line, header))
                line, data = line + header.count(b"\n"), data[len(header) :]
            pages, closer, data = data.partition(_CLOSER)
            yield partial(read, Block(file, line, pages))
            if closer:
                read, line = None, line + pages.count(b"\n")


def _page_reader(header: Block) -> Callable[[Block], Iterator[Page | str]]:
    """What reads the pages of the dump that opens with this header."""
    if b"<!DOCTYPE" in header.data or b"<!ENTITY" in header.data:
        problem = "declares a DTD or entities, which no MediaWiki export does; they are not expanded"
        raise InputError(f"{header.file}: {problem}")
    opening = header.data.lstrip()
    line = header.line + header.data.count(b"\n") - opening.count(b"\n")
    site = _parse(Block(header.file, line, opening + _CLOSER))
    prefixes = frozenset(f"{name.text}:" for name in site.iterfind(".//{*}namespace") if name.text)
    return partial(_pages, _source(site), prefixes)


def _parse(block: Block) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    try:
        return etree.fromstring(block.data, parser)
    except etree.XMLSyntaxError as error:
        reason = re.sub(r",? line \d+(, column \d+)?", "", error.msg)
        raise InputError.at(block.file, block.line + (error.lineno or 1) - 1, f"not valid XML: {reason}") from None


def _source(site: etree._Element) -> Source:
    base = urlsplit(site.findtext(".//{*}base") or WIKIPEDIA.site or "")
    if base.hostname == "zh.wikipedia.org":
        return WIKIPEDIA
    root = f"{base.scheme}://{base.netloc}" if base.scheme in ("http", "https") else None
    return Source(base.hostname or "wiki", "wiki", "see the site's terms", root)


def _pages(source: Source, prefixes: frozenset[str], block: Block) -> Iterator[Page | str]:
    for element in _parse(block._replace(data=b"<pages>" + block.data + b"</pages>")).iterfind("page"):
        parts = {child.tag: child for child in element}  # of several revisions, the last
        title = _text(parts, "title")
        prefix, colon, name = title.partition(":")
        if "ns" in parts:
            is_category, is_article = _text(parts, "ns") == "14", _text(parts, "ns") == "0"
        else:
            is_category = bool(colon) and prefix.lower() in CATEGORY_PREFIXES
            is_article = not (prefix + colon in prefixes or in_other_namespace(title))
        if not (is_category or is_article) or not (title := name.strip() if is_category else title):
            continue
        revision = {child.tag: child for child in parts.get("revision", ())}
        page = Page(title, source, is_category=is_category, page_id=_number(parts), revision=_number(revision))
        wikitext = _text(revision, "text")
        written = _REDIRECT.match(wikitext)
        target = (parts["redirect"].get("title") if "redirect" in parts else None) or (written and written[1])
        if not target:
            yield from from_wikitext(page, wikitext)
        elif is_article and (target := tidy_title(target)):
            page.redirect = target
            yield page


def _text(parts: dict[str, etree._Element], tag: str) -> str:
    return (parts[tag].text or "").strip() if tag in parts else ""


def _number(parts: dict[str, etree._Element]) -> int:
    digits = _text(parts, "id")
    return int(digits) if digits.isdecimal() and len(digits) < 18 else 0
