"""The pipelines that are timed as commands: `python -m eval.speed.pipelines peer|extract DUMP FOLDER`."""

import json
import subprocess
import sys
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import orjson

from gaokao_qa.common.processes import cores, ordered_map
from index_build.sources.batch import Batch


def wikiextractor(dump: Path, folder: Path) -> list[object]:
    """Python's arguments to run it on all cores, without the pass that collects templates."""
    options = ["--json", "--no-templates", "--processes", cores(), "-q"]
    return ["-m", "wikiextractor.WikiExtractor", dump, "-o", folder, *options]


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def _segment(path: Path) -> list[list[str]]:
    import rjieba

    texts = (json.loads(line)["text"] for line in path.read_bytes().splitlines())
    return [rjieba.cut(_converter().convert(text), False) for text in texts if text]


def peer(dump: Path, folder: Path) -> None:
    """wikiextractor + OpenCC + rjieba + bm25s, on all cores, each in its fastest setting."""
    import bm25s

    subprocess.run([sys.executable, *map(str, wikiextractor(dump, folder))], check=True)
    with Pool(cores()) as pool:
        documents = [words for some in pool.imap(_segment, sorted(folder.glob("*/wiki_*"))) for words in some]
    retriever = bm25s.BM25(csc_backend="scipy")
    retriever.index(documents, show_progress=False)
    retriever.save(folder / "bm25s")


def _as_lines(batch: Batch) -> bytes:
    return b"".join(orjson.dumps(page) + b"\n" for page in batch() if not isinstance(page, str))


def extract(dump: Path, folder: Path) -> None:
    """Our extraction alone: the dump as JSON lines."""
    from index_build.sources import read_batches

    folder.mkdir(parents=True)
    with open(folder / "pages.jsonl", "wb") as file:
        file.writelines(ordered_map(_as_lines, read_batches(dump, lambda _: None), cores()))


if __name__ == "__main__":
    {"peer": peer, "extract": extract}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
