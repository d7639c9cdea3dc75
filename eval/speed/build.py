"""`python -m eval.speed.build DUMP [LARGE]`: builds beside the peers, and alone on a large dump if one is given.

A DUMP of 100 MB takes under two minutes. The large index stays in the work folder, for eval.speed.answer.
"""

import bz2
import html
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import mwparserfromhell

from eval.data import save, saved
from eval.docs import fill
from eval.indexes import WORK
from eval.speed.measure import machine, run
from eval.speed.pipelines import wikiextractor
from gaokao_qa.common.processes import cores
from gaokao_qa.index.layout import read_manifest
from index_build.wikitext import render

_OURS, _PEER = "gaokao-qa", "wikiextractor + OpenCC + rjieba + bm25s"


def _megabytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) >> 20


def _xml_megabytes(dump: Path) -> int:
    with bz2.open(dump) as file:
        return file.seek(0, 2) >> 20


def _build(dump: Path, folder: Path, *options: str) -> dict[str, Any]:
    measured = run("-m", "gaokao_qa", "build", dump, "--index", folder, "--replace", *options, watch_memory=True)
    manifest = read_manifest(folder)
    (facts,) = manifest["layers"]
    counts = {"pages": facts["pages"], "redirects": facts["redirects"]}
    return measured | counts | {"index_megabytes": _megabytes(folder), "format": manifest["version"]}


def _rendering(dump: Path) -> dict[str, float]:
    """Megabytes of wikitext a second, on one core."""
    with bz2.open(dump, "rt", encoding="utf-8") as file:
        texts = list(map(html.unescape, re.findall(r"(?s)<text[^>]*>(.*?)</text>", file.read(3_000_000))))
    rates = {}
    for name, work in (
        ("gaokao-qa", render),
        ("mwparserfromhell", lambda text: mwparserfromhell.parse(text).strip_code()),
    ):
        started = time.perf_counter()
        list(map(work, texts))
        rates[name] = round(len("".join(texts).encode()) / 2**20 / (time.perf_counter() - started), 1)
    return rates


def main(dump: Path, large: Path | None = None) -> None:
    """Write results/speed-build.json. Without a large dump, its earlier figures stay."""
    results: dict[str, Any] = saved("speed-build") | machine() | {"rendering": _rendering(dump)}
    with tempfile.TemporaryDirectory() as name:
        out, pipelines = Path(name), ["-m", "eval.speed.pipelines"]
        gensim = ["-m", "gensim.scripts.segment_wiki", "-f", dump, "-o", out / "g.json", "-w", cores(), "-m", 0]
        results["extraction"] = {
            _OURS: run(*pipelines, "extract", dump, out / "ours"),
            "wikiextractor": run(*wikiextractor(dump, out / "theirs")),
            "gensim": run(*gensim),
        }
        results["build"] = {
            _OURS: _build(dump, out / "index") | {"xml_megabytes": _xml_megabytes(dump)},
            f"{_OURS} --subject history": _build(dump, out / "history", "--subject", "history"),
            _PEER: run(*pipelines, "peer", dump, out / "peer", watch_memory=True),
        }
        results["build"][_PEER]["index_megabytes"] = _megabytes(out / "peer")
    if large:
        results["large build"] = _build(large, WORK / "full-size") | {"xml_megabytes": _xml_megabytes(large)}
    save("speed-build", results)
    _tabulate(results)


def _tabulate(results: dict[str, Any]) -> None:
    rows: list[list[object]] = [["job", "program", "seconds", "times ours", "CPU seconds", "pages", "index, MB"]]
    for job in ("extraction", "build"):
        for name, it in results[job].items():
            times = (it["seconds"], it["seconds"] / results[job][_OURS]["seconds"], it["cpu_seconds"])
            sizes = (f"{it[key]:,}" if key in it else "" for key in ("pages", "index_megabytes"))
            rows.append([job, name, *(f"{figure:.1f}" for figure in times), *sizes])
    fill("speed.md", "peers", rows)
    shown = {"pages": "pages", "redirects": "redirects", "seconds": "seconds", "megabytes": "peak memory, MB"}
    shown = {"xml_megabytes": "XML, MB"} | shown | {"index_megabytes": "index, MB", "format": "index format"}
    builds = (results["build"][_OURS], results["large build"])
    fill("speed.md", "scale", [list(shown.values()), *([f"{it[name]:,.0f}" for name in shown] for it in builds)])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
