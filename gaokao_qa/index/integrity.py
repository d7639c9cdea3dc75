"""Finds the files of a layer that are no longer as they were written.

Opening a layer checks each small file whole. A large one is checked whole once after its modification time changes,
and otherwise at a few places, so that a first answer from a large index stays quick.
"""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_hexdigest

from gaokao_qa.common.ast_lock import map_array
from gaokao_qa.common.files import cache_folder
from gaokao_qa.index import layout
from gaokao_qa.index.frames import is_unbroken

_SMALL_BYTES = 8 * 2**20  # a millisecond or two
# Without a checksum a file is parsed, which is far slower. The largest are left to `verify`.
_SMALL_UNSEALED_BYTES, _MOST_UNSEALED_BYTES = 2**18, 2**24
_SAMPLES, _SAMPLE_BYTES = 16, 4096
_PIECE_BYTES = 2**18


class Seal(NamedTuple):
    """What the manifest records of a file: hashes of all of it and of a sample, and when it was written."""

    whole: str
    sample: str
    modified: int

    @classmethod
    def of(cls, path: Path) -> "Seal":
        """The seal of a file that has just been written."""
        return cls(_whole_hash(path), _sample_hash(path), path.stat().st_mtime_ns)


def damaged_files(data: Path, facts: dict[str, Any], *, thorough: bool = False) -> list[str]:
    """The names of a layer's missing or changed files. `thorough` reads every byte, however large they are."""
    seals = {name: Seal(*parts) for name, parts in facts.get("checksums", {}).items()}
    sizes = facts["sizes"]
    return [name for name in sizes if not _is_whole(data / name, sizes[name], seals.get(name), thorough)]


def _is_whole(path: Path, size: int, seal: Seal | None, thorough: bool) -> bool:
    if not path.is_file() or path.stat().st_size != size:
        return False
    if thorough or size <= (_SMALL_BYTES if seal else _SMALL_UNSEALED_BYTES):
        return _is_right(path, seal)
    if not seal:
        return size > _MOST_UNSEALED_BYTES or _checked_once(path, seal)
    return _sample_hash(path) == seal.sample and (path.stat().st_mtime_ns == seal.modified or _checked_once(path, seal))


def _is_right(path: Path, seal: Seal | None) -> bool:
    return _whole_hash(path) == seal.whole if seal else _looks_whole(path)


def _checked_once(path: Path, seal: Seal | None) -> bool:
    """Whether a file is right. The cache folder remembers that it was, until it is next written to."""
    stat = path.stat()
    state = ascii([path.resolve(), stat.st_mtime_ns, stat.st_ctime_ns, seal])
    note = cache_folder() / "verified" / xxh3_64_hexdigest(state.encode())
    if os.path.exists(note):
        return True
    if not _is_right(path, seal):
        return False
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()
    return True


def _whole_hash(path: Path) -> str:
    digest = xxh3_64()
    with open(path, "rb", buffering=0) as file:
        while piece := file.read(_PIECE_BYTES):
            digest.update(piece)
    return digest.hexdigest()


def _sample_hash(path: Path) -> str:
    """Of evenly spaced blocks, the first and the last among them."""
    digest, last = xxh3_64(), max(0, path.stat().st_size - _SAMPLE_BYTES)
    with open(path, "rb", buffering=0) as file:
        for place in range(_SAMPLES):
            file.seek(last * place // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


def _ascends(values: NDArray[Any]) -> bool:
    return bool((values[1:] >= values[:-1]).all())


# What is true of every whole table whose name ends so.
_TABLE_RULES: dict[str, Callable[[NDArray[Any]], object]] = {
    "-keys": lambda keys: keys.all() and _ascends(keys),
    "-starts": _ascends,
    "record-starts": lambda starts: starts[1:].all(),
    "-weights": lambda weights: (weights > 0).all(),
    "title-pages": lambda pages: len(np.unique(pages)) == pages.max() + 1,  # every page has a title
    "passages": lambda spans: (spans[:, 1] < spans[:, 2]).all(),
}


def _looks_whole(path: Path) -> bool:
    """Format 1 has no checksums, so each file is held to what its own form requires."""
    try:
        if path.suffix == ".npy":
            table = map_array(path)
            rules = [rule for ending, rule in _TABLE_RULES.items() if path.stem.endswith(ending)]
            return all(rule(table) for rule in rules) and _agrees_with_its_columns(path)
        if path.name in (layout.RECORDS, layout.STUBS):
            return is_unbroken(path)
        if path.suffix in (".txt", ".json"):
            return "\0" not in path.read_text("utf-8")
        if path.name == layout.TRIE:  # it ends with its count of states
            return bool(np.memmap(path, mode="r")[-4:].any())
        return _has_its_crc(path)
    except (ValueError, EOFError, LookupError, TypeError):
        return False


def _agrees_with_its_columns(path: Path) -> bool:
    """Whether the vectors' starts end where their columns do, and each term is in as many rows as its frequency."""
    kind, _, part = path.stem.partition("-")
    columns_file = path.with_name(f"{kind}-columns.npy")
    if part not in ("columns", "starts", "frequency") or not columns_file.exists():
        return True
    columns = map_array(columns_file)
    if part == "starts":
        return bool(map_array(path)[-1] == len(columns))
    if kind == "categories" or (part == "frequency" and columns.nbytes > _MOST_UNSEALED_BYTES):
        return True  # a category's frequency counts its subcategories' pages too
    frequency = map_array(path.with_name(f"{kind}-frequency.npy"))
    counted = np.zeros(len(frequency), np.uint32)
    np.add.at(counted, columns, np.uint32(1))
    return np.array_equal(counted, frequency)


def _has_its_crc(path: Path) -> bool:
    """A tantivy file ends with JSON that holds the CRC of all before it, that JSON's length, and four fixed bytes."""
    data = np.memmap(path, mode="r")
    body = len(data) - 8 - int.from_bytes(data[-8:-4].tobytes(), "little")
    return bool(body >= 0 and orjson.loads(data[body:-8].tobytes())["crc"] == zlib.crc32(data[:body].data))
