"""`python -m eval.speed.answer INDEX`: cold and warm answers on a large index, beside the peers."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from eval.banks import training_questions
from eval.data import save
from eval.docs import fill
from eval.speed import peer_index
from eval.speed.measure import machine, median_seconds, run
from gaokao_qa.engine import Engine
from gaokao_qa.questions import Question
from gaokao_qa.text import fold

_WARM_UP, _TIMED, _TIMED_SLOWLY = 100, 500, 5


def _rate(engine: Engine, method: str, warm_up: Sequence[Question], timed: Sequence[Question]) -> float:
    """Questions a second in one process, on questions that it has not answered before."""
    list(engine.answer_all(warm_up, method))
    started = time.perf_counter()
    list(engine.answer_all(timed, method))
    return round(len(timed) / (time.perf_counter() - started), 2)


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
        results[method] = {
            "cold": run(*command, watch_memory=True) | {"seconds": median_seconds(*command)},
            "questions a second": _rate(Engine.open(folder), method, warm_up, timed),
        }
    results["best on the starter"] = _rate(Engine.open("starter"), "best", warm_up, timed)
    with patch("rjieba.cut", peer_index.jieba_cut):
        index = peer_index.PeerIndex(folder)
        index.ranking = peer_index.by_bm25s(index)
        results["jieba + pyahocorasick + bm25s"] = {
            it: _rate(Engine(index), it, warm_up, timed) for it in ("paper", "bm25")
        }
        few = timed[:_TIMED_SLOWLY]
        index.ranking = peer_index.by_rank_bm25(index, index.content_words(fold(" ".join(it.text for it in few))))
        results["jieba + pyahocorasick + rank-bm25"] = {
            it: _rate(Engine(index), it, [], few) for it in ("paper", "bm25")
        }
    save("speed-answer", results)
    peers = [name for name in results if name.startswith("jieba")]
    rows: list[list[object]] = [["method", "cold, seconds", "cold, MB", "questions a second", *peers]]
    for method in ("best", "paper", "bm25"):
        cold, rate = results[method]["cold"], results[method]["questions a second"]
        theirs = (
            f"{it[method]:.3g} ({rate / it[method]:.1f}x)" if method in it else ""
            for it in map(results.__getitem__, peers)
        )
        rows.append([method, f"{cold['seconds']:.2f}", cold["megabytes"], f"{rate:.0f}", *theirs])
    rows.append(["best, on the starter", "", "", f"{results['best on the starter']:.0f}", "", ""])
    fill("speed.md", "answer", [*rows, ["`--help`", f"{results['help']:.2f}", "", "", "", ""]])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
