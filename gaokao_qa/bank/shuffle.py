"""Other orders for a paper's questions and options: shuffled, as taught, or by date."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from math import inf
from random import Random
from statistics import median

from gaokao_qa.bank.papers import Composed, PaperSection, Placed
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.score.dates import spans_in, subject_span
from gaokao_qa.syllabus import lessons
from gaokao_qa.text import fold

_SUMS_UP = re.compile(r"以上|上述|前[两三几]|^(?:都|均|全部?)不?(?:是|对|正确)|(?i:of the above)")
_NAMES_A_LETTER = re.compile(r"(?<![A-Za-z])[A-H](?:[和与、或及,，][A-H]|项|选项)|选项[A-H]|^[A-H]+$")
_FOLLOWS_ON = re.compile(r"上一?题|前一题|同上")


def option_order(question: Question, random: Random) -> list[str]:
    """The letters in a new order. 以上都对 keeps its place, and all do if one names a letter or is a picture."""
    letters, texts = list(question.options), question.options.values()
    if any(_NAMES_A_LETTER.search(text) or FIGURE in text for text in texts):
        return letters
    free = [letter for letter, text in question.options.items() if not _SUMS_UP.search(text)]
    moved = dict(zip(free, random.sample(free, len(free)), strict=True))
    return [moved.get(letter, letter) for letter in letters]


def question_order(questions: Sequence[Question], random: Random) -> list[int]:
    """The questions' places in a new order, in which those that belong together stay so."""
    together = groups(questions)
    return [at for group in random.sample(together, len(together)) for at in group]


def groups(questions: Sequence[Question]) -> list[list[int]]:
    """The places of each run of questions that share a passage, or refer to the one before."""
    found: list[list[int]] = []
    for _, run in groupby(range(len(questions)), lambda at: questions[at].passage or at):
        places = list(run)
        if found and _FOLLOWS_ON.search(questions[places[0]].stem):
            found[-1] += places
        else:
            found.append(places)
    return found


def shuffled(paper: Composed) -> Composed:
    """The B version: each section's questions, and their options, in another order that is the same every time."""
    random = Random(paper.id)

    def section(title: str, items: list[Placed]) -> PaperSection:
        order = question_order([item.question for item in items], random)
        return PaperSection(title, [Placed(_relettered(items[at].question, random), items[at].points) for at in order])

    return replace(paper, title=f"{paper.title}（B卷）", sections=[section(*it) for it in paper.sections])


def _relettered(question: Question, random: Random) -> Question:
    """An explanation is not rewritten, since a letter in it may be a place on a map. A note gives the old letters."""
    new_letters = dict(zip(option_order(question, random), question.options, strict=True))
    explanation, key = question.explanation, question.answer
    moves = "，".join(f"{old}即本卷{new}" for old, new in sorted(new_letters.items()) if old != new)
    if not moves:
        return question
    if explanation and re.search("[A-HＡ-Ｈ]", explanation):
        explanation = f"（解析沿用A卷的选项字母：{moves}。）{explanation}"
    options = {new: question.options[old] for old, new in new_letters.items()}
    key = key and "".join(sorted(new_letters[letter] for letter in key))
    return replace(question, options=options, answer=key, explanation=explanation)


def ordered(paper: Composed, rank: Callable[[Question], float]) -> Composed:
    """Each section sorted. A group goes where its first question belongs."""

    def section(title: str, items: list[Placed]) -> PaperSection:
        together = sorted(groups([item.question for item in items]), key=lambda it: rank(items[it[0]].question))
        return PaperSection(title, [items[at] for group in together for at in group])

    return replace(paper, sections=[section(*it) for it in paper.sections])


def place_in_syllabus(question: Question) -> float:
    """A question that is filed under no lesson comes last."""
    return list(lessons()).index(question.lesson) if question.lesson in lessons() else inf


def year_of(question: Question, corpus: Corpus) -> float:
    """When the stem is set, or else what it and its key name. A question with no date comes last."""
    keyed = [text for letter, text in question.options.items() if letter in (question.answer or "")]
    text = fold(" ".join([question.stem, *keyed]))
    spans = spans_in(fold(question.stem)) or spans_in(text)
    if not spans:
        named = corpus.titled([text[start:end] for start, end in corpus.title_spans(text)])
        spans = [span for pages in named if pages and (span := subject_span(corpus.folded(pages[0])))]
    return median((first + last) / 2 for first, last in spans) if spans else inf
