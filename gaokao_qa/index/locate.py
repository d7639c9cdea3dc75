"""Which index to use: the one named, else GAOKAO_QA_INDEX, else the user's default, else the embedded starter."""

import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_64

from gaokao_qa.common.files import cache_folder, data_folder
from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.layers import Stack, is_stale, open_layers, text_fingerprint
from gaokao_qa.index.reader import Layer
from gaokao_qa.text import NORMALISER_VERSION

STARTER_NAME = "starter"
_REBUILT_UNASKED_BYTES = 50 * 2**20  # of stored pages: some tens of seconds


def default_folder() -> Path:
    """Where `build` and `download` write, and `answer` reads, when no index is named."""
    return Path(os.environ.get("GAOKAO_QA_INDEX") or data_folder() / "index").expanduser()


def open_index(folders: str | Path | Sequence[str | Path] | None = None) -> Corpus:
    """Open one index, or several as one. "starter" means the embedded articles, unless an index of that name is here.

    The embedded articles join once if any of the indexes wants them.
    """
    named = [folders] if isinstance(folders, str | os.PathLike) else list(folders or [])
    if not named:
        has_default = os.environ.get("GAOKAO_QA_INDEX") or layout.was_built(default_folder())
        named = [default_folder() if has_default else STARTER_NAME]
    paths = [Path(folder).expanduser() for folder in named]
    stacks = [Stack([], True) if means_starter(path) else _current_layers(path) for path in paths]
    layers = [layer for stack in stacks for layer in stack.layers]
    if any(stack.starter for stack in stacks):
        layers += starter_layers()
    return Corpus(layers, " + ".join(dict.fromkeys(map(str, paths))))


def starter_layers() -> list[Layer]:
    """This release's embedded articles, built on first use."""
    builder = find_spec("index_build")
    assert builder and builder.origin
    digest = xxh3_64(f"{layout.VERSION} {NORMALISER_VERSION} {text_fingerprint()}".encode())
    for path in sorted(Path(builder.origin).parent.rglob("*")):
        if path.suffix in (".wiki", ".py", ".txt"):
            digest.update(path.read_bytes())
    return _cached(f"starter-{digest.hexdigest()}").layers


def means_starter(path: Path) -> bool:
    """Whether a name stands for the embedded articles."""
    return str(path) == STARTER_NAME and not layout.is_index(path)


def _current_layers(folder: Path) -> Stack:
    """An index's layers or, if its text was analysed otherwise than it now would be, those of a rebuilt copy."""
    stack = open_layers(folder)
    if not any(is_stale(layer.facts) for layer in stack.layers):
        return stack
    problem = f"{folder}: built with a normaliser or segmenter that treats text differently from this one"
    remedy = f"`gaokao-qa build {folder} --index {folder}` rebuilds it from its stored pages, and loses nothing"
    if sum(layer.facts["sizes"][layout.RECORDS] for layer in stack.layers) > _REBUILT_UNASKED_BYTES:
        raise InputError(f"{problem}; {remedy}")
    logging.getLogger(__name__).warning("warning: %s, so a rebuilt copy is searched; %s", problem, remedy)
    state = [NORMALISER_VERSION, text_fingerprint(), [(layer.data.name, layer.hidden) for layer in stack.layers]]
    copy = _cached(f"rebuilt-{xxh3_64(ascii(state).encode()).hexdigest()}", folder)
    return Stack(copy.layers, stack.starter)


def _cached(name: str, *source: Path) -> Stack:
    """An index in the cache folder. The builder runs as a program of its own, so the engine never imports it."""
    folder = cache_folder() / name
    with suppress(OSError):
        os.utime(folder)  # marks it as in use, for `index_build.cached`
    try:
        return open_layers(folder)
    except InputError:  # not built yet, damaged, or partly removed by a cache cleaner
        command = [sys.executable, "-P", "-m", "index_build.cached", name, *(str(it.absolute()) for it in source)]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if run.returncode:
            raise InputError(f"cannot build the {name.partition('-')[0]} index: {run.stderr.strip()}") from None
        return open_layers(folder)
