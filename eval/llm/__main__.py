"""Fits the local reader's mix and measures it. The reader's cache keeps each output, so a run that is stopped resumes.

python -m eval.llm fit [MODEL]       on the development set; writes the shipped mix
python -m eval.llm test [MODEL]      on the test set
python -m eval.llm subjects MODEL    on samples of the other subjects

Without a MODEL, the outputs that results/llm.json keeps are used.
"""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import orjson
import typer
from tqdm import tqdm

from eval import data
from eval.accuracy import OTHER_SETS
from eval.docs import fill
from eval.llm.kept import RESULTS, KeptReader, written
from eval.llm.strengths import strengths
from gaokao_qa import plugins
from gaokao_qa.engine import Engine
from gaokao_qa.evaluation.metrics import accuracy, calibration, paired
from gaokao_qa.evaluation.tables import with_interval
from gaokao_qa.questions import Question, read_questions
from gaokao_qa.score.readers.llm.mix import SHIPPED
from gaokao_qa.score.readers.llm.reader import ModelReader, is_readable
from gaokao_qa.score.readers.local import LocalReader
from gaokao_qa.training.mixing import train_mix

PAGE = "llm.md"
RANKER, CLOSED, OPEN, MIXED = "ranker alone", "model alone, closed book", "model alone, with evidence", "mixed"
WITH_ENCODER = "mixed, with the encoder too"
app = typer.Typer(pretty_exceptions_enable=False)
Model = Annotated[str | None, typer.Argument()]


def readers(model: str | None, threads: int | None) -> tuple[ModelReader, ModelReader]:
    """One that is given the evidence, and one that is not."""
    if not model:
        return KeptReader(), KeptReader(closed_book=True)
    reader, closed = (LocalReader(model, closed_book=is_closed, threads=threads) for is_closed in (False, True))
    closed.model = reader.model  # loaded once
    return reader, closed


def measure(
    questions: Sequence[Question], model: str | None, threads: int | None, encoder: bool = False
) -> dict[str, Any]:
    """Each way of answering, and what the mix gains on it. The model alone has its letter bias removed."""
    engine, (reader, closed) = Engine.open("starter"), readers(model, threads)
    answers = list(engine.answer_all(questions))
    chances: dict[str, list[Any]] = {RANKER: [list(answer.scores.values()) for answer in answers]}
    outputs = {}
    for name, alone in ((OPEN, reader), (CLOSED, closed)):
        verdicts = list(map(alone.verdict, tqdm(questions, name), answers))
        chances[name] = [alone.mix.chances(None, verdict) for verdict in verdicts]
        outputs[name] = list(map(written, verdicts))
    mixed = list(engine.answer_all(questions, reader=reader))
    chances[MIXED] = [list(answer.scores.values()) for answer in mixed]
    if encoder:
        all_three = engine.answer_all(questions, reader=reader.after(plugins.named("encoder", "reader")))
        chances[WITH_ENCODER] = [list(answer.scores.values()) for answer in all_three]

    keys = [question.key_place for question in questions]
    marks = {name: np.equal(list(map(np.argmax, found)), keys).tolist() for name, found in chances.items()}
    figures = {}
    for name in filter(chances.__contains__, (RANKER, CLOSED, OPEN, MIXED, WITH_ENCODER)):
        confidences = np.array(list(map(max, chances[name])))
        surest = np.argsort(-confidences, kind="stable")[: round(len(keys) / 3)]
        figures[name] = accuracy(marks[name]) | {
            "calibration_error": calibration(confidences.tolist(), marks[name])["error"],
            "surest_third": accuracy([marks[name][at] for at in surest]),
            "gain_of_mix": paired(marks[MIXED], marks[name]),
        }
    skipped = round(float(np.mean([answer.decided_by != "model" for answer in mixed])), 4)
    return {"model": reader.model.name, "pages": engine.index.size, "skipped": skipped, "answers": figures} | {
        "outputs": {str(it.id): [found[at] for found in outputs.values()] for at, it in enumerate(questions)}
    }


def _gain(figures: dict[str, Any]) -> str:
    gain, (low, high) = figures["gain_of_mix"]["gain"], figures["gain_of_mix"]["interval"]
    return f"{100 * gain:+.1f} ({100 * low:.1f} to {100 * high:.1f})"


def _keep(part: str, figures: Any) -> None:
    data.save(RESULTS, data.saved(RESULTS) | {part: figures})


@app.command()
def fit(model: Model = None, family: str = "smollm3-3b", threads: int | None = None) -> None:
    """`family` is how the names of the models that get this mix begin."""
    questions, (reader, _) = data.development(), readers(model, threads)
    done = train_mix(Engine.open("starter"), questions, reader, progress=True)
    outputs = {it.id: [written(case.verdict)] for it, case in zip(questions, done.cases, strict=True)}
    mixes = orjson.loads(SHIPPED.read_bytes()) | {family: done.mix}
    SHIPPED.write_bytes(orjson.dumps(mixes, option=orjson.OPT_APPEND_NEWLINE))
    simulated = strengths(done.cases)
    found = {"questions": len(done.cases), "mix": done.mix, "strengths": simulated, "outputs": outputs}
    _keep("development", done.accuracies | found)
    rows = [
        ["yes" if it["logprobs"] else "no", *(f"{it[name]:.1%}" for name in ("alone", "unfitted", "refitted"))]
        for it in simulated
    ]
    fill(PAGE, "strengths", [["logprobs", "model alone", "default mix", "mix refitted by `train`"], *rows])


@app.command()
def test(model: Model = None, threads: int | None = None, encoder: bool = True) -> None:
    """The 445 held-out history questions."""
    _keep("test", figures := measure(data.test(), model, threads, encoder))
    rows = [
        [
            name,
            with_interval(it),
            "" if name == MIXED else _gain(it),
            f"{it['surest_third']['accuracy']:.1%}",
            f"{it['calibration_error']:.3f}",
        ]
        for name, it in figures["answers"].items()
    ]
    fill(PAGE, "test", [["", "accuracy, %", "the mix's gain", "surest third", "calibration error"], *rows])


@app.command()
def subjects(model: str, sample: int = 60, threads: int | None = None) -> None:
    """A larger sample holds each smaller one."""
    engine, results = Engine.open("starter"), {}
    for name, file in OTHER_SETS.items():
        if name.startswith("GAOKAO-Bench"):
            questions = read_questions(data.data_folder() / "questions" / file)
            drawn = [questions[at] for at in np.random.default_rng(0).permutation(len(questions))]
            usable = [it for it in drawn if it.answer in it.options and is_readable(engine.answer(it))]
            results[name] = measure(usable[:sample], model, threads)
    _keep("subjects", results)
    rows = [
        [name, it[MIXED]["questions"], *map(with_interval, it.values()), _gain(it[CLOSED])]
        for name, it in ((name, figures["answers"]) for name, figures in results.items())
    ]
    fill(PAGE, "subjects", [["", "n", RANKER, "closed book", "with evidence", MIXED, "gain on closed book"], *rows])


app()
