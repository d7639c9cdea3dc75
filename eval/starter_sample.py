"""`python -m eval.starter_sample sentences|lessons` prints a seeded sample for a model to judge.

`sentences` are of the embedded articles, to be judged for errors of fact. `lessons` are evaluation questions, to be
filed under a lesson without sight of ours; `lessons LABELS` then scores a file of `number lesson lesson ...` lines,
such as sets/lessons.txt, and writes the tables of docs/starter.md.
The draw depends on the articles; results/starter-sample.json names the commit that it was made at.
"""

import random
import sys
from dataclasses import replace
from pathlib import Path

import orjson

from eval import data
from eval.accuracy import OTHER_SETS
from eval.docs import fill
from gaokao_qa import Engine, Question, read_questions
from gaokao_qa.index.page import Page
from gaokao_qa.syllabus import SUBJECTS, lessons
from gaokao_qa.text import sentence_spans
from index_build.starter import starter_pages

SEED = 0
SENTENCES, QUESTIONS = 300, 50  # for each subject


def articles() -> list[Page]:
    """Every embedded article."""
    return [it for it in starter_pages() if isinstance(it, Page) and it.text and it.lesson and it.senses is None]


def sentences(subject: str) -> list[tuple[str, str]]:
    """A sample of a subject's sentences, each after its page's title."""
    every = [
        (page.title, page.text[start:end])
        for page in articles()
        if lessons()[page.lesson].subject == subject
        for start, end in sentence_spans(page.text, 0, len(page.text))
    ]
    return random.Random(SEED).sample(every, SENTENCES)


def questions() -> list[Question]:
    """A sample of the development questions, and of GAOKAO-Bench's in the other subjects."""
    files = [data.data_folder() / "questions" / OTHER_SETS[f"GAOKAO-Bench {subject}"] for subject in SUBJECTS[1:]]
    sets = zip(SUBJECTS, [data.development(), *map(read_questions, files)], strict=True)
    return [replace(it, subject=name) for name, some in sets for it in random.Random(SEED).sample(some, QUESTIONS)]


def score_lessons(labels: Path) -> None:
    """How often the subject is recognised, and the lesson named is the labeller's first or any that it accepts."""
    accepted = [line.split()[1:] for line in labels.read_text("utf-8").splitlines()]
    asked = questions()
    answers = Engine.open("starter").answer_all(replace(question, subject=None) for question in asked)
    marks: dict[str, list[tuple[bool, bool, bool]]] = {}
    for question, answer, right in zip(asked, answers, accepted, strict=True):
        named = answer.lesson.id if answer.lesson else None
        mark = (answer.subject == question.subject, named == right[0], named in right)
        marks.setdefault(str(question.subject), []).append(mark)
    names = ("subject right", "first lesson", "an accepted lesson")
    totals = {it: dict(zip(names, map(sum, zip(*own, strict=True)), strict=True)) for it, own in marks.items()}
    data.save("lessons", {"questions for each subject": QUESTIONS} | totals)
    rows = ([subject, *(f"{count / QUESTIONS:.0%}" for count in own.values())] for subject, own in totals.items())
    fill("starter.md", "lessons", [["subject", *names], *rows])


def write_tables() -> None:
    """The articles' size, and the verdicts on their sentences."""
    texts: dict[str, list[str]] = {subject: [] for subject in SUBJECTS}
    for page in articles():
        texts[lessons()[page.lesson].subject].append(page.text)
    taught = [lesson.subject for lesson in lessons().values()]
    sizes = ([it, taught.count(it), f"{len(own):,}", f"{sum(map(len, own)):,}"] for it, own in texts.items())
    fill("starter.md", "size", [["subject", "lessons", "articles", "characters"], *sizes])
    counts = orjson.loads((data.RESULTS / "starter-sample.json").read_bytes())["counts"]
    fill(
        "starter.md",
        "sentences",
        [["subject", *counts["history"]], *([it, *own.values()] for it, own in counts.items())],
    )


def main() -> None:
    """Print a numbered sample, or score labels."""
    if sys.argv[1:] == ["sentences"]:
        for subject in SUBJECTS:
            for number, (title, sentence) in enumerate(sentences(subject), 1):
                print(f"{subject[0]}{number}", title, sentence, sep="\t")
    elif sys.argv[2:]:
        score_lessons(Path(sys.argv[2]))
        write_tables()
    else:
        for number, question in enumerate(questions(), 1):
            print(number, question.subject, " ".join(question.text.split()), sep="\t")


if __name__ == "__main__":
    main()
