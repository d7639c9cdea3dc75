"""Chooses the key check's threshold on the development set and measures it on the test set.

python -m eval.keycheck [--reader encoder | --reader local [--llm-model MODEL]]

Without a MODEL, `local` is the outputs that results/llm.json keeps.
It writes that reader's part of results/keycheck.json, and of the package's keycheck.json that users are shown.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import orjson
import typer
from numpy.typing import NDArray

from eval import data
from eval.docs import fill
from eval.llm.kept import KeptReader
from gaokao_qa.answer import Answer
from gaokao_qa.cli.readers import reader_named
from gaokao_qa.engine import Engine
from gaokao_qa.evaluation.metrics import accuracy
from gaokao_qa.explain.keycheck import MEASURED, Measured, has_grounds, key_chance
from gaokao_qa.plugins import Reader
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm.reader import ModelReader

PLANTED_RATE, SEEDS = 0.02, 2000
FALSE_ALARM_BUDGET = 0.04  # one needless flag in a paper of 25 questions
HIGHEST_THRESHOLD = 0.25  # a key that is likelier than a guess is not in doubt


@dataclass(frozen=True)
class Trial:
    """For each question, `key_chance` of the right key and then of each wrong one; 1 where it cannot be flagged."""

    chances: NDArray[np.float64]
    agrees: list[bool]

    @classmethod
    def of(cls, engine: Engine, questions: Sequence[Question], reader: Reader | None) -> "Trial":
        """Answer once: the engine never sees a key, so planting one cannot change an answer."""
        rows, agrees = [], []
        for question, answer in zip(questions, engine.answer_all(questions, reader=reader), strict=True):
            keys = sorted(question.options, key=lambda label: label != question.answer)
            rows.append([_chance(answer, key) for key in keys])
            agrees.append(answer.answer == question.answer)
        return cls(np.array(rows, float), agrees)

    def threshold(self) -> float:
        """The highest, to three places, that keeps false alarms within the budget."""
        allowed = int(FALSE_ALARM_BUDGET * len(self.chances))
        return min(float(np.floor(np.sort(self.chances[:, 0])[allowed] * 1000) / 1000), HIGHEST_THRESHOLD)

    def measure(self, threshold: float) -> dict[str, Any]:
        """Each seed swaps PLANTED_RATE of the keys for another option. Counts are pooled over the seeds.

        Each seed also draws the questions again with replacement, for the 95% intervals.
        """
        flags, count = self.chances < threshold, len(self.chances)
        planted = round(PLANTED_RATE * count)
        caught = needless = 0
        resampled = []
        for random in map(np.random.default_rng, range(SEEDS)):
            wrong, right = np.split(random.permutation(flags), [planted])
            caught += int(wrong[np.arange(planted), random.integers(1, flags.shape[1], planted)].sum())
            needless += int(right[:, 0].sum())
            drawn = random.choice(flags, count)
            resampled.append(_rates(drawn[:, 1:].mean(), drawn[:, 0].mean()))
        rates = _rates(caught / (SEEDS * planted), needless / (SEEDS * (count - planted)))
        intervals = {name: np.quantile([it[name] for it in resampled], [0.025, 0.975]).round(4) for name in rates}
        return rates | {
            "intervals": {name: interval.tolist() for name, interval in intervals.items()},
            "accuracy": accuracy(self.agrees)["accuracy"],
            "checked": round(float((self.chances.min(1) < 1).mean()), 4),
            "questions": count,
        }


def _chance(answer: Answer, key: str) -> float:
    chance = key_chance(answer, key)
    return 1 if chance is None or key == answer.answer or not has_grounds(answer, key) else chance


def _rates(recall: float, false_alarms: float) -> dict[str, Any]:
    caught, needless = PLANTED_RATE * recall, (1 - PLANTED_RATE) * false_alarms
    rates = {"precision": caught / max(caught + needless, 1e-12), "recall": recall, "false_alarm_rate": false_alarms}
    return {name: round(float(rate), 4) for name, rate in rates.items()}


def _row(results: dict[str, Any]) -> list[str]:
    test = results["test"]
    rates = [
        f"{test[name]:.1%} ({100 * test['intervals'][name][0]:.1f}-{100 * test['intervals'][name][1]:.1f})"
        for name in ("recall", "false_alarm_rate", "precision")
    ]
    return [results["reader"], f"{results['threshold']:.3f}", *rates]


def main(reader: str = "none", llm_model: str | None = None) -> None:
    """Choose, measure, save and print."""
    engine = Engine.open("starter")
    second = KeptReader() if reader == "local" and not llm_model else reader_named(reader, None, llm_model)
    development, test = Trial.of(engine, data.development(), second), Trial.of(engine, data.test(), second)
    threshold = development.threshold()
    setting: dict[str, Any] = {"threshold": threshold, "planted_rate": PLANTED_RATE, "index": engine.index.name}
    setting["reader"] = second.model.name if isinstance(second, ModelReader) else reader
    figures = {"development": development.measure(threshold), "test": test.measure(threshold)}
    data.save("keycheck", results := data.saved("keycheck") | {reader: setting | {"seeds": SEEDS} | figures})
    shown = {it.name: figures["test"][it.name] for it in fields(Measured) if it.name not in setting}
    by_reader = orjson.loads(MEASURED.read_bytes()) | {reader: Measured(**setting, **shown)}
    MEASURED.write_bytes(orjson.dumps(by_reader, option=orjson.OPT_APPEND_NEWLINE))
    header = ["reader", "threshold", "wrong keys flagged", "right keys flagged", "flags that are wrong keys"]
    fill("key-check.md", "measured", [header, *map(_row, results.values())])
    print(orjson.dumps(results[reader], option=orjson.OPT_INDENT_2).decode())


if __name__ == "__main__":
    typer.run(main)
