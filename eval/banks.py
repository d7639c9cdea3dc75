"""The training banks, and the part that each question plays. No question plays two, nor do two near-duplicates."""

from dataclasses import replace
from functools import cache
from typing import Literal

from xxhash import xxh3_64_intdigest

from eval.baidu import baidu_questions, distinct
from eval.data import data_folder, evaluation_questions
from gaokao_qa.questions import Question, read_questions
from gaokao_qa.questions.leakage import without_duplicates_of

Part = Literal["evidence", "guide", "training"]
EVIDENCE_QUESTIONS = 200
_RECALL_STEM = 40  # characters; a shorter stem asks for bare recall, which the gaokao seldom does
_GUIDE_EVERY = 3  # one question in so many guided the articles


def xiezhi_questions() -> list[Question]:
    """The keyed questions of MikeGu721/XiezhiBenchmark in four subjects."""
    files = sorted((data_folder() / "banks/xiezhi").glob("*.jsonl"))
    return [replace(question, set="xiezhi") for path in files for question in read_questions(path)]


def _lot(question: Question) -> int:
    return xxh3_64_intdigest(str(question.id).encode())


@cache
def parts() -> dict[Part, list[Question]]:
    """Drawn by a hash of each question's id, once those close to any evaluation question are dropped.

    `evidence`: Xiezhi history questions on which citations are measured. `guide`: questions that the articles' writers
    could see, which are in no training and no figure. `training`: the rest.
    """
    pooled = [*xiezhi_questions(), *baidu_questions(data_folder())]
    usable = sorted(distinct(without_duplicates_of(pooled, evaluation_questions())), key=_lot)
    candidates = [it for it in usable if it.set == "xiezhi" and it.subject == "history" and not it.needs_figure]
    evidence = candidates[:EVIDENCE_QUESTIONS]
    rest = without_duplicates_of(usable, evidence)
    guide = [it for it in rest if _lot(it) % _GUIDE_EVERY == 0]
    training = without_duplicates_of([it for it in rest if _lot(it) % _GUIDE_EVERY], guide)
    return {"evidence": evidence, "guide": guide, "training": training}


def training_questions() -> list[Question]:
    """What the ranker learns from. Of Xiezhi, whose other subjects are mislabelled, only history set on a source."""
    return [
        question
        for question in parts()["training"]
        if question.set != "xiezhi" or (question.subject == "history" and len(question.stem) > _RECALL_STEM)
    ]
