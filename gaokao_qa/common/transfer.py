"""Fetches files. Each grows as NAME.part and gets its name only once its checksum is right."""

import errno
import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock
import httpx

from gaokao_qa.common import network
from gaokao_qa.errors import InputError

_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+|\*)")
_BEYOND_THE_END = 416
_TIMEOUT = 60
PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,200}")

Progress = Callable[[int], object]


@dataclass(frozen=True)
class RemoteFile:
    """A file to fetch. `name` is safe to join to a folder. The digest is of `header` and then the file."""

    name: str
    url: httpx.URL
    algorithm: str
    digest: str
    size: int | None
    header: bytes = b""


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Sole use of a folder, in which a full disk or a want of permission is a clear error."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / ".lock", timeout=0):
            yield
    except filelock.Timeout:
        raise InputError(f"{folder}: another download is writing to it", "busy") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            problem = f"{folder}: the disk is full; free some space and run it again to resume"
            raise InputError(problem, "disk_full", advice="磁盘空间不足。请腾出空间后重试。") from None
        raise InputError(f"{folder}: cannot be written to: {error}") from None


def check_space(folder: Path, needed: int, by: str) -> None:
    """Refuse at the start what would fill the disk."""
    if needed > (free := shutil.disk_usage(folder).free):
        problem = f"{folder}: {by} needs {needed / 1e6:,.0f} MB more, and the disk has {free / 1e6:,.0f} MB"
        raise InputError(problem, "disk_full", advice=f"磁盘空间不足，需要 {needed / 1e9:.1f} GB。请腾出空间后重试。")


@contextmanager
def file_client(url: httpx.URL, connections: int) -> Iterator[httpx.Client]:
    """A client for a server of public files."""
    with network.connect(url, connections, _TIMEOUT) as client:
        client.follow_redirects = True
        client.headers["Accept-Encoding"] = "identity"  # sizes and ranges must count the file's own bytes
        yield client


class Transfer:
    """The download of one file into a folder."""

    def __init__(self, client: httpx.Client, file: RemoteFile, folder: Path) -> None:
        self._client, self._file = client, file
        self._path, self._part = folder / file.name, folder / f"{file.name}.part"
        self._furthest = 0

    def missing(self) -> int:
        """How many bytes remain to be fetched, as far as sizes tell."""
        return max(0, (self._file.size or 0) - max(_size(self._path), _size(self._part)))

    def run(self, progress: Progress) -> Path:
        """The verified file. `progress` is told of the bytes gained or given up."""
        if self._is_right(self._path):
            progress(_size(self._path))
            return self._path
        progress(_size(self._part))
        for _ in range(2):  # the bytes kept from earlier may be the wrong ones
            self._furthest = _size(self._part)
            try:
                while not network.with_retries(lambda: self._advance(progress)):
                    pass
            except network.RequestError as error:
                raise network.RequestError(f"{self._file.url}: {error}; run it again to resume", error.status) from None
            if self._is_right(self._part):
                return self._part.replace(self._path)
            progress(-_size(self._part))
            self._part.unlink(missing_ok=True)
        raise InputError(f"{self._file.url}: the {self._file.algorithm} checksum was wrong twice; try another mirror")

    def _advance(self, progress: Progress) -> bool:
        """Whether the file is now whole. A request that breaks after getting further than ever is not a failure."""
        try:
            self._fetch(progress)
        except network.RequestError as error:
            if error.status == _BEYOND_THE_END:
                return True
            if _size(self._part) <= self._furthest:
                raise
            self._furthest = _size(self._part)
            return False
        return True

    def _fetch(self, progress: Progress) -> None:
        held, size = _size(self._part), self._file.size
        headers = {"Range": f"bytes={held}-"} if held else {}
        with network.stream(self._client, "GET", self._file.url, headers=headers) as response:
            start = 0  # where a server ignores the range
            if response.status_code == httpx.codes.PARTIAL_CONTENT:
                span = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
                if not span or (start := int(span[1])) > held:
                    raise network.RequestError("the server sent the wrong range", response.status_code)
                size = size if span[2] == "*" else int(span[2])
            with open(self._part, "ab") as part:
                part.truncate(start)
                progress(start - held)
                for chunk in response.iter_raw():
                    progress(part.write(chunk))
        if size and _size(self._part) < size:
            raise network.RequestError("the transfer ended early")

    def _is_right(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with open(path, "rb") as file:
            begun = hashlib.new(self._file.algorithm, self._file.header)
            return hashlib.file_digest(file, lambda: begun).hexdigest() == self._file.digest


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
