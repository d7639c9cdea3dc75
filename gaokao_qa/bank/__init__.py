"""Tools for a teacher's question bank. The answering engine does not depend on them."""

from gaokao_qa.bank import reports
from gaokao_qa.bank.assemble import Paper, assemble_papers
from gaokao_qa.bank.blueprint import Blueprint, read_blueprint
from gaokao_qa.bank.classify import Labeller, guess_labels, measure_labels
from gaokao_qa.bank.difficulty import Estimate, estimate_difficulty
from gaokao_qa.bank.duplicates import Duplicate, find_duplicates
from gaokao_qa.bank.fill import write_filled
from gaokao_qa.bank.finder import Filter, Finder
from gaokao_qa.bank.papers import Composed, Papers
from gaokao_qa.bank.printing import write_papers
from gaokao_qa.bank.similar import Match, Similarity
from gaokao_qa.bank.store import Bank, Change

__all__ = [
    "Bank",
    "Blueprint",
    "Change",
    "Composed",
    "Duplicate",
    "Estimate",
    "Filter",
    "Finder",
    "Labeller",
    "Match",
    "Paper",
    "Papers",
    "Similarity",
    "assemble_papers",
    "estimate_difficulty",
    "find_duplicates",
    "guess_labels",
    "measure_labels",
    "read_blueprint",
    "reports",
    "write_filled",
    "write_papers",
]
