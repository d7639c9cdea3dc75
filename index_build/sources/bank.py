"""Solved questions as evidence: each becomes a page with its stem, its right option and its explanation."""

from collections.abc import Iterable
from pathlib import Path

from gaokao_qa.errors import InputError
from gaokao_qa.index.page import Page, Source
from gaokao_qa.questions import Question, read_questions
from gaokao_qa.questions.logic import analyse
from index_build.sources.batch import from_text


def read_bank(path: Path) -> list[Page]:
    """The pages of a file of solved questions."""
    if not (pages := bank_pages(read_questions(path), path.name)):
        raise InputError(f"{path}: no question has a key, so none can serve as evidence")
    return pages


def bank_pages(questions: Iterable[Question], name: str) -> list[Page]:
    """A page for each question that has a key. What the key marks as false is left out."""
    pages = []
    for question in questions:
        if question.answer in question.options:
            logic = analyse(question)
            keyed = logic.options[question.key_place]
            wanted = logic.sign > 0 or logic.kind == "ordering"
            true = keyed if wanted else [at for at in range(len(logic.claims)) if at not in keyed]
            text = f"{logic.stem} {'；'.join(logic.claims[at] for at in true)}。\n{question.explanation or ''}"
            pages.append(from_text(Page(f"{name} #{question.id}", Source(name, "bank")), text))
    return pages
