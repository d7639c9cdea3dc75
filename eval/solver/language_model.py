"""Asks a local language model for a formula where the solver is unsure, and works the formula out itself."""

import random
import re
import time
from fractions import Fraction

import typer

from eval.data import save
from gaokao_qa.errors import InputError
from gaokao_qa.score.readers.llm.completion import ReplyError
from gaokao_qa.score.readers.local import LocalReader
from gaokao_qa.solver import Solver
from gaokao_qa.solver.evaluation import SURE
from gaokao_qa.solver.expression import evaluate, parse
from gaokao_qa.solver.values import same_values

from .corpus import cmath

PROMPT = "只写一个综合算式，不要计算，不要解释。\n例：每盒6支笔，4盒用去5支，还剩几支？\n算式：6*4-5\n题：{}\n算式："


def proposed(reader: LocalReader, text: str) -> list[Fraction]:
    """The value of the model's formula, or nothing if it cannot be worked out."""
    try:
        found = re.search(r"[\d(（][-+*/×÷^%.()（）\d ]*", reader.generate(PROMPT.format(text), max_tokens=48))
        return [evaluate(parse(found[0]))] if found else []
    except (ReplyError, InputError, ArithmeticError):
        return []


def main(model: str, cpu_seconds: float = 220) -> None:
    """Goes through CMATH's tuning half at random until the time is spent, and writes solver-language-model.json."""
    solver, reader, examples = Solver(), LocalReader(model), cmath("tuning")
    random.Random(0).shuffle(examples)
    marks = []
    for example in examples:
        if time.process_time() > cpu_seconds:
            break
        if (ours := solver.solve(example.text)).confidence < SURE:
            theirs = proposed(reader, example.text)
            answers = example.answers
            marks.append(
                [same_values(*pair) for pair in ((ours.values, answers), (theirs, answers), (ours.values, theirs))]
            )
    results = {
        "model": reader.model.name,
        "problems": len(marks),
        "solver_right": sum(ours for ours, _, _ in marks),
        "model_right": sum(theirs for _, theirs, _ in marks),
        "either_right": sum(ours or theirs for ours, theirs, _ in marks),
        "agreed": sum(agree for _, _, agree in marks),
        "agreed_and_right": sum(ours and agree for ours, _, agree in marks),
        "cpu_seconds": round(time.process_time()),
    }
    save("solver-language-model", results)


if __name__ == "__main__":
    typer.run(main)
