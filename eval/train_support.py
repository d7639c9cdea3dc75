"""Fits the two models of gaokao_qa/score/support.py: `python -m eval.train_support`.

eval/sets/support.jsonl holds sentences of the embedded articles, by hash, against claims of training questions. They
are model-labelled, with the key in view. A sentence that is no longer retrieved is left out.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import orjson
from xxhash import xxh3_64_hexdigest

from eval.banks import parts
from gaokao_qa import Engine
from gaokao_qa.common.probability import Floats, fit_conditional_logit
from gaokao_qa.explain.choice import Choice
from gaokao_qa.methods.best import Best
from gaokao_qa.score.support import WEIGHTS, Comparison, belief_signal

LABELS = Path(__file__).parent / "sets" / "support.jsonl"
_PULL = 0.1
_FOLDS = 5


def labelled() -> list[tuple[dict[str, float], str]]:
    """The signals and the label of each sentence, a question after another."""
    labels: dict[str, dict[tuple[int, str], str]] = defaultdict(dict)
    for row in map(orjson.loads, LABELS.read_bytes().splitlines()):
        labels[row["id"]][row["claim"], row["sentence"]] = row["label"]
    engine, found = Engine.open("starter"), []
    for question in (it for it in parts()["training"] if it.id in labels):
        choice = Choice(question, engine.answer(question))
        match = Best().match(engine.index, question)
        compared, wanted = Comparison(match), labels[str(question.id)]
        for claim, row in np.argwhere(compared.stating).tolist():
            label = wanted.pop((claim, xxh3_64_hexdigest(match.overlap.sentence(row)[1].encode())), None)
            if label and (pair := compared.pair(claim, row)):
                found.append((pair.signals | {"belief": belief_signal(choice.chances[claim])}, label))
    return found


def fit(inputs: Floats, is_so: Floats) -> Floats:
    """Logistic regression, as a choice between each row and a row of zeros."""
    choices = [np.stack([row, np.zeros_like(row)]) for row in inputs]
    return fit_conditional_logit(choices, [np.array([it, not it]) for it in is_so], np.zeros(inputs.shape[1]), _PULL)


def main() -> None:
    """Writes the weights, and prints each model's accuracy on sentences that it was not fitted to."""
    rows, weights = labelled(), {}
    for model, wanted in (("on topic", {"supports", "background"}), ("supports", {"supports"})):
        names = [name for name in rows[0][0] if name != "belief" or model == "supports"]
        inputs = np.array([[signals[name] for name in names] for signals, _ in rows])
        is_so, folds = np.array([label in wanted for _, label in rows]), np.arange(len(rows)) * _FOLDS // len(rows)
        held_out = np.concatenate(
            [inputs[folds == at] @ fit(inputs[folds != at], is_so[folds != at]) for at in range(_FOLDS)]
        )
        for bound in (-0.5, 0, 0.5, 1, 1.5):
            is_taken = held_out >= bound
            print(f"{model} from {bound}: precision {is_so[is_taken].mean():.0%}, recall {is_taken[is_so].mean():.0%}")
        weights[model] = dict(zip(names, fit(inputs, is_so).round(2).tolist(), strict=True))
    WEIGHTS.write_bytes(orjson.dumps(weights, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    print(f"{len(rows)} labelled sentences")


if __name__ == "__main__":
    main()
