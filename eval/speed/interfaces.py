"""`python -m eval.speed.interfaces`: each command through CLI, library and HTTP, at a usual and a tenfold size."""

import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import orjson

from eval.baidu import baidu_questions
from eval.data import data_folder, save
from eval.docs import fill
from eval.load import serving
from eval.speed.measure import machine, run
from gaokao_qa import Engine, bank, read_questions
from gaokao_qa.evaluation import evaluate
from gaokao_qa.explain.keycheck import pair
from gaokao_qa.export.answered import FORMATS
from gaokao_qa.export.edition import Edition
from gaokao_qa.questions import Question, to_record
from gaokao_qa.solver import Solver
from gaokao_qa.training import train
from index_build.builder import build

_BLUEPRINT = "papers = 3\n[[sections]]\ncount = 25\npoints = 4\n"


class Job(NamedTuple):
    """One piece of work, as each interface does it."""

    name: str
    size: int
    command: list[object]
    library: Callable[[], object]
    http: Callable[[httpx.Client], httpx.Response] | None = None


def _jobs(folder: Path, scale: int, questions: list[Question], problems: list[str]) -> Iterator[Job]:
    engine, solver = Engine.open("starter"), Solver()

    def file(size: int) -> Path:
        records = (to_record(replace(it, id=at)) for at, it in enumerate(random.Random(size).sample(questions, size)))
        (path := folder / f"{size}.jsonl").write_bytes(b"\n".join(map(orjson.dumps, records)))
        return path

    def posted(route: str) -> Callable[[httpx.Client], httpx.Response]:
        return lambda client: client.post(route, content=paper.read_bytes())

    def checked() -> Any:
        return pair(asked := read_questions(paper), Engine.open("starter").answer_all(asked))

    paper, solved, whole = file(size := 30 * scale), file(300 * scale), file(1000 * scale)
    yield Job("answer", size, ["answer", paper], checked, posted("api/answer"))
    yield Job("check", size, ["check", paper], checked, posted("api/check"))
    export = ["export", paper, "-o", folder / "out.docx"]
    yield Job("export", size, export, lambda: FORMATS["docx"].write(Edition("", checked())), posted("api/export/docx"))
    query, limit = questions[scale].stem[: 8 * scale], 5 * scale
    search: dict[str, Any] = {"q": query, "limit": limit}
    command: list[object] = ["search", query, "--limit", limit]
    yield Job(
        "search", limit, command, lambda: engine.search(query, limit), lambda it: it.get("api/search", params=search)
    )
    if scale == 1:
        yield Job("page", 1, ["page", "唐朝"], lambda: engine.page("唐朝"), lambda it: it.get("api/page?title=唐朝"))
    some = problems[size : 2 * size]
    (math := folder / "math.txt").write_text("\n".join(some), "utf-8")
    yield Job(
        "solve",
        size,
        ["solve", math],
        lambda: [solver.solve(text) for text in some],
        lambda client: [client.post("api/solve", json={"text": text}).raise_for_status() for text in some][-1],
    )
    yield Job("eval", 300 * scale, ["eval", solved], lambda: evaluate(engine, read_questions(solved), workers=None))
    command = ["train", solved, "-o", folder / "ranker.npz"]
    yield Job("train", 300 * scale, command, lambda: train(engine, read_questions(solved), workers=None))
    (blueprint := folder / "plan.toml").write_text(_BLUEPRINT)
    tools: dict[str, tuple[list[object], Callable[[list[Question]], object]]] = {
        "similar": (["0"], lambda it: bank.Similarity(it, engine.index).nearest(it[0], 5)),
        "dedupe": ([], bank.find_duplicates),
        "classify": (["--report"], bank.measure_labels),
        "difficulty": ([], bank.estimate_difficulty),
        "assemble": ([blueprint], lambda it: bank.assemble_papers(it, bank.read_blueprint(blueprint), 0)),
    }
    for name, (more, tool) in tools.items():
        yield Job(f"bank {name}", 1000 * scale, ["bank", name, whole, *more], lambda: tool(read_questions(whole)))  # noqa: B023
    command = ["build", "--bank", whole, "--index", folder / "index"]
    yield Job("build --bank", 1000 * scale, command, lambda: build([], folder / "index", banks=[whole], replace=True))


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    if isinstance(result := work(*arguments), httpx.Response):
        result.raise_for_status()
    return round(time.perf_counter() - started, 3)


def main() -> None:
    """Write results/speed-interfaces.json and its table."""
    questions = baidu_questions(data_folder())
    problems = [it.stem for it in read_questions(data_folder() / "math/math23k-valid.jsonl", need_options=False)]
    results, rows = machine(), []
    with tempfile.TemporaryDirectory() as name, serving() as (url, _), httpx.Client(base_url=url, timeout=60) as client:
        os.environ |= {"GAOKAO_QA_INDEX": "starter"}
        for job in (job for scale in (1, 10) for job in _jobs(Path(name), scale, questions, problems)):
            cli = run("-m", "gaokao_qa", *job.command)["seconds"]
            rows.append(
                [job.name, job.size, cli, _seconds(job.library), _seconds(job.http, client) if job.http else ""]
            )
            print(*rows[-1], file=sys.stderr)
        os.environ["XDG_CACHE_HOME"] = name
        rows.append(
            ["answer, first run", 1, run("-m", "gaokao_qa", "answer", "examples/question.json")["seconds"], "", ""]
        )
    rows = [["command", "size", "CLI", "library", "HTTP"], *sorted(rows)]
    save("speed-interfaces", results | {"seconds": [" | ".join(map(str, row)) for row in rows]})
    fill("speed.md", "interfaces", rows)


if __name__ == "__main__":
    main()
