"""CPU seconds to read 10,000 questions in each format: `python -m eval.speed.reading`."""

import html
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from gaokao_qa.bank.exporting import bank_bytes
from gaokao_qa.questions import Question, parse_questions, read_questions

COUNT = 10_000


def _typed(question: Question, gap: str) -> str:
    options = gap.join(f"{letter}．{text}" for letter, text in question.options.items())
    return f"{question.id}．{question.stem}\n{options}\n【答案】{question.answer}\n【解析】{question.explanation}"


def _gift(question: Question) -> str:
    answers = " ".join("~="[letter == question.answer] + text for letter, text in question.options.items())
    return f"{question.stem} {{{answers}}}"


def files() -> dict[str, bytes]:
    """The example bank's choice questions, over and over."""
    bank = read_questions(Path(__file__).parents[2] / "examples/bank.csv", need_options=False)
    choices = cycle(it for it in bank if it.is_single_choice and it.answer)
    questions = [
        replace(it, id=at, stem=f"第{at}号：{it.stem}") for at, it in zip(range(1, COUNT + 1), choices, strict=False)
    ]
    paper = "\n".join(_typed(question, "\n") for question in questions)
    texts = {
        "an option a line.txt": paper,
        "options on one line.txt": "\n".join(_typed(question, " ") for question in questions),
        "paper.md": f"# 题库\n{paper}".replace("【答案】", "**答案**："),
        "paper.html": "".join(f"<p>{html.escape(line)}</p>" for line in paper.split("\n")),
        "bank.gift": "\n\n".join(map(_gift, questions)),
    }
    tables = {f"bank{suffix}": bank_bytes(questions, suffix) for suffix in (".jsonl", ".csv", ".xlsx")}
    return {name: text.encode() for name, text in texts.items()} | tables


def main() -> None:
    """Print a line for each format."""
    for name, data in files().items():
        start = time.process_time()
        count = len(parse_questions(data, name).questions)
        print(f"{name:24} {count:,} questions {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
