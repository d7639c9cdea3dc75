"""`python -m eval.speed.layers INDEX`: what adding, replacing and removing a note costs beside a copy of that index."""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

_RUNS = 5


def _seconds(*arguments: str | Path) -> tuple[float, float]:
    """The wall-clock and CPU time of a whole command."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "gaokao_qa", *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(index: Path) -> None:
    """Print the median time of each change."""
    with tempfile.TemporaryDirectory() as name:
        copy, note = shutil.copytree(index, Path(name, "index")), Path(name, "note.md")
        note.write_text("# 白石镇\n白石镇位于青溪县。\n镇上的商人经营茶叶。\n清代设有会馆。", "utf-8")
        changes = {"add": ["build"], "replace": ["build"], "remove": ["sources", "remove"]}
        runs = [[_seconds(*command, note, "--index", copy) for command in changes.values()] for _ in range(_RUNS)]
    for change, times in zip(changes, zip(*runs, strict=True), strict=True):
        wall, cpu = map(median, zip(*times, strict=True))
        print(f"{change}: {wall:.2f} s, {cpu:.2f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
