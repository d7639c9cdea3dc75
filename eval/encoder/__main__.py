"""Trains the shipped head and records its figures: `python -m eval.encoder`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from eval.banks import training_questions
from eval.data import save
from eval.encoder.answers import held_out_answers
from eval.encoder.cases import Case
from eval.encoder.figures import by_group, by_part, publish
from eval.encoder.fitting import fit_linear, mixed
from eval.encoder.top_layer import train_top
from gaokao_qa.answer import Answer
from gaokao_qa.engine import Engine
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.encoder.head import SHIPPED, Head, is_readable, row_of, tempered
from gaokao_qa.score.readers.encoder.model import Encoder, TopLayer, mean_verdicts

_OTHERS = 6  # one in this many questions of the other subjects is used
_TOPS = 3  # each is trained without one fold of the history questions


def encode(encoder: Encoder, questions: Sequence[Question], answers: Sequence[Answer]) -> list[Case]:
    """The questions that the reader would read."""
    readable = [pair for pair in zip(questions, answers, strict=True) if is_readable(*pair)]
    return [Case.of(encoder, *pair) for pair in tqdm(readable, "Encoding")]


def fit_head(encoder: Encoder, history: Sequence[Case], others: Sequence[Case]) -> tuple[Head, dict[str, Any]]:
    """The head, and its cross-validated figures. A case's verdicts come only from parts that were not trained on it."""
    seen = ([case for at, case in enumerate(history) if at % _TOPS != fold] for fold in range(_TOPS))
    tops = [train_top(encoder.tensors, cases, seed) for seed, cases in enumerate(seen)]
    layers = [TopLayer(encoder.tensors, trained) for trained in tops]
    weights, mixes = [], []
    results: dict[str, Any] = {"cross_validation": {}, "parts": {}}
    for name, cases in {"history": history, "not history": others}.items():
        row, linear = fit_linear(cases)
        verdicts = []
        for at, case in enumerate(tqdm(cases, "Judging")):
            top = mean_verdicts([layers[at % _TOPS]] if cases is history else layers, case.encoded)
            verdicts.append(np.column_stack([linear[at], case.logic.by_option(top)]))
        mix, chances = mixed(cases, verdicts)
        weights.append(row)
        mixes.append(mix)
        results["cross_validation"] |= by_group(cases, chances)
        results["parts"][name] = by_part(cases, verdicts) | {"mix": tempered(mix).round(3)}
    return Head(np.stack(weights), np.stack(mixes), tops), results


def main() -> None:
    """Fit on the bank as the starter index answers it."""
    engine, encoder, bank = Engine.open("starter"), Encoder(), training_questions()
    history, others = ([at for at, it in enumerate(bank) if row_of(it) == row] for row in (0, 1))
    used = history + others[::_OTHERS]
    cases = encode(encoder, [bank[at] for at in used], held_out_answers(engine, bank, used))
    head, results = fit_head(encoder, *([it for it in cases if row_of(it.question) == row] for row in (0, 1)))
    head.save(SHIPPED)
    save("encoder", {"corpus": "starter", **results})
    publish(results["cross_validation"])


if __name__ == "__main__":
    main()
