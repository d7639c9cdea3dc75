"""Trains the shipped head and records its figures: `python -m eval.encoder`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from eval.baidu import training_questions
from eval.data import development, save
from eval.encoder.answers import held_out_answers
from eval.encoder.cases import Case
from eval.encoder.fitting import Fit, fit_row, mixed
from eval.encoder.top_layer import TopLayer
from gaokao_qa.answer import Answer
from gaokao_qa.engine import Engine
from gaokao_qa.evaluation.metrics import accuracy, calibration, paired
from gaokao_qa.index.vectors import Floats
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.encoder.checkpoint import read_checkpoint
from gaokao_qa.score.readers.encoder.features import Encoder
from gaokao_qa.score.readers.encoder.head import SHIPPED, Head, is_readable, row_of
from gaokao_qa.training import FOLDS

_OTHERS = 6  # one in this many questions of the other subjects is used


def encode(encoder: Encoder, questions: Sequence[Question], answers: Sequence[Answer]) -> list[Case]:
    """The questions that the reader would read."""
    readable = [pair for pair in zip(questions, answers, strict=True) if is_readable(*pair)]
    return [Case.of(encoder, *pair) for pair in tqdm(readable, "Encoding")]


def figures(cases: Sequence[Case], verdicts: Sequence[Floats], chances: Sequence[Floats]) -> dict[str, Any]:
    """How the verdicts and the mixed chances do, against the method's own scores."""
    before = [case.answer.answer == case.question.answer for case in cases]
    alone, after = (
        [bool(some.argmax() == case.key) for case, some in zip(cases, scores, strict=True)]
        for scores in (verdicts, chances)
    )
    calibrated = calibration([some.max() for some in chances], after)
    return {
        "questions": len(cases),
        "best": accuracy(before)["accuracy"],
        "head alone": accuracy(alone)["accuracy"],
        "best+encoder": accuracy(after)["accuracy"],
        "difference": paired(after, before),
        "log_loss": round(-np.mean([np.log(some[case.key]) for case, some in zip(cases, chances, strict=True)]), 4),
        "calibration": {name: calibrated[name] for name in ("error", "brier", "constant_brier")},
    }


def cross_validation(cases: Sequence[Case], fit: Fit) -> dict[str, Any]:
    """Figures by subject, and for history by kind of question."""
    groups: dict[str, list[tuple[Case, Floats, Floats]]] = {}
    for case, verdicts, chances in zip(cases, fit.verdicts, fit.chances, strict=True):
        for name in (case.question.subject, "not history" if row_of(case.question) else f"history, {case.logic.kind}"):
            groups.setdefault(str(name), []).append((case, verdicts, chances))
    return {name: figures(*zip(*some, strict=True)) for name, some in sorted(groups.items())}


def against_top_layer(cases: Sequence[Case], fit: Fit) -> dict[str, Any]:
    """The linear head and a trained layer on the first fold, which neither saw."""
    layer = TopLayer(read_checkpoint()[1], [case for at, case in enumerate(cases) if at % FOLDS])
    unseen, linear = cases[::FOLDS], fit.verdicts[::FOLDS]
    rivals = {"linear head": linear, "trained layer": [layer.verdicts(case) for case in unseen]}
    return {name: figures(unseen, verdicts, mixed(unseen, verdicts)[1]) for name, verdicts in rivals.items()}


def on_development(engine: Engine, encoder: Encoder, head: Head) -> dict[str, Any]:
    """The finished head with the shipped ranker."""
    cases = encode(encoder, development(), list(engine.answer_all(development())))
    verdicts = [head.verdicts(it.question, it.logic, it.features) for it in cases]
    return figures(cases, verdicts, [head.chances(it.question, it.logic, it.answer, it.features) for it in cases])


def main() -> None:
    """Fit on the bank as the starter index answers it."""
    engine, encoder, bank = Engine.open("starter"), Encoder(), training_questions()
    history, others = ([at for at, it in enumerate(bank) if row_of(it) == row] for row in (0, 1))
    used = history + others[::_OTHERS]
    cases = encode(encoder, [bank[at] for at in used], held_out_answers(engine, bank, used))
    rows = [[case for case in cases if row_of(case.question) == row] for row in (0, 1)]
    fits = [fit_row(some) for some in rows]
    head = Head(np.stack([fit.weights for fit in fits]), np.stack([fit.mix for fit in fits]))
    head.save(SHIPPED)
    results = {
        "corpus": "starter",
        "mix": dict(zip(("history", "not history"), head.mix.round(3), strict=True)),
        "cross_validation": cross_validation(rows[0], fits[0]) | cross_validation(rows[1], fits[1]),
        "development": on_development(engine, encoder, head),
        "one_fold_of_history": against_top_layer(rows[0], fits[0]),
    }
    save("encoder", results)


if __name__ == "__main__":
    main()
