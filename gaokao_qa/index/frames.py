"""Stored pages are zstd frames, end to end. They can be read without a layer's tables, and past any damage."""

import mmap
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import zstandard

from gaokao_qa.index.page import Page

_PIECE_BYTES = 2**13


class _Unpacker(threading.local):
    """Making a decompressor takes longer than unpacking a short page, and threads cannot share one."""

    def __init__(self) -> None:
        self.decompress = zstandard.ZstdDecompressor().decompress


_unpacker = _Unpacker()


def unpacked(frame: memoryview) -> bytes:
    """The content of one frame."""
    return _unpacker.decompress(frame)


def surviving_pages(path: Path) -> Iterator[Page]:
    """The pages of every frame that can still be read."""
    return (page for _, pages in _frames(path) for page in pages)


def is_unbroken(path: Path) -> bool:
    """Whether a file is all readable frames, and has some."""
    read = sum(size for size, _ in _frames(path))
    return read > 0 and read == path.stat().st_size


def _frames(path: Path) -> Iterator[tuple[int, list[Page]]]:
    """The size and the pages of each readable frame. After a broken one, the next is found by its opening bytes."""
    if not path.is_file() or not path.stat().st_size:
        return
    unpacker = zstandard.ZstdDecompressor()
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = 0
        while (start := data.find(zstandard.FRAME_HEADER, end)) >= 0:
            end = start + 1
            with suppress(zstandard.ZstdError, ValueError, TypeError, LookupError):
                content, size = _frame_at(data, start, unpacker)
                pages = [Page.decode(line) for line in content.splitlines()]
                end = start + size
                yield size, pages


def _frame_at(data: mmap.mmap, start: int, unpacker: zstandard.ZstdDecompressor) -> tuple[bytes, int]:
    """A frame's content, and how many bytes it takes."""
    frame, content = unpacker.decompressobj(), []
    for at in range(start, len(data), _PIECE_BYTES):
        piece = data[at : at + _PIECE_BYTES]
        content.append(frame.decompress(piece))
        if frame.eof:
            return b"".join(content), at + len(piece) - len(frame.unused_data) - start
    raise ValueError("the frame is cut short")
