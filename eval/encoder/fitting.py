"""Fits the linear verdict by ridge regression, and the mix on verdicts about unseen questions."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from eval.encoder.cases import Case
from gaokao_qa.common.probability import Floats, softmax
from gaokao_qa.score.readers.encoder.head import columns, tempered
from gaokao_qa.training.fitting import fit_mix
from gaokao_qa.training.trainer import FOLDS

_PENALTY = 10.0  # times the number of standardised features


def fit_linear(cases: Sequence[Case]) -> tuple[Floats, list[Floats]]:
    """The weights for all the cases, and each one's verdicts without its fold. Case i is in fold i mod FOLDS."""
    inputs = [case.logic.by_option(np.asarray(case.encoded.features)) for case in cases]
    spread = np.maximum(np.vstack(inputs).std(0), 1e-6)
    grams, targets = [], []
    for fold in range(FOLDS):
        matrix = np.vstack([options - options.mean(0) for options in inputs[fold::FOLDS]]) / spread
        truths = np.concatenate([np.arange(len(case.logic.options)) == case.key for case in cases[fold::FOLDS]])
        grams.append(matrix.T @ matrix)
        targets.append(matrix.T @ truths)
    gram, target = sum(grams) + _PENALTY * len(spread) * np.eye(len(spread)), sum(targets)
    weights = [linalg.solve(gram - grams[at], target - targets[at], assume_a="pos") / spread for at in range(FOLDS)]
    verdicts = [options @ weights[at % FOLDS] for at, options in enumerate(inputs)]
    return linalg.solve(gram, target, assume_a="pos") / spread, verdicts


def mixed(cases: Sequence[Case], verdicts: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
    """The mix for all the cases, and each one's chances under a mix fitted without its fold."""
    matrices = [columns(case.answer, some) for case, some in zip(cases, verdicts, strict=True)]

    def without(fold: int | None) -> Floats:
        seen = [at for at in range(len(cases)) if at % FOLDS != fold]
        return fit_mix([matrices[at] for at in seen], [cases[at].key for at in seen], np.eye(matrices[0].shape[1])[0])

    mixes = [tempered(without(fold)) for fold in range(FOLDS)]
    return without(None), [softmax(matrix @ mixes[at % FOLDS]) for at, matrix in enumerate(matrices)]
