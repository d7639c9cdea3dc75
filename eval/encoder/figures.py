"""The figures that are recorded for the encoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eval.docs import fill
from eval.encoder.cases import Case
from eval.encoder.fitting import mixed
from gaokao_qa.common.probability import Floats
from gaokao_qa.evaluation.metrics import accuracy, calibration, paired
from gaokao_qa.score.readers.encoder.head import row_of

_GROUPS = {
    "history": "history",
    "history, combination": "of which ①②③",
    "history, negative": "of which negative",
    "not history": "geography, politics and biology",
}


def publish(groups: dict[str, Any]) -> None:
    """Write what `by_group` gives as the table of docs/encoder.md."""
    rows = [["questions", "count", "`best`", "with the encoder", "gain (95% interval)", "calibration error"]]
    for group, name in _GROUPS.items():
        found = groups[group]
        low, high = found["difference"]["interval"]
        gain = f"{100 * found['difference']['gain']:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
        accuracies = [f"{found[method]:.1%}" for method in ("best", "best+encoder")]
        rows.append([name, f"{found['questions']:,}", *accuracies, gain, f"{found['calibration']['error']:.3f}"])
    fill("encoder.md", "accuracy", rows)


def by_group(cases: Sequence[Case], chances: Sequence[Floats]) -> dict[str, Any]:
    """Figures by subject, and for history by kind of question."""
    groups: dict[str, list[int]] = {}
    for at, case in enumerate(cases):
        for name in (case.question.subject, "not history" if row_of(case.question) else f"history, {case.logic.kind}"):
            groups.setdefault(str(name), []).append(at)
    return {
        name: _figures([cases[at] for at in some], [chances[at] for at in some])
        for name, some in sorted(groups.items())
    }


def by_part(cases: Sequence[Case], verdicts: Sequence[Floats]) -> dict[str, Any]:
    """Each of the two verdicts on its own, and mixed with the method's scores."""
    parts = {name: [some[:, at] for some in verdicts] for at, name in enumerate(("linear", "top layer"))}
    return {
        name: {"alone": accuracy(_marks(cases, part))["accuracy"]} | _figures(cases, mixed(cases, part)[1])
        for name, part in parts.items()
    }


def _figures(cases: Sequence[Case], chances: Sequence[Floats]) -> dict[str, Any]:
    before, after = [case.answer.answer == case.question.answer for case in cases], _marks(cases, chances)
    calibrated = calibration([some.max() for some in chances], after)
    return {
        "questions": len(cases),
        "best": accuracy(before)["accuracy"],
        "best+encoder": accuracy(after)["accuracy"],
        "difference": paired(after, before),
        "log_loss": round(-np.mean([np.log(some[case.key]) for case, some in zip(cases, chances, strict=True)]), 4),
        "calibration": {name: calibrated[name] for name in ("error", "brier", "constant_brier")},
    }


def _marks(cases: Sequence[Case], scores: Sequence[Floats]) -> list[bool]:
    return [bool(some.argmax() == case.key) for case, some in zip(cases, scores, strict=True)]
