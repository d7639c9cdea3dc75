"""Tools for a teacher's question bank. The answering engine does not depend on them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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
_NAMES_IN = {
    "assemble": ("Paper", "assemble_papers"),
    "blueprint": ("Blueprint", "read_blueprint"),
    "classify": ("Labeller", "guess_labels", "measure_labels"),
    "difficulty": ("Estimate", "estimate_difficulty"),
    "duplicates": ("Duplicate", "find_duplicates"),
    "fill": ("write_filled",),
    "finder": ("Filter", "Finder"),
    "papers": ("Composed", "Papers"),
    "printing": ("write_papers",),
    "similar": ("Match", "Similarity"),
    "store": ("Bank", "Change"),
}


def __getattr__(name: str) -> object:
    """Import on first use, so that a command waits only for the libraries that it needs."""
    if name == "reports":
        return import_module(f"{__name__}.reports")
    for module, names in _NAMES_IN.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
