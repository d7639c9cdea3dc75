"""Wikipedia as text: WikiExtractor's two forms, and CirrusSearch dumps."""

import html
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import orjson

from gaokao_qa.errors import InputError
from gaokao_qa.index.page import WIKIPEDIA, Page, Source
from index_build.sources.batch import Batch, Block, blocks, from_text, tidy_titles
from index_build.wikitext import render
from index_build.wikitext.variants import choose_variants

_DOC = re.compile(r'<doc id="(\d*)"(?: revid="(\d*)")?[^\n]*? title="([^\n]*)">\s*?\n')


def doc_batches(stream: IO[bytes], file: str) -> Iterator[Batch]:
    """WikiExtractor's <doc> form."""
    return (partial(_docs, block) for block in blocks(stream, file, b"\n<doc id="))


def json_batches(stream: IO[bytes], file: str) -> Iterator[Batch]:
    """WikiExtractor's JSON lines."""
    return (partial(json_pages, block, extracted_record) for block in blocks(stream, file, b"\n"))


def cirrus_batches(stream: IO[bytes], file: str) -> Iterator[Batch]:
    """CirrusSearch's bulk format, in which an action line comes before each page."""
    return (partial(json_pages, block, _cirrus_record) for block in blocks(stream, file, b"\n"))


def json_pages(block: Block, read: Callable[[Any], list[Page]], fields: str = '"title" and "text"') -> Iterator[Page]:
    """The pages that `read` makes of each line of JSON."""
    for line, written in enumerate(block.data.removeprefix(BOM_UTF8).split(b"\n"), block.line):
        try:
            yield from read(orjson.loads(written)) if written.strip() else []
        except orjson.JSONDecodeError as error:
            raise InputError.at(block.file, line, f"not valid JSON, or truncated: {error.msg}") from None
        except (KeyError, TypeError, AttributeError, ValueError):
            raise InputError.at(block.file, line, f"expected an object whose {fields} are text") from None


def _docs(block: Block) -> Iterator[Page]:
    text = block.data.decode("utf-8-sig", "replace")
    parts = _DOC.split(text)
    for page_id, revision, title, body in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        body, closer, _ = body.rpartition("</doc>")
        if not closer:
            line = block.line + text.count("\n", 0, text.find(f'<doc id="{page_id}"'))
            raise InputError.at(block.file, line, f"truncated: {title} has no </doc>")
        yield from extracted_record({"id": page_id, "revid": revision, "title": html.unescape(title), "text": body})


def extracted_record(record: dict[str, Any], source: Source = WIKIPEDIA) -> list[Page]:
    """The page of an article whose markup another program has removed, unless nothing is left of it."""
    title, text = record["title"].strip(), choose_variants(html.unescape(record["text"])).strip()
    first, _, rest = text.partition("\n")
    page = Page(title, source, page_id=int(record.get("id") or 0), revision=int(record.get("revid") or 0))
    from_text(page, (rest if first.strip() == title else text).replace("（）", ""))
    return [page] if title and page.text else []  # WikiExtractor writes a redirect as an empty page


def _cirrus_record(record: dict[str, Any]) -> list[Page]:
    if "index" in record or record.get("namespace", 0) not in (0, 14):
        return []
    page = Page(record["title"].strip(), WIKIPEDIA, categories=tidy_titles(record.get("category") or []))
    page.page_id, page.revision = int(record.get("page_id") or 0), int(record.get("version") or 0)
    if not page.title or record.get("namespace") == 14:
        page.is_category = True
        return [page] if page.title else []
    from_text(page, choose_variants("\n".join([record["text"] or "", *(record.get("auxiliary_text") or [])])))
    page.abstract_end = min(page.abstract_end, len(record.get("opening_text") or page.text))
    page.links = tidy_titles(record.get("outgoing_link") or [])
    if re.search("(?i)disambig|消歧|dab|dis$", "\n".join(record.get("template") or []), re.M):
        page.senses = render(record.get("source_text") or "").senses
    names = tidy_titles(other["title"] for other in record.get("redirect") or [] if not other.get("namespace"))
    return [page, *(Page(name, WIKIPEDIA, redirect=page.title) for name in names)]
