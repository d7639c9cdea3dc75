"""`python -m eval.marking`: how well students' responses show up wrong keys, in classes of 50."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from eval.data import data_folder, save
from eval.docs import fill
from gaokao_qa import Question
from gaokao_qa.exam.analysis import analyse_scripts
from gaokao_qa.exam.marking import Script

STUDENTS, ITEMS, PLANTED, CLASSES = 50, 24, 2, 300
Class = tuple[NDArray[Any], NDArray[Any], int]  # each student's options, the true keys, and how many options there are


def simulated(draw: np.random.Generator) -> Iterator[Class]:
    """Three-parameter logistic items, right about 65% of the time, whose wrong options differ in appeal."""
    for _ in range(CLASSES):
        slopes, hardness = draw.lognormal(0.1, 0.35, ITEMS), draw.normal(-0.3, 1, ITEMS)
        chances = 0.2 + 0.8 * expit(slopes * (draw.normal(size=(STUDENTS, 1)) - hardness))
        wrong = np.column_stack([draw.choice([1, 2, 3], STUDENTS, p=draw.dirichlet([2] * 3)) for _ in range(ITEMS)])
        yield np.where(draw.random(chances.shape) < chances, 0, wrong), np.zeros(ITEMS, int), 4


def from_sat12(draw: np.random.Generator) -> Iterator[Class]:
    """Real students, drawn from SAT12's 600, without its doubtful last item."""
    folder = data_folder() / "responses"
    chosen = np.loadtxt(folder / "SAT12_choices.csv", int, delimiter=",", skiprows=1)[:, :-1] - 1
    keys = np.array(json.loads((folder / "reference.json").read_text())["SAT12"]["key"][:-1]) - 1
    return ((chosen[draw.choice(len(chosen), STUDENTS, replace=False)], keys, 5) for _ in range(CLASSES))


def measure(classes: Iterator[Class], draw: np.random.Generator) -> dict[str, float]:
    """In each class, two keys are changed to another option at random."""
    caught, corrected, false_alarms = [], [], []
    for chosen, keys, options in classes:
        labels, planted = "ABCDE"[:options], draw.choice(len(keys), PLANTED, replace=False)
        given = keys.copy()
        given[planted] = (keys[planted] + draw.integers(1, options, PLANTED)) % options
        questions = [Question("", dict.fromkeys(labels, ""), answer=labels[key]) for key in given]
        scripts = [Script("", "", [labels[it : it + 1] for it in row]) for row in chosen]
        for at, item in enumerate(analyse_scripts(questions, scripts).items):
            if at in planted:
                caught.append(bool(item.suspect_key))
                corrected.append(item.suspect_key == labels[keys[at]])
            else:
                false_alarms.append(bool(item.suspect_key))
    rates = {"caught": caught, "right key suggested": corrected, "false alarms": false_alarms}
    return {name: round(float(np.mean(marks)), 4) for name, marks in rates.items()}


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    found = {"simulated": measure(simulated(generator), generator), "SAT12": measure(from_sat12(generator), generator)}
    save("marking", {"students": STUDENTS, "classes": CLASSES} | found)
    rows = ([name, *(f"{rate:.1%}" for rate in rates.values())] for name, rates in found.items())
    fill("marking.md", "suspects", [["students", *found["simulated"]], *rows])
