"""Recognises each source and cuts it into batches."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from index_build.sources import corpora, extracts, mediawiki, notes
from index_build.sources.batch import Batch

_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {".bz2": bz2.open, ".gz": gzip.open, ".xz": lzma.open}
_DUMP_FORMATS: list[tuple[bytes, Callable[[IO[bytes], str], Iterator[Batch]]]] = [
    (rb"(?s)(<[?!].*)?<mediawiki", mediawiki.batches),
    (rb'<doc id="', extracts.doc_batches),
    (rb'\{\s*"index"\s*:\s*\{', extracts.cirrus_batches),
    (rb'\{[^\n]*"url":\s*"(https?://zh\.wikipedia\.org/wiki)?\?curid=', extracts.json_batches),
    (rb'\{(?=[^\n]*"contents"\s*:)(?![^\n]*"text"\s*:)', corpora.contents_batches),
    (rb'(?s)[\[{].*?"paragraph_a"\s*:\s*\[', corpora.gkmc_batches),
    (rb"PAR1\x15", corpora.parquet_batches),
]
_COMPANIONS = re.compile(r"[.~].*|SHA\d+SUMS|Thumbs\.db|desktop\.ini|.*\.part|.*-multistream-index.*|_SUCCESS")


class _Unusable(InputError):
    """A file of no known format, or notes that cannot be read. A damaged dump is not one: it stops the build."""


def find_sources(paths: Iterable[str | Path]) -> tuple[list[Path], list[InputError]]:
    """The files and indexes at or below these paths, each once; and an error for each unusable file in a folder."""
    found, stray = {}, list[InputError]()
    for top in map(Path, paths):
        for path in _walk(top):
            try:
                if path.is_file():
                    _check(path, is_in_folder=path != top)
                found[path.resolve()] = path
            except _Unusable as error:
                if path == top:
                    raise
                stray.append(error)
    return list(found.values()), stray


def _check(path: Path, is_in_folder: bool) -> None:
    try:
        with _opened(path) as (_, batches):
            for batch in batches if is_in_folder and isinstance(batches, list) else ():  # only notes come as a list
                list(batch())
    except InputError as error:
        if path.suffix.lower() in notes.SUFFIXES:
            raise _Unusable(str(error), error.code, advice=error.advice) from None
        raise


def _walk(path: Path) -> Iterator[Path]:
    """Without hidden files and a dump's companions."""
    if path.is_dir() and not layout.is_index(path):
        for child in sorted(path.iterdir()):
            if not _COMPANIONS.fullmatch(child.name) and not _is_output(child):
                yield from _walk(child)
    elif path.exists():
        yield path
    else:
        raise InputError(f"{path}: no such file or folder")


def _is_output(path: Path) -> bool:
    return path.is_dir() and (layout.is_index(path) or (path / layout.WORK).exists() or path.name == layout.WORK)


def read_batches(path: Path, progress: Callable[[int], object]) -> Iterator[Batch]:
    """A file's batches. `progress` is told of the bytes read."""
    with _opened(path) as (file, batches):
        told = 0
        for batch in batches:
            progress(file.tell() - told)
            told = file.tell()
            yield batch


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[bytes], Iterable[Batch]]]:
    """The file, and the batches of the format that its content shows."""
    try:
        with open(path, "rb") as file:
            opener = _OPENERS.get(path.suffix.lower())
            stream = opener(file) if opener else file
            head = stream.read(2**16).removeprefix(b"\xef\xbb\xbf").lstrip()
            stream.seek(0)
            read = next((read for opening, read in _DUMP_FORMATS if re.match(opening, head)), None)
            if not read and path.suffix.lower() not in notes.SUFFIXES:
                known = ", ".join(notes.SUFFIXES)
                raise _Unusable(
                    f"{path}: not a MediaWiki, WikiExtractor or CirrusSearch dump, a Parquet file, or notes ({known})"
                )
            yield file, read(stream, str(path)) if read else [partial(notes.pages, path)]
    except EOFError:
        raise InputError(f"{path}: the file is truncated; download it again") from None
    except (OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {error}") from None
