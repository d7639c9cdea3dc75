"""The folder: a manifest that names the data folders in use, one a layer. Replacing it changes an index atomically."""

from pathlib import Path
from typing import Any

import orjson

from gaokao_qa.errors import InputError

FORMAT = "gaokao-qa-index"
VERSION = 2
MANIFEST = "manifest.json"
WORK = "gaokao-qa-building"
RECORDS = "pages.bin"
STUBS = "stubs.jsonl.zst"
TRIE = "titles.trie"
STOP_WORDS = "stopwords.txt"


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest of an index that this release can read."""
    try:
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, orjson.JSONDecodeError):
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        if (folder / WORK).exists():
            raise InputError(f"{folder}: its build failed or has not finished; run `build` again, which resumes")
        raise InputError(f"{folder}: not an index; make one with `gaokao-qa build SOURCE --index DIR`")
    if manifest["version"] > VERSION:
        raise InputError(f"{folder}: index format {manifest['version']} is from a newer gaokao-qa; upgrade to use it")
    return manifest


def is_index(folder: Path) -> bool:
    """Whether a folder holds a finished index."""
    try:
        read_manifest(folder)
    except InputError:
        return False
    return True
