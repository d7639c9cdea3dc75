"""`python -m index_build.starter FOLDER` builds the starter index in that cache folder, unless another run just has."""

import shutil
import sys
from pathlib import Path

from filelock import FileLock

from gaokao_qa.errors import InputError
from gaokao_qa.index.locate import cache_folder
from gaokao_qa.index.reader import Index
from index_build.builder import build

folder = Path(sys.argv[1])
try:
    with FileLock(f"{folder}.lock"):
        try:
            Index(folder)
        except InputError:
            if folder.parent == cache_folder():  # what a cache cleaner left
                shutil.rmtree(folder, ignore_errors=True)
            build([], folder, workers=1)
except (InputError, OSError) as error:
    sys.exit(str(error))
