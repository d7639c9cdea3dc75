"""Which index to use: the one named, else GAOKAO_QA_INDEX, else the user's default, else the embedded starter."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import platformdirs
from xxhash import xxh3_64

from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.reader import Index
from gaokao_qa.text import text_versions

STARTER_NAME = "starter"


def default_folder() -> Path:
    """Where `build` and `download` write, and `answer` reads, when no index is named."""
    return Path(os.environ.get("GAOKAO_QA_INDEX") or platformdirs.user_data_path("gaokao-qa") / "index").expanduser()


def cache_folder() -> Path:
    """Where the starter index and other things that can be made again are kept."""
    return platformdirs.user_cache_path("gaokao-qa")


def open_index(folder: str | Path | None = None) -> Corpus:
    """Open an index. The name "starter" means the embedded one, unless an index of that name is here."""
    if folder is None and (os.environ.get("GAOKAO_QA_INDEX") or (default_folder() / layout.MANIFEST).exists()):
        folder = default_folder()
    if folder is None or (str(folder) == STARTER_NAME and not layout.is_index(Path(folder))):
        return _open_starter()
    return Corpus([Index(Path(folder).expanduser())], str(Path(folder).expanduser()))


def _open_starter() -> Corpus:
    """The builder runs as a program of its own, so the engine never imports it."""
    builder = find_spec("index_build")
    assert builder and builder.origin
    digest = xxh3_64(f"{layout.VERSION} {text_versions()}".encode())
    for path in sorted(Path(builder.origin).parent.rglob("*")):
        if path.suffix in (".wiki", ".py", ".txt"):
            digest.update(path.read_bytes())
    folder = cache_folder() / f"starter-{digest.hexdigest()}"
    try:
        return Corpus([Index(folder)], STARTER_NAME)
    except InputError:  # not built yet, or partly removed by a cache cleaner
        command = [sys.executable, "-P", "-m", "index_build.starter", str(folder)]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if run.returncode:
            raise InputError(f"cannot build the starter index: {run.stderr.strip()}") from None
        return Corpus([Index(folder)], STARTER_NAME)
