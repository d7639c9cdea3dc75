"""The folder: a manifest that names the data folders in use, one a layer. Replacing it changes an index atomically."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from gaokao_qa.errors import InputError

FORMAT = "gaokao-qa-index"
VERSION = 2
MANIFEST = "manifest.json"
MANIFEST_COPY = "manifest.copy.json"
LAYER_FOLDERS = "data-" + "[0-9a-f]" * 32
WORK = "gaokao-qa-building"
RECORDS = "pages.bin"
STUBS = "stubs.jsonl.zst"
TRIE = "titles.trie"
STOP_WORDS = "stopwords.txt"
_LAYER_FACTS = ("data", "pages", "sources", "sizes", "normaliser")


class Damaged(InputError):
    """An index's files are not as they were written."""

    def __init__(self, folder: Path, problem: object, *, is_for_build: bool = False) -> None:
        command = f"gaokao-qa verify --index {shlex.quote(str(folder))} --repair"
        remedy = "keeps the rest, and `build --replace` starts afresh" if is_for_build else "rebuilds it from its pages"
        super().__init__(
            f"{folder}: the index is damaged ({problem}); `{command}` {remedy}",
            "damaged_index",
            advice="资料库的文件已损坏。请运行 gaokao-qa verify --repair 修复。",
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args, vars(self)  # as it comes back from a worker process


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest of an index that this release can read, or its copy if it is damaged."""
    manifest = _parsed(folder / MANIFEST) or _parsed(folder / MANIFEST_COPY)
    if not manifest:
        if any(folder.glob(LAYER_FOLDERS)):
            raise Damaged(folder, f"{MANIFEST} cannot be read")
        if (folder / WORK).exists():
            raise InputError(f"{folder}: its build failed or has not finished; run `build` again, which resumes")
        raise InputError(f"{folder}: not an index; make one with `gaokao-qa build SOURCE --index DIR`")
    if manifest["version"] > VERSION:
        raise InputError(f"{folder}: index format {manifest['version']} is from a newer gaokao-qa; upgrade to use it")
    return manifest


def damaged_manifests(folder: Path) -> list[str]:
    """Which of the manifest and its copy cannot be read. Format 1 has no copy."""
    names = [MANIFEST, MANIFEST_COPY] if (folder / MANIFEST_COPY).exists() else [MANIFEST]
    return [name for name in names if not _parsed(folder / name)]


def _parsed(path: Path) -> dict[str, Any] | None:
    """The manifest in a file, if it is a whole one."""
    with suppress(FileNotFoundError, NotADirectoryError, orjson.JSONDecodeError, LookupError, TypeError):
        manifest: dict[str, Any] = orjson.loads(path.read_bytes())
        if manifest["format"] == FORMAT and (manifest["version"] > VERSION or _has_its_facts(manifest)):
            return manifest
    return None


def _has_its_facts(manifest: dict[str, Any]) -> bool:
    layers = [manifest] if manifest["version"] == 1 else manifest["layers"]
    return all(key in facts for facts in layers for key in _LAYER_FACTS)


def is_index(folder: Path) -> bool:
    """Whether a folder holds a finished index, even a damaged one."""
    try:
        read_manifest(folder)
    except InputError as error:
        return isinstance(error, Damaged)
    return True


def was_built(folder: Path) -> bool:
    """Whether a folder holds an index of any release, in any state."""
    return (folder / MANIFEST).exists() or is_index(folder)
