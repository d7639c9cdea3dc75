"""`python -m index_build.cached NAME [INDEX]` builds in the cache folder: a copy of that index, or else the starter."""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from gaokao_qa.common.files import cache_folder
from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.layers import open_layers
from index_build.builder import build, build_layer
from index_build.inputs import from_starter

_UNUSED_SECONDS = 90 * 24 * 3600  # long, because other installations and running servers share the cache


def build_cached(name: str, source: str | None = None) -> None:
    """Build it, unless another run just has."""
    folder = cache_folder() / name
    with FileLock(f"{folder}.lock"):
        try:
            open_layers(folder)
        except InputError:
            shutil.rmtree(folder, ignore_errors=True)  # what a cache cleaner left
            if source:
                build([source], folder, starter=False)
            else:
                build_layer(from_starter(), folder)
    prune()


def prune() -> None:
    """Delete the cached indexes that nothing has opened for months."""
    for folder in cache_folder().glob("*-" + "[0-9a-f]" * 16):
        with suppress(OSError):
            last_used = max(folder.stat().st_mtime, (folder / layout.MANIFEST).stat().st_atime)
            if folder.name.startswith(("starter-", "rebuilt-")) and time.time() - last_used > _UNUSED_SECONDS:
                shutil.rmtree(folder)
                Path(f"{folder}.lock").unlink()


if __name__ == "__main__":
    try:
        build_cached(*sys.argv[1:])
    except (InputError, OSError) as error:
        sys.exit(str(error))
