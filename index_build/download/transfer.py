"""Fetches one file. It grows as NAME.part and gets its name only once its checksum is right."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

import httpx

from gaokao_qa.common import network
from gaokao_qa.errors import InputError
from index_build.download.listing import DumpFile

_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+|\*)")
_BEYOND_THE_END = 416

Progress = Callable[[int], object]


class Transfer:
    """The download of one file into a folder."""

    def __init__(self, client: httpx.Client, file: DumpFile, folder: Path) -> None:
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
                raise InputError(f"{self._file.url}: {error}; run it again to resume") from None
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
            return hashlib.file_digest(file, self._file.algorithm).hexdigest() == self._file.digest


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
