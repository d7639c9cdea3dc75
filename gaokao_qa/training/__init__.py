"""Fits the ranker to solved questions."""

from gaokao_qa.training.trainer import Training, fit, observe, train

__all__ = ["Training", "fit", "observe", "train"]
