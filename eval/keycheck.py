"""Chooses the key check's threshold on the development set and measures it on the test set.

python -m eval.keycheck    writes results/keycheck.json, and the package's keycheck.json that users are shown
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from eval import data
from gaokao_qa.engine import Engine
from gaokao_qa.evaluation.metrics import accuracy
from gaokao_qa.explain.keycheck import MEASURED, Measured, key_chance
from gaokao_qa.questions import Question

PLANTED_RATE, SEEDS = 0.02, 2000
FALSE_ALARM_BUDGET = 0.04  # one needless flag in a paper of 25 questions


@dataclass(frozen=True)
class Trial:
    """For each question, `key_chance` of the right key and then of each wrong one; 1 where it is not checked."""

    chances: NDArray[np.float64]
    agrees: list[bool]

    @classmethod
    def of(cls, engine: Engine, questions: Sequence[Question]) -> "Trial":
        """Answer once: the engine never sees a key, so planting one cannot change an answer."""
        rows, agrees = [], []
        for question, answer in zip(questions, engine.answer_all(questions), strict=True):
            keys = sorted(question.options, key=lambda label: label != question.answer)
            rows.append([1 if (chance := key_chance(answer, key)) is None else chance for key in keys])
            agrees.append(answer.answer == question.answer)
        return cls(np.array(rows, float), agrees)

    def threshold(self) -> float:
        """The highest, to three places, that keeps false alarms within the budget."""
        allowed = int(FALSE_ALARM_BUDGET * len(self.chances))
        return float(np.floor(np.sort(self.chances[:, 0])[allowed] * 1000) / 1000)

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


def _rates(recall: float, false_alarms: float) -> dict[str, Any]:
    caught, needless = PLANTED_RATE * recall, (1 - PLANTED_RATE) * false_alarms
    rates = {"precision": caught / max(caught + needless, 1e-12), "recall": recall, "false_alarm_rate": false_alarms}
    return {name: round(float(rate), 4) for name, rate in rates.items()}


def main() -> None:
    """Choose, measure, save and print."""
    engine = Engine.open("starter")
    development, test = Trial.of(engine, data.development()), Trial.of(engine, data.test())
    threshold = development.threshold()
    setting: dict[str, Any] = {"threshold": threshold, "planted_rate": PLANTED_RATE, "index": engine.index.name}
    figures = {"development": development.measure(threshold), "test": test.measure(threshold)}
    data.save("keycheck", results := setting | {"seeds": SEEDS} | figures)
    shown = {it.name: figures["test"][it.name] for it in fields(Measured) if it.name not in setting}
    MEASURED.write_bytes(orjson.dumps(Measured(**setting, **shown), option=orjson.OPT_APPEND_NEWLINE))
    print(orjson.dumps(results, option=orjson.OPT_INDENT_2).decode())


if __name__ == "__main__":
    main()
