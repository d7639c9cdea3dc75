"""Measures citations by blind labelling, on questions that nothing was tuned on.

    python -m eval.evidence questions > questions.jsonl
    python -m eval.evidence sheet FOLDER best=answers.jsonl [NAME=RUN ...]
    python -m eval.evidence score FOLDER best=answers.jsonl [NAME=RUN ...]
    python -m eval.evidence gkmc FOLDER best=answers.jsonl [NAME=RUN ...]

A run is the output of `gaokao-qa answer questions.jsonl --json`. `sheet` writes each sentence that any run cited and
that has no label yet, without its run, option or stance. `score` adds the labellers' files to
eval/sets/evidence-labels.jsonl, which holds ids, hashes and labels only, and writes the figures.
`gkmc` needs no labels: its runs answer GKMC's dataset.json from an index of that file alone, and FOLDER holds it.
"""

import random
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from xxhash import xxh3_64_hexdigest

from eval import data
from eval.banks import parts
from eval.docs import fill
from gaokao_qa.answer import Answer
from gaokao_qa.evaluation.gold import document_name
from gaokao_qa.explain.choice import Choice
from gaokao_qa.questions import Question, read_questions, to_record

Record = dict[str, Any]
Run = dict[str, Record]  # answers by question id
LABELS = data.SETS / "evidence-labels.jsonl"
INSTRUCTIONS = """\
Below are exam questions, each with sentences that some program cited for it. Judge each sentence on its own.

on topic: y if it is about what the question asks about, or gives a fact about an option that helps to judge that
option here. n if it only shares words with the question.
supports: the options for which a teacher could cite it as a reason that the option is right. Merely mentioning an
option is not support. Where the question asks for the false option, list the options that it shows to be true.
refutes: the options for which a teacher could cite it as a reason that the option is wrong or false: it says
otherwise, or dates the option to a period that the question rules out. A sentence after 错误说法： is a claim that its
source calls wrong.

If the options combine statements ①②③, list statements and not letters. If they put statements in order, a sentence
supports each statement that it dates correctly. If they ask for the earliest or latest, its date supports the right
option and refutes any other.

Write one line for every sentence to {labels}: its code, y or n, what it supports, what it refutes.
Use - for none. For example:

3fa9c2d1 y B AC
77e01b5e y ①③ -
c04d9a10 n - -
"""


class Label(NamedTuple):
    """What a labeller says of one sentence for one question."""

    on_topic: bool
    supports: str
    refutes: str


def code_of(question: Question, sentence: str) -> str:
    """What stands for a cited sentence on the sheets and in the labels."""
    return xxh3_64_hexdigest(f"{question.id}\n{sentence}".encode())[:8]


def cited(questions: Sequence[Question], run: Run) -> Iterator[tuple[Question, Record]]:
    """Every citation of a run."""
    return ((question, item) for question in questions for item in run[str(question.id)]["evidence"])


def stored_labels() -> dict[str, Label]:
    """By code."""
    rows = map(orjson.loads, LABELS.read_bytes().splitlines()) if LABELS.exists() else ()
    return {row["code"]: Label(*(row[name] for name in Label._fields)) for row in rows}


def write_sheets(questions: Sequence[Question], runs: Sequence[Run], folder: Path, count: int) -> None:
    """Shuffles the questions and their sentences, and deals the questions into `count` parts."""
    draw, known, blocks = random.Random(0), stored_labels(), []
    for question in questions:
        items = {code_of(question, it["text"]): it for run in runs for _, it in cited([question], run)}
        lines = [f"  {code} 《{it['title']}》{' '.join(it['text'].split())}" for code, it in sorted(items.items())]
        if unlabelled := [line for line in lines if line.split()[0] not in known]:
            options = "  ".join(f"{label}．{text}" for label, text in question.options.items())
            blocks.append("\n".join([question.stem, options, *unlabelled]))
    draw.shuffle(blocks)
    folder.mkdir(parents=True, exist_ok=True)
    for part in range(count):
        opening = INSTRUCTIONS.format(labels=folder / f"labels-{part + 1}.txt")
        (folder / f"sheet-{part + 1}.txt").write_text("\n\n".join([opening, *blocks[part::count]]) + "\n", "utf-8")


def read_labels(folder: Path) -> dict[str, Label]:
    """The labellers' lines, by code."""
    found = {}
    for path in sorted(folder.glob("labels-*.txt")):
        for number, fields in enumerate(map(str.split, path.read_text("utf-8").splitlines()), 1):
            if fields and (len(fields) != 4 or fields[1] not in ("y", "n")):
                raise SystemExit(f"{path}:{number}: expected a code, y or n, what it supports and what it refutes")
            if fields:
                found[fields[0]] = Label(fields[1] == "y", fields[2].strip("-"), fields[3].strip("-"))
    return found


def figures(questions: Sequence[Question], run: Run, labels: dict[str, Label]) -> dict[str, list[int]]:
    """Each figure as [how many, out of how many]. A citation without a stance was shown as support."""
    marks: dict[str, list[bool]] = {}

    def mark(name: str, is_so: bool) -> None:
        marks.setdefault(name, []).append(is_so)

    for question in questions:
        answer, judged = run[str(question.id)], []
        for _, item in cited([question], run):
            judged.append(label := labels[code_of(question, item["text"])])
            mark("Citations on topic", label.on_topic)
            if (stance := item.get("stance", "supports")) != "background":
                names = [item["statement"]] if item.get("statement") else _names(question, item["option"])
                is_right = any(name in getattr(label, stance) for name in names)
                mark("`supports` and `refutes` right", is_right)
                mark(f"`{stance}` right", is_right)
        mark("Questions with evidence for the key", _bear_out(judged, question, question.answer or ""))
        mark("Questions with status `ok`", answer["status"] == "ok")
        if answer["status"] == "ok":
            mark("Of those, with evidence for the choice", _bear_out(judged, question, answer["answer"]))
        mark("Questions answered rightly", answer["answer"] == question.answer)
    return {name: [sum(some), len(some)] for name, some in marks.items()}


def _names(question: Question, letters: str) -> list[str]:
    """An option's letter, or its statements."""
    choice = Choice(question, Answer({}), letters)
    return [choice.name(claim) for claim in choice.claims]


def _bear_out(labels: Sequence[Label], question: Question, letters: str) -> bool:
    asks_for_false = Choice(question, Answer({})).asks_for_false
    names = _names(question, letters)
    return any(name in (it.refutes if asks_for_false else it.supports) for it in labels for name in names)


def score(questions: Sequence[Question], runs: dict[str, Run], folder: Path) -> None:
    """Stores the labels of what the runs cite, then the figures."""
    labels = stored_labels() | read_labels(folder)
    ids = {code_of(it, item["text"]): it.id for run in runs.values() for it, item in cited(questions, run)}
    if missing := ids.keys() - labels.keys():
        raise SystemExit(f"{len(missing)} sentences have no label, such as {min(missing)}")
    rows = ({"id": ids[code], "code": code} | labels[code]._asdict() for code in sorted(ids))
    LABELS.write_bytes(b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows))
    _publish("evidence", {name: figures(questions, run, labels) for name, run in runs.items()})


def against_gold(questions: Sequence[Question], run: Run) -> dict[str, list[int]]:
    """How the citations lie in the paragraphs that GKMC's annotators marked as each question's evidence."""
    citations = [(it.id, document_name(item["title"]) in it.gold_pages) for it, item in cited(questions, run)]
    in_gold = [question for question, is_gold in citations if is_gold]
    return {
        "Citations from a gold paragraph": [len(in_gold), len(citations)],
        "Questions that cite one": [len(set(in_gold)), len(questions)],
    }


def _publish(name: str, results: dict[str, dict[str, list[int]]]) -> None:
    data.save(name, results)
    rows = dict.fromkeys(row for some in reversed(results.values()) for row in some)
    table = [["", *results], *([row, *(_share(some.get(row)) for some in results.values())] for row in rows)]
    fill("evidence.md", name, table)
    print(*table, sep="\n")


def _share(counts: list[int] | None) -> str:
    return f"{counts[0] / counts[1]:.0%} of {counts[1]}" if counts else ""


def main() -> None:
    """Runs one step."""
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("step", choices=["questions", "sheet", "score", "gkmc"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("runs", nargs="*")
    parser.add_argument("--parts", type=int, default=4, help="how many sheets")
    asked = parser.parse_args()
    if asked.step != "questions" and not asked.runs:
        parser.error("name a folder and at least one run")
    questions = read_questions(asked.folder / "dataset.json") if asked.step == "gkmc" else parts()["evidence"]
    runs = {}
    for name, _, path in (run.partition("=") for run in asked.runs):
        runs[name] = {str(it["id"]): it for it in map(orjson.loads, Path(path).read_bytes().splitlines())}
    if asked.step == "questions":
        print(*(orjson.dumps(to_record(question)).decode() for question in questions), sep="\n")
    elif asked.step == "sheet":
        write_sheets(questions, list(runs.values()), asked.folder, asked.parts)
    elif asked.step == "gkmc":
        _publish("evidence-gkmc", {name: against_gold(questions, run) for name, run in runs.items()})
    else:
        score(questions, runs, asked.folder)


if __name__ == "__main__":
    main()
