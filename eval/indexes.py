"""The indexes that figures are measured on, built afresh under a work folder."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from eval.banks import training_questions
from eval.data import data_folder
from gaokao_qa.engine import Engine
from index_build.builder import build
from index_build.sources.bank import bank_pages

WORK = Path(os.environ.get("GAOKAO_QA_WORK", "build/eval"))


def wiki_sources() -> Sequence[Path]:
    """The real articles."""
    return [data_folder() / "wiki" / name for name in ("xml", "text")]


@cache
def engine_on(corpus: str) -> Engine:
    """`corpus` joins any of starter, wiki, bank and large (the dump that GAOKAO_QA_LARGE names) with "+"."""
    parts, folder = corpus.split("+"), WORK / corpus
    sources = [
        *(wiki_sources() if "wiki" in parts else []),
        *([Path(os.environ["GAOKAO_QA_LARGE"])] if "large" in parts else []),
    ]
    pages = bank_pages(training_questions(), "bank") if "bank" in parts else []
    build(sources, folder, starter="starter" in parts, pages=pages, replace=True)
    engine = Engine.open(folder)
    engine.index.name = corpus
    return engine
