"""`build`: sources in, an index out."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm
from xxhash import xxh3_64_hexdigest

from gaokao_qa import __version__
from gaokao_qa.common.processes import cores, ordered_map
from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.page import STARTER, Page
from gaokao_qa.index.reader import Index
from gaokao_qa.index.writer import IndexWriter
from gaokao_qa.text import text_versions
from index_build.chunks import make_chunk
from index_build.merge import merge
from index_build.sources import find_sources, read_batches
from index_build.sources.bank import read_bank
from index_build.sources.batch import Batch
from index_build.starter import starter_pages
from index_build.titles import Titles

_DATE = re.compile(r"wiki\w*-(20\d\d)-?(\d\d)-?(\d\d)")
_PAGES_A_BATCH = 1000
_WORTH_WORKERS = 2**20  # bytes of sources


@dataclass
class BuildReport:
    """What a build made, the pages whose markup was broken, and the files in source folders that are no source."""

    manifest: dict[str, Any]
    warnings: list[str]
    unread: list[InputError]


def build(
    sources: Iterable[str | Path],
    index: str | Path,
    *,
    starter: bool = True,
    banks: Sequence[str | Path] = (),
    pages: Sequence[Page] = (),
    without: Collection[str] = (),
    workers: int | None = None,
    progress: bool = False,
) -> BuildReport:
    """Build an index from dumps, notes, other indexes, solved `banks` and ready `pages`.

    An index that is a source gives all but the sources named in `without`, and the notes and banks that are given anew.
    A failure leaves the old index as it was.
    """
    given, folder = list(sources), Path(index).expanduser()
    pages = [*pages, *(page for bank in banks for page in read_bank(Path(bank)))]
    paths, unread = find_sources(given)
    if given and not paths:
        raise unread[0] if unread else InputError(f"{', '.join(map(str, given))}: no files to build from")
    without = {STARTER.name, *without, *(path.name for path in map(Path, [*paths, *banks]) if path.is_file())}
    size = sum(path.stat().st_size for path in paths if path.is_file())
    if workers is None:
        workers = cores() if size > _WORTH_WORKERS or any(path.is_dir() for path in paths) else 1
    try:
        with IndexWriter.open(folder) as writer:
            with tqdm(total=size, desc="Reading", unit="B", unit_scale=True, disable=not progress) as bar:
                jobs = _jobs(writer.scratch, paths, without, pages, starter, bar.update)
                chunks = list(ordered_map(make_chunk, jobs, workers))
            own = chunks[:-1] if starter and (given or pages) else chunks
            if not any(len(chunk.arrays("record-sizes")[0]) for chunk in own):
                raise InputError(f"{', '.join(map(str, given)) or folder}: no articles to index")
            titles = Titles(chunks)
            merge(writer, titles, progress)
            found = {str(source): source for chunk in chunks for source in chunk.json("sources")}
            facts = {
                "pages": titles.count,
                "redirects": titles.redirects,
                "sources": list(found.values()),
                "dump_date": max(filter(None, map(_dump_date, paths)), default=None),
                "built": datetime.now(UTC).isoformat(timespec="seconds"),
                "gaokao_qa": __version__,
            }
            warnings = [warning for chunk in chunks for warning in chunk.json("warnings")]
            return BuildReport(writer.commit(facts), warnings, unread)
    except (OSError, BrokenProcessPool) as error:
        raise InputError(f"{folder}: the build stopped ({error}). Any earlier index is intact; run it again") from None


def _jobs(
    scratch: Path,
    paths: list[Path],
    without: set[str],
    pages: Sequence[Page],
    starter: bool,
    progress: Callable[[int], object],
) -> Iterator[tuple[Path, Batch]]:
    """Each batch with its chunk file, named so that an unchanged source finds the chunks of an interrupted build."""
    versions = f"{__version__} {text_versions()}"
    for path in paths:
        stat = (path / layout.MANIFEST if path.is_dir() else path).stat()
        identity = [path.resolve(), stat.st_size, stat.st_mtime_ns, versions, path.is_dir() and sorted(without)]
        name = xxh3_64_hexdigest(ascii(identity).encode())
        stored = (it for it in Index(path).stored_pages() if it.source.name not in without) if path.is_dir() else ()
        for number, batch in enumerate(_in_batches(stored) if path.is_dir() else read_batches(path, progress)):
            yield scratch / f"{name}-{number}.npz", batch
    for number, batch in enumerate([*_in_batches(pages), *([starter_pages] if starter else [])]):
        (chunk := scratch / f"given-{number}.npz").unlink(missing_ok=True)
        yield chunk, batch


def _in_batches(pages: Iterable[Page]) -> Iterator[Batch]:
    pages = iter(pages)
    while some := list(islice(pages, _PAGES_A_BATCH)):
        yield partial(list, some)


def _dump_date(path: Path) -> str | None:
    if path.is_dir():
        date: str | None = layout.read_manifest(path)["dump_date"]
        return date
    return "-".join(match.groups()) if (match := _DATE.search(path.name)) else None
