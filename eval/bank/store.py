"""`python -m eval.bank.store` times the stored bank with 100,000 questions, spliced from the training banks'."""

import random
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from eval.baidu import baidu_questions
from eval.data import data_folder, save
from gaokao_qa import Engine, Question
from gaokao_qa.bank import Bank, Filter, Finder
from gaokao_qa.store import Database
from gaokao_qa.syllabus import lessons

SIZE = 100_000


def spliced(count: int, seed: int = 0) -> list[Question]:
    """Questions of real lengths and words: each has the first half of one stem and the rest of another question."""
    draw, real, filed = random.Random(seed), baidu_questions(data_folder()), list(lessons())
    pairs = (draw.sample(real, 2) for _ in range(count))
    return [
        replace(b, stem=a.stem[: len(a.stem) // 2] + b.stem[len(b.stem) // 2 :], lesson=draw.choice(filed))
        for a, b in pairs
    ]


def _milliseconds(*calls: Callable[[], object]) -> dict[str, int]:
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    return {"median": round(statistics.median(times)), "worst": round(max(times))}


def main() -> None:
    """Write results/store.json."""
    with TemporaryDirectory() as folder, Database(Path(folder, "bank.sqlite")) as database:
        bank, questions = Bank(database), spliced(SIZE)
        finder = Finder(bank, Engine.open("starter").index)
        words = ["秦", "辛亥革命", "细胞 蛋白质", "的", "哈利波特", "人民 政府 经济"]
        results = {
            "import all": _milliseconds(partial(bank.add, questions, "spliced")),
            "browse": _milliseconds(*(partial(finder.browse, Filter(), offset) for offset in (0, 200, 90_000))),
            "filter": _milliseconds(*(partial(finder.browse, Filter(lesson=[it])) for it in list(lessons())[:5])),
            "count by label": _milliseconds(finder.counts),
            "search": _milliseconds(*(partial(finder.browse, Filter(it)) for it in words)),
            "similar, first": _milliseconds(partial(finder.similar, 1)),
            "similar": _milliseconds(*(partial(finder.similar, number) for number in range(2, SIZE, 5000))),
            "preview 50": _milliseconds(partial(finder.preview, spliced(50, seed=1))),
        }
    save("store", {"questions": SIZE, "milliseconds": results})


if __name__ == "__main__":
    main()
