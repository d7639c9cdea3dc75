"""The teacher's notes as an index of their own, which is searched only for her."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from xxhash import xxh3_64_hexdigest

from gaokao_qa import __version__
from gaokao_qa.common.files import as_file_name, cache_folder
from gaokao_qa.errors import InputError
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.layers import is_stale, open_layers, page_count
from gaokao_qa.index.reader import Layer
from gaokao_qa.store import Database, Notes
from gaokao_qa.web.service import Service
from index_build.builder import build
from index_build.sources.notes import SUFFIXES

_LONGEST_NAME = 200  # bytes


class Library:
    """The database has the files. Their index is in the cache, and is made again whenever they differ from it."""

    suffixes = SUFFIXES

    def __init__(self, database: Database, public: Service) -> None:
        self.notes, self._public = Notes(database), public
        self._folder = cache_folder() / "notes" / xxh3_64_hexdigest(ascii(database.name).encode())
        self._lock = Lock()
        self._digests: dict[str, str] = {}
        self._layers: list[Layer] = []
        self._engine = public.engine

    def service(self) -> Service:
        """As everyone's, with the notes as they now are."""
        with self._lock:
            self._refresh()
            return replace(self._public, engine=self._engine)

    def pages(self) -> dict[str, int]:
        """How many pages each note has."""
        with self._lock:
            self._refresh()
            return {name: sum(page_count(layer, name) for layer in self._layers) for name in self._digests}

    def add(self, files: Mapping[str, bytes]) -> None:
        """Keep all of these, or none if one cannot be read or has the name of another."""
        named = {as_file_name(name).lstrip(".~ "): data for name, data in files.items()}
        with self._lock:
            held = {name.casefold() for name in self.notes.digests()}
            for name, data in named.items():
                _check(name, data, held)
                held.add(name.casefold())
            self.notes.add(named)
            self._refresh()

    def remove(self, name: str) -> None:
        """Delete a note."""
        with self._lock:
            self.notes.remove(name)
            self._refresh()

    def _refresh(self) -> None:
        """Bring the index and the engine up to date with the notes. The lock must be held."""
        digests = self.notes.digests()
        if digests == self._digests:
            return
        shared = self._public.engine
        if digests:
            self._layers = self._indexed(digests)
            self._engine = shared.on(Corpus([*self._layers, *shared.index.layers], shared.index.name))
        else:
            self._layers, self._engine = [], shared
        self._digests = digests
        for folder in self._folder.glob("*"):
            if folder != self._folder_of(digests):  # a removed note leaves no text behind
                shutil.rmtree(folder, ignore_errors=True)

    def _folder_of(self, digests: dict[str, str]) -> Path:
        return self._folder / xxh3_64_hexdigest(ascii([__version__, digests]).encode())

    def _indexed(self, digests: dict[str, str]) -> list[Layer]:
        folder = self._folder_of(digests)
        try:
            if not any(is_stale(layer.facts) for layer in open_layers(folder).layers):
                return open_layers(folder).layers
        except InputError:  # not built yet, or partly removed by a cache cleaner
            shutil.rmtree(folder, ignore_errors=True)
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        _build({name: self.notes.read(name) or b"" for name in digests}, folder)
        return open_layers(folder).layers


def _check(name: str, data: bytes, held: set[str]) -> None:
    if not name.lower().endswith(SUFFIXES) or len(name.encode()) > _LONGEST_NAME:
        advice = f"“{name}”不能作为资料。请上传 {'、'.join(SUFFIXES)} 文件，文件名不要太长。"
        raise InputError(f"{name}: not notes", "not_notes", advice=advice)
    if name.casefold() in held:
        advice = f"已经有一份“{name}”了。请先移除旧的，或给新文件改个名字。"
        raise InputError(f"{name}: there are notes of that name", "name_taken", advice=advice)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _build({name: data}, Path(folder, "index"))


def _build(files: Mapping[str, bytes], index: Path) -> None:
    """The builder's messages name the files, but not the folder that they pass through."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, Path(name).name) for name in files]
        for path, data in zip(paths, files.values(), strict=True):
            path.write_bytes(data)
        try:
            build(paths, index, starter=False, replace=True, workers=1)
        except InputError as error:
            advice = error.advice or f"“{'、'.join(files)}”里没有读到文字。请另存为不加密的 .docx 或 .txt 后再试。"
            raise InputError(str(error).replace(folder, "…"), error.code, advice=advice) from None
