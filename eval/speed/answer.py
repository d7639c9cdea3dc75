"""`python -m eval.speed.answer INDEX`: cold and warm answers on a large index, and its search beside bm25s's."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eval.banks import training_questions
from eval.data import save
from eval.docs import fill
from eval.speed.measure import machine, median_seconds, run
from eval.speed.peer_index import Bm25s
from gaokao_qa.common.processes import cores
from gaokao_qa.engine import Engine
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.fulltext import PAGES
from gaokao_qa.index.layers import open_layers
from gaokao_qa.questions import Question
from gaokao_qa.text import fold

_WARM_UP, _TIMED, _TIMED_ON_ALL_CORES = 100, 500, 3000  # questions
_HITS = 11
_OURS = "gaokao-qa"


def _rate(
    engine: Engine, method: str, warm_up: Sequence[Question], timed: Sequence[Question], workers: int = 1
) -> float:
    """Questions a second, on questions that it has not answered before."""
    list(engine.answer_all(warm_up, method))
    started = time.perf_counter()
    list(engine.answer_all(timed, method, workers=workers))
    return round(len(timed) / (time.perf_counter() - started), 2)


def _beside_bm25s(folder: Path, warm_up: Sequence[Question], timed: Sequence[Question]) -> dict[str, Any]:
    """Questions a second of the search alone, and of the whole `bm25` method, on the wiki's layer."""

    def opened() -> Any:
        return Corpus(open_layers(folder).layers[:1], str(folder))

    def rates(search: Bm25s | None) -> dict[str, float]:
        index = opened()
        index.fulltext[PAGES] = search or index.fulltext[PAGES]
        method = _rate(Engine(index), "bm25", warm_up, timed)
        queries = [index.content_words(fold(question.text)) for question in timed]
        started = time.perf_counter()
        for words in queries:
            index.fulltext[PAGES].search(words, _HITS)
        return {"search": round(len(timed) / (time.perf_counter() - started), 1), "method": method}

    results, peer = {_OURS: rates(None)}, Bm25s(opened())
    for backend in ("numpy", "numba"):
        peer.use(backend)
        results[f"bm25s, {backend} backend"] = rates(peer)
    return results


def main(folder: Path) -> None:
    """Write results/speed-answer.json."""
    history = [question for question in training_questions() if question.subject == "history"]
    warm_up, timed = history[-_WARM_UP:], history[:: len(history) // _TIMED][:_TIMED]
    results: dict[str, Any] = machine() | {
        "pages": Engine.open(folder).index.size,
        "help": median_seconds("-m", "gaokao_qa", "--help"),
    }
    for method in ("best", "paper", "bm25"):
        command = ["-m", "gaokao_qa", "answer", "examples/question.json", "--index", folder, "--method", method]
        command += ["--reader", "none"]
        results[method] = {
            "cold": run(*command, watch_memory=True) | {"seconds": median_seconds(*command)},
            "questions a second": _rate(Engine.open(folder), method, warm_up, timed),
        }
    results["best on all cores"] = _rate(Engine.open(folder), "best", [], history[:_TIMED_ON_ALL_CORES], cores())
    results["best on the starter"] = _rate(Engine.open("starter"), "best", warm_up, timed)
    results["beside bm25s"] = _beside_bm25s(folder, warm_up, timed)
    save("speed-answer", results)
    _tabulate(results)


def _tabulate(results: dict[str, Any]) -> None:
    rows: list[list[object]] = [["method", "cold, seconds", "cold, MB", "questions a second"]]
    for method in ("best", "paper", "bm25"):
        cold, rate = results[method]["cold"], results[method]["questions a second"]
        rows.append([method, f"{cold['seconds']:.2f}", cold["megabytes"], f"{rate:.0f}"])
    rows.append(["best, on all cores", "", "", f"{results['best on all cores']:.0f}"])
    rows.append(["best, on the starter", "", "", f"{results['best on the starter']:.0f}"])
    fill("speed.md", "answer", [*rows, ["`--help`", f"{results['help']:.2f}", "", ""]])
    rows = [["search by", "searches a second", "ours is", "`bm25` answers a second", "ours is"]]
    ours = results["beside bm25s"][_OURS]
    for name, rates in results["beside bm25s"].items():
        rows.append([name])
        for job, rate in rates.items():
            rows[-1] += [f"{rate:.0f}", "" if name == _OURS else f"{ours[job] / rate:.1f}x"]
    fill("speed.md", "bm25s", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
