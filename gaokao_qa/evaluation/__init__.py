"""Evaluation as in a paper: accuracy with intervals, retrieval P/R/F, ablations and a report."""

from gaokao_qa.evaluation.run import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
