"""Solves Chinese math word problems, with the equation shown."""

from gaokao_qa.solver.datasets import is_math_file, read_examples
from gaokao_qa.solver.evaluation import evaluate_files
from gaokao_qa.solver.options import Choice, choose_option
from gaokao_qa.solver.solution import Solution
from gaokao_qa.solver.solver import METHODS, Solver

__all__ = [
    "METHODS",
    "Choice",
    "Solution",
    "Solver",
    "choose_option",
    "evaluate_files",
    "is_math_file",
    "read_examples",
]
