"""Corpora as researchers share them: Pyserini's JSON lines, GKMC's paragraphs, and wikimedia/wikipedia's Parquet."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from gaokao_qa.common import files
from gaokao_qa.errors import InputError, how_to_install
from gaokao_qa.index.page import WIKIPEDIA, Page, Source, title_for_id
from gaokao_qa.questions.formats.json_records import json_entries
from gaokao_qa.questions.formats.published import flatten
from index_build.sources.batch import Batch, blocks, from_text
from index_build.sources.extracts import extracted_record, json_pages

_COLUMNS = ["id", "url", "title", "text"]
_ROWS_A_BATCH = 500
_READ_BUFFER_BYTES = 2**20  # without one, pyarrow holds a whole row group


def contents_batches(stream: IO[bytes], file: str) -> Iterator[Batch]:
    """Lines of {"id", "contents"}."""
    read = partial(contents_record, Source(Path(file).name, "notes"))
    return (partial(json_pages, block, read, '"id" and "contents"') for block in blocks(stream, file, b"\n"))


def contents_record(source: Source, record: dict[str, Any]) -> list[Page]:
    """The page of one {"id", "contents"}, unless it is empty."""
    name, title, text = record["id"], str(record.get("title") or ""), record["contents"]
    if type(name) not in (str, int) or not str(name).strip():
        raise ValueError(name)
    page = from_text(Page(title_for_id(name), source), text if text.startswith(title) else f"{title}\n{text}")
    return [page] if page.text else []


def gkmc_batches(stream: IO[bytes], file: str) -> Iterator[Batch]:
    """The evidence paragraphs inside GKMC's questions, each once. Nothing of the questions themselves is indexed."""
    paragraphs: dict[str, Any] = {}
    for entry in json_entries(files.decode(stream.read(files.MAX_FILE_BYTES), file)):
        try:
            if isinstance(entry.record, InputError):
                raise entry.record
            if isinstance(entry.record, dict):
                flatten({}, entry.record)
                paragraphs |= entry.record.get("paragraphs", {})
        except InputError as error:
            raise InputError.at(file, entry.line, error) from None
    source = Source(Path(file).name, "notes", "Apache-2.0 (GKMC)")
    yield partial(list, [from_text(Page(title_for_id(name), source), str(text)) for name, text in paragraphs.items()])


def parquet_batches(stream: IO[bytes], file: str) -> Iterator[Batch]:
    """The articles of a file of the wikimedia/wikipedia data set."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError(f"{file}: reading Parquet needs pyarrow; {how_to_install('parquet')}") from None
    try:
        table = ParquetFile(stream, buffer_size=_READ_BUFFER_BYTES, pre_buffer=False)
        if absent := [name for name in _COLUMNS if name not in table.schema_arrow.names]:
            raise InputError(f"{file}: no column {', '.join(absent)}; wikimedia/wikipedia has {', '.join(_COLUMNS)}")
        first = 1
        for rows in table.iter_batches(_ROWS_A_BATCH, columns=_COLUMNS, use_threads=False):
            yield partial(_parquet_pages, file, first, rows.to_pylist())
            first += len(rows)
    except pyarrow.ArrowException as error:
        raise InputError(f"{file}: a damaged or truncated Parquet file; download it again ({error})") from None


def _parquet_pages(file: str, first: int, rows: list[dict[str, Any]]) -> Iterator[Page]:
    for number, row in enumerate(rows, first):
        try:
            host = urlsplit(row["url"] or "").hostname or ""
            if not host.endswith(".wikipedia.org"):  # other text must not be credited to Wikipedia
                raise InputError(f"{file}: row {number}: the url is not on Wikipedia: {row['url']!r}")
            yield from extracted_record(row, replace(WIKIPEDIA, site=f"https://{host}"))
        except (TypeError, AttributeError, ValueError):
            raise InputError(f"{file}: row {number}: expected a page number as id, and text in the rest") from None
