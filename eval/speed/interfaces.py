"""Each feature through the CLI, the library and HTTP, at a usual and a tenfold size.

python -m eval.speed.interfaces                      writes results/speed-interfaces.json and the table in docs/speed.md
python -m eval.speed.interfaces solve "bank export"  only prints the times of the jobs whose names begin so
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from eval.data import save
from eval.docs import fill
from eval.speed.inputs import EXAM_QUESTIONS, Inputs
from eval.speed.measure import machine, run
from gaokao_qa import Engine, bank, read_questions
from gaokao_qa.bank import Filter, Finder, assemble_papers, read_blueprint, write_papers
from gaokao_qa.bank.exporting import bank_bytes
from gaokao_qa.evaluation import evaluate
from gaokao_qa.exam import report
from gaokao_qa.exam.analysis import Analysis, analyse_scripts
from gaokao_qa.exam.exams import Exams
from gaokao_qa.exam.sheet import read_sheet
from gaokao_qa.explain.keycheck import pair
from gaokao_qa.export.answered import FORMATS
from gaokao_qa.export.edition import Edition
from gaokao_qa.questions import read_file
from gaokao_qa.solver import Solver
from gaokao_qa.store import back_up
from gaokao_qa.training import train
from index_build.builder import build
from index_build.repair import verify

Work = Callable[[], object]
_SCALES = (1, 10)


class Job(NamedTuple):
    """One piece of work, as each interface does it. What it needs is ready, and is not timed."""

    size: int
    command: Sequence[object] | None
    library: Work | None
    http: Work | None = None


def _checked(paper: Path, indexes: Sequence[str | Path] = ("starter",)) -> Any:
    return pair(asked := read_questions(paper), Engine.open(indexes).answer_all(asked))


def _answer(command: str, inputs: Inputs) -> Job:
    paper = inputs.file(inputs.paper_size)
    posted = partial(inputs.server.post, f"api/{command}", content=paper.read_bytes())
    return Job(inputs.paper_size, [command, paper], partial(_checked, paper), posted)


def _answer_first_run(inputs: Inputs) -> Job | None:
    """With an empty cache, so that the starter index is built."""
    return Job(1, ["answer", "examples/question.json"], None) if inputs.scale == 1 else None


def _answer_from_two_indexes(inputs: Inputs) -> Job:
    paper, notes = inputs.file(inputs.paper_size), inputs.notes_index
    posted = partial(inputs.notes_server.post, "api/answer", content=paper.read_bytes())
    command = ["answer", paper, "--index", notes, "--index", "starter"]
    return Job(inputs.paper_size, command, partial(_checked, paper, [notes, "starter"]), posted)


def _export(inputs: Inputs) -> Job:
    paper = inputs.file(inputs.paper_size)
    posted = partial(inputs.server.post, "api/export/docx", content=paper.read_bytes())
    command = ["export", paper, "-o", inputs.folder / "answered.docx"]
    return Job(inputs.paper_size, command, lambda: FORMATS["docx"].write(Edition("", _checked(paper))), posted)


def _search(inputs: Inputs) -> Job:
    query, limit = inputs.questions(inputs.scale)[0].stem[: 8 * inputs.scale], 5 * inputs.scale
    asked = partial(inputs.server.get, "api/search", params={"q": query, "limit": limit})
    return Job(limit, ["search", query, "--limit", limit], partial(Engine.open().search, query, limit), asked)


def _page(inputs: Inputs) -> Job | None:
    asked = partial(inputs.server.get, "api/page?title=唐朝")
    return Job(1, ["page", "唐朝"], partial(Engine.open().page, "唐朝"), asked) if inputs.scale == 1 else None


def _solve(inputs: Inputs) -> Job:
    problems, solver, server = inputs.problems, Solver(), inputs.server
    return Job(
        len(problems),
        ["solve", inputs.written("math.txt", "\n".join(problems))],
        lambda: [solver.solve(text) for text in problems],
        lambda: [server.post("api/solve", json={"text": text}) for text in problems],
    )


def _evaluate(inputs: Inputs) -> Job:
    solved = inputs.file(size := inputs.solved_size)
    return Job(size, ["eval", solved], lambda: evaluate(Engine.open(), read_questions(solved), workers=None))


def _train(inputs: Inputs) -> Job:
    solved = inputs.file(size := inputs.solved_size)
    command = ["train", solved, "-o", inputs.folder / "ranker.npz"]
    return Job(size, command, lambda: train(Engine.open(), read_questions(solved), workers=None))


def _read(path: Path, size: int, inputs: Inputs) -> Job:
    """The CLI and the workbench read a file to preview its import."""
    command = ["bank", "import", path, "--preview", "--database", inputs.exams_bank.database.file]
    uploaded = partial(inputs.exams_server.post, "teacher/bank/import", files={"file": (path.name, path.read_bytes())})
    return Job(size, command, partial(read_file, path, need_options=False), uploaded)


def _mark(with_report: bool, inputs: Inputs) -> Job:
    """Over HTTP the sheet is uploaded and kept; the report is then the page of analysis, its plots and the workbook."""
    paper, responses = inputs.file(EXAM_QUESTIONS), inputs.responses(seed=int(with_report))
    server, form = inputs.exams_server, {"paper": inputs.exam_paper}

    def analysed() -> Analysis:
        questions = read_questions(paper)
        scripts = read_sheet(responses.read_bytes(), responses.name, questions).scripts
        return analyse_scripts(questions, scripts, list(Engine.open().answer_all(questions)))

    def uploaded() -> str:
        sheet = {"file": (responses.name, responses.read_bytes())}
        return server.post("teacher/exams/sheet", data=form, files=sheet).url.path

    def reported() -> None:
        exam = uploaded()
        for part in ("papers/0", *(f"papers/0/plots/{at}" for at in range(len(report.DRAWINGS))), "results.xlsx"):
            server.get(f"{exam}/{part}")

    if not with_report:
        return Job(inputs.class_size, ["mark", paper, responses], analysed, uploaded)
    command = ["mark", paper, responses, "--report", inputs.folder / "marked"]
    return Job(inputs.class_size, command, lambda: report.report_files(analysed(), "月考"), reported)


def _exam_analysis(inputs: Inputs) -> Job:
    """Of an exam that is already stored."""
    exams, paper = Exams(inputs.exams_bank.database), bank.Papers(inputs.exams_bank).get(inputs.exam_paper)
    questions = inputs.questions(EXAM_QUESTIONS)
    sheet = read_sheet(inputs.responses(seed=2).read_bytes(), "class.csv", questions)
    exam = exams.add_sheet("月考", paper, sheet.scripts)
    shown = partial(inputs.exams_server.get, f"teacher/exams/{exam}/papers/0")
    engine = Engine.open()
    return Job(inputs.class_size, None, lambda: exams.get(exam).analysis(0, list(engine.answer_all(questions))), shown)


def _bank_tool(name: str, more: Sequence[str], tool: Callable[[Any], object], inputs: Inputs) -> Job:
    """On a bank that is a file."""
    whole = inputs.file(inputs.bank_size)
    return Job(inputs.bank_size, ["bank", name, whole, *more], lambda: tool(read_questions(whole)))


def _nearest_to_the_first(questions: list[Any]) -> object:
    return bank.Similarity(questions, Engine.open().index).nearest(questions[0])


def _file_by_lesson(inputs: Inputs) -> Job:
    path = inputs.file(size := 100 * inputs.scale)
    return Job(size, ["bank", "classify", path], lambda: bank.guess_labels(read_questions(path), workers=None))


def _import(inputs: Inputs) -> Job:
    """Each interface has a bank of its own, with next to nothing in it."""
    path, server, own = inputs.file(inputs.bank_size, ".xlsx"), inputs.exams_server, inputs.empty_bank("library")

    def added() -> None:
        incoming = Finder(own).preview(read_questions(path))
        own.add([it.question for it in incoming if not it.is_copy], path.name)

    def uploaded() -> None:
        server.post(server.post("teacher/bank/import", files={"file": (path.name, path.read_bytes())}).url)

    return Job(inputs.bank_size, ["bank", "import", path, "--database", inputs.folder / "cli.sqlite"], added, uploaded)


def _stored(inputs: Inputs, command: Sequence[object], library: Work, route: str) -> Job:
    arguments = ["bank", *command, "--database", inputs.bank.database.file]
    return Job(inputs.bank_size, arguments, library, partial(inputs.server.get, f"teacher/{route}"))


def _export_bank(kind: str, inputs: Inputs) -> Job:
    held, command = inputs.bank, ["export", inputs.folder / f"exported.{kind}"]
    return _stored(inputs, command, lambda: bank_bytes(held.questions(), f".{kind}"), f"bank/export/{kind}")


def _find(inputs: Inputs) -> Job:
    words = "人民 经济"
    return _stored(inputs, ["find", words], partial(Finder(inputs.bank).browse, Filter(words)), f"bank?words={words}")


def _similar_stored(inputs: Inputs) -> Job:
    finder = Finder(inputs.bank, Engine.open().index)
    return _stored(inputs, ["similar", "stored", 1], partial(finder.similar, 1), "bank/questions/1")


def _dedupe_stored(inputs: Inputs) -> Job:
    return _stored(inputs, ["dedupe", "stored"], Finder(inputs.bank).duplicates, "bank/duplicates")


def _back_up(inputs: Inputs) -> Job:
    command = ["backup", inputs.folder / "backup.sqlite"]
    return _stored(inputs, command, partial(back_up, inputs.bank.database), "settings/backup")


def _compose(inputs: Inputs) -> Job:
    """A paper of 50 questions is drawn from the stored bank, and written with its key as Word documents."""
    blueprint, held = inputs.written("plan.toml", "[[sections]]\ncount = 50\npoints = 2\n"), inputs.bank
    server = inputs.server

    def written() -> None:
        plan = read_blueprint(blueprint)
        write_papers(assemble_papers(held.questions(), plan, 0), plan, inputs.folder / "library-papers")

    def downloaded() -> None:
        paper = server.post("teacher/papers/compose", data={"title": "月考", "type": "", "count": 50, "points": 2})
        for kind in ("paper", "key"):
            server.get(f"{paper.url.path}/download/{kind}")

    command = ["bank", "assemble", "stored", blueprint, "--out", inputs.folder / "papers"]
    return Job(inputs.bank_size, [*command, "--database", held.database.file], written, downloaded)


def _build_bank(inputs: Inputs) -> Job:
    whole, index = inputs.file(inputs.bank_size), inputs.folder / "bank-index"
    command = ["build", "--bank", whole, "--index", index]
    return Job(inputs.bank_size, command, partial(build, [], index, banks=[whole], replace=True))


def _add_note(inputs: Inputs) -> Job:
    one, other, index = inputs.note(inputs.note_count), inputs.note(inputs.note_count + 1), inputs.notes_index
    uploaded = partial(inputs.notes_server.post, "teacher/sources/notes", files={"files": (one.name, one.read_bytes())})
    return Job(inputs.note_count, ["build", one, "--index", index], partial(build, [other], index), uploaded)


def _verify(inputs: Inputs) -> Job:
    return Job(inputs.note_count, ["verify", "--index", inputs.notes_index], partial(verify, inputs.notes_index))


FIRST_RUN = "answer, first run"
JOBS: dict[str, Callable[[Inputs], Job | None]] = {
    "answer": partial(_answer, "answer"),
    FIRST_RUN: _answer_first_run,
    "answer, two indexes": _answer_from_two_indexes,
    "check": partial(_answer, "check"),
    "export": _export,
    "search": _search,
    "page": _page,
    "solve": _solve,
    "eval": _evaluate,
    "train": _train,
    "read Word": lambda inputs: _read(inputs.file(inputs.paper_size, ".docx"), inputs.paper_size, inputs),
    "read PDF": lambda inputs: _read(*inputs.pdf, inputs),
    "mark": partial(_mark, False),
    "mark --report": partial(_mark, True),
    "exam analysis": _exam_analysis,
    "bank similar": partial(_bank_tool, "similar", ["1"], _nearest_to_the_first),
    "bank classify --report": partial(_bank_tool, "classify", ["--report"], bank.measure_labels),
    "bank classify, lessons": _file_by_lesson,
    "bank difficulty": partial(_bank_tool, "difficulty", [], bank.estimate_difficulty),
    "bank import": _import,
    "bank export, Excel": partial(_export_bank, "xlsx"),
    "bank export, Word": partial(_export_bank, "docx"),
    "bank find": _find,
    "bank similar stored": _similar_stored,
    "bank dedupe stored": _dedupe_stored,
    "bank assemble stored": _compose,
    "bank backup": _back_up,
    "build --bank": _build_bank,
    "build, one more note": _add_note,
    "verify": _verify,
}


def _command_seconds(command: Sequence[object] | None, **environment: str) -> float | str:
    if not command:
        return ""
    with mock.patch.dict(os.environ, environment):
        return run("-m", "gaokao_qa", *command)["seconds"]


def _seconds(work: Work | None) -> float | str:
    if not work:
        return ""
    started = time.perf_counter()
    work()
    return round(time.perf_counter() - started, 3)


def measure(names: Sequence[str], folder: Path) -> list[list[object]]:
    """A row for each of these jobs at each size. Each is printed as it is done."""
    rows: dict[str, list[list[object]]] = {name: [] for name in names}
    for scale in _SCALES:
        with ExitStack() as stack:
            inputs = Inputs(folder / str(scale), scale, stack)
            for name in names:
                if job := JOBS[name](inputs):
                    cache = {"XDG_CACHE_HOME": str(folder / "empty")} if name == FIRST_RUN else {}
                    times = [_command_seconds(job.command, **cache), _seconds(job.library), _seconds(job.http)]
                    rows[name].append([name, job.size, *times])
                    print(name, job.size, *times, sep="\t", flush=True)
    return [row for own in rows.values() for row in own]


def main(wanted: Sequence[str]) -> None:
    """Time the jobs that are named; or all, and then write their results."""
    if unknown := [start for start in wanted if not any(name.startswith(start) for name in JOBS)]:
        sys.exit(f"no job is named {unknown[0]!r}; choose from: {'; '.join(JOBS)}")
    names = [name for name in JOBS if not wanted or name.startswith(tuple(wanted))]
    results, header = machine(), ["command", "size", "CLI", "library", "HTTP"]
    print(*header, sep="\t")
    with tempfile.TemporaryDirectory() as folder:
        # A cache of its own, with no language model in it, and the starter index built before anything is timed.
        os.environ |= {"GAOKAO_QA_INDEX": "starter", "XDG_CACHE_HOME": folder, "XDG_DATA_HOME": folder}
        os.environ["GAOKAO_QA_MODELS"] = folder  # so that no fetched model reads
        Engine.open()
        rows: list[Sequence[object]] = [header, *measure(names, Path(folder))]
    if not wanted:
        save("speed-interfaces", results | {"seconds": [" | ".join(map(str, row)) for row in rows]})
        fill("speed.md", "interfaces", rows)


if __name__ == "__main__":
    main(sys.argv[1:])
