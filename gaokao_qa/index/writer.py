"""Writes new layers beside the old ones, and swaps them in only when they are whole."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import daachorse
import filelock
import numpy as np
import orjson
from numpy.typing import DTypeLike, NDArray

from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.fulltext import FullTextWriter, vocabulary
from gaokao_qa.index.integrity import Seal
from gaokao_qa.index.layers import text_fingerprint
from gaokao_qa.text import text_versions


class IndexWriter:
    """The parts of one new layer after another. `scratch` outlives a failed build, so that the next one can resume."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._data = folder / layout.WORK / "data" / "draft"
        self.scratch = folder / layout.WORK / "chunks"
        shutil.rmtree(self._data.parent, ignore_errors=True)
        self._data.mkdir(parents=True)
        self.scratch.mkdir(exist_ok=True)

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["IndexWriter"]:
        """Claim a folder that is new, empty or an index."""
        work = folder / layout.WORK
        taken = folder.is_file() or (folder.is_dir() and any(folder.iterdir()))
        if taken and not (layout.is_index(folder) or (work.is_dir() and not (folder / layout.MANIFEST).exists())):
            raise InputError(f"{folder}: exists and is not an index, so it is left alone; choose a new or empty folder")
        work.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(work / "lock", timeout=0):
                yield cls(folder)
        except filelock.Timeout:
            raise InputError(f"{folder}: another build is writing to it") from None
        except BaseException:
            shutil.rmtree(work / "data", ignore_errors=True)  # a full disk gets its space back
            raise
        shutil.rmtree(work, ignore_errors=True)

    def array(self, name: str, values: NDArray[Any]) -> None:
        """Write a table."""
        np.save(self._data / f"{name}.npy", values, allow_pickle=False)

    @contextmanager
    def growing_array(self, name: str, dtype: DTypeLike) -> Iterator[Any]:
        """Write a table in pieces, through the function that this yields."""
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (0,)}
        with open(self._data / f"{name}.npy", "wb") as file:
            np.lib.format.write_array_header_1_0(file, header)  # padded by NumPy so that the shape can grow
            start = file.tell()
            yield lambda values: file.write(np.ascontiguousarray(values, dtype).data)
            header["shape"] = ((file.tell() - start) // np.dtype(dtype).itemsize,)
            file.seek(0)
            np.lib.format.write_array_header_1_0(file, header)

    def file(self, name: str, pieces: Iterable[bytes]) -> None:
        """Write a file of bytes."""
        with open(self._data / name, "wb") as file:
            file.writelines(pieces)

    def trie(self, folded_titles: list[str]) -> None:
        """Write the Aho-Corasick automaton of these distinct titles."""
        automaton = daachorse.CharwiseDoubleArrayAhoCorasick(folded_titles, daachorse.MATCH_KIND_LEFTMOST_LONGEST)
        self.file(layout.TRIE, [automaton.serialize()])

    def fulltext(self, name: str) -> FullTextWriter:
        """Start a full-text collection."""
        return FullTextWriter(self._data / name)

    def vocabulary(self, name: str) -> list[tuple[str, int]]:
        """Each term of a finished collection, with how many documents have it."""
        return vocabulary(self._data / name)

    def finish_layer(self, facts: dict[str, Any]) -> dict[str, Any]:
        """Set aside what was written as one layer, and return its entry for the manifest."""
        files = [path for path in self._data.rglob("*") if path.is_file() and not path.name.startswith(".")]
        sizes = {path.relative_to(self._data).as_posix(): path.stat().st_size for path in files}
        for path in files:
            _sync(path)
        written = {"sizes": sizes, "checksums": {file: list(Seal.of(self._data / file)) for file in sizes}}
        name = f"data-{uuid.uuid4().hex}"
        self._data.rename(self._data.with_name(name))
        self._data.mkdir()
        return {**facts, **text_versions(), "fingerprint": text_fingerprint(), "data": name, **written}

    def commit(self, layers: list[dict[str, Any]], starter: bool) -> dict[str, Any]:
        """Make these layers, old or just finished, the folder's index, and return its manifest."""
        manifest = {"format": layout.FORMAT, "version": layout.VERSION, "starter": starter, "layers": layers}
        drafts = [self._folder / layout.WORK / name for name in (layout.MANIFEST, layout.MANIFEST_COPY)]
        for draft in drafts:
            draft.write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
            _sync(draft)
        for finished in list(self._data.parent.glob(layout.LAYER_FOLDERS)):
            finished.rename(self._folder / finished.name)
        for draft in drafts:
            draft.replace(self._folder / draft.name)
        in_use = {facts["data"] for facts in layers}
        for old in self._folder.glob(layout.LAYER_FOLDERS):
            if old.name not in in_use:
                shutil.rmtree(old, ignore_errors=True)
        return manifest


def _sync(path: Path) -> None:
    with open(path, "r+b") as file:
        os.fsync(file.fileno())
