"""`python -m eval.speed.build SMALL LARGE`: builds beside the peers on the small dump, and alone on the large one.

The large index stays in the work folder, for eval.speed.answer.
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

from eval.data import save
from eval.docs import fill
from eval.indexes import WORK
from eval.speed.measure import machine, run
from eval.speed.pipelines import wikiextractor
from gaokao_qa.common.processes import cores
from gaokao_qa.index.layout import read_manifest
from index_build.wikitext import render


def _build(dump: Path, folder: Path) -> dict[str, Any]:
    measured = run("-m", "gaokao_qa", "build", dump, "--index", folder, "--replace", watch_memory=True)
    (facts,) = read_manifest(folder)["layers"]
    with bz2.open(dump) as file:
        xml_bytes = file.seek(0, 2)
    sizes = {"xml_megabytes": xml_bytes >> 20, "index_megabytes": sum(facts["sizes"].values()) >> 20}
    return measured | sizes | {"pages": facts["pages"], "redirects": facts["redirects"]}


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


def main(small: Path, large: Path) -> None:
    """Write results/speed-build.json."""
    results = machine() | {"rendering": _rendering(small)}
    with tempfile.TemporaryDirectory() as name:
        out, pipelines = Path(name), ["-m", "eval.speed.pipelines"]
        gensim = ["-m", "gensim.scripts.segment_wiki", "-f", small, "-o", out / "g.json", "-w", cores(), "-m", 0]
        results["extraction"] = {
            "gaokao-qa": run(*pipelines, "extract", small, out / "ours"),
            "wikiextractor": run(*wikiextractor(small, out / "theirs")),
            "gensim": run(*gensim),
        }
        results["build"] = {
            "gaokao-qa": _build(small, out / "index"),
            "wikiextractor + OpenCC + jieba + bm25s": run(*pipelines, "peer", small, out / "peer", watch_memory=True),
        }
    results["large build"] = _build(large, WORK / "full-size")
    save("speed-build", results)
    _tabulate(results)


def _tabulate(results: dict[str, Any]) -> None:
    rows: list[list[object]] = [["job", "program", "seconds", "times ours"]]
    for job in ("extraction", "build"):
        ours = results[job]["gaokao-qa"]["seconds"]
        rows += [
            [job, name, f"{it['seconds']:.1f}", f"{it['seconds'] / ours:.1f}"] for name, it in results[job].items()
        ]
    fill("speed.md", "peers", rows)
    shown = {"pages": "pages", "redirects": "redirects", "seconds": "seconds", "megabytes": "peak memory, MB"}
    shown = {"xml_megabytes": "XML, MB"} | shown | {"index_megabytes": "index, MB"}
    builds = (results["build"]["gaokao-qa"], results["large build"])
    fill("speed.md", "scale", [list(shown.values()), *([f"{it[name]:,.0f}" for name in shown] for it in builds)])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
