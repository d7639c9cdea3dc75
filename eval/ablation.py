"""`python -m eval.ablation`: the ranker without each part, by cross-validation on history training questions."""

from collections.abc import Collection, Sequence
from unittest.mock import patch

from eval.banks import training_questions
from eval.data import save
from eval.docs import fill
from eval.indexes import engine_on
from gaokao_qa.evaluation.metrics import accuracy, paired
from gaokao_qa.evaluation.tables import signed_interval, with_interval
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import Logic
from gaokao_qa.training import fit, observe
from gaokao_qa.training.fitting import Example

PARTS = {
    "without passages": ["passages"],
    "without statements": ["statements"],
    "without concepts": ["concepts"],
    "without time": ["time"],
    "without comparing options": ["options"],
    "options only": ["passages", "statements", "concepts", "time", "options"],
}


def _taken_plainly(question: Question) -> Logic:
    return Logic(
        "plain", question.stem, list(question.options.values()), [[at] for at in range(len(question.options))], 1
    )


def main() -> None:
    """Write results/ablation.json and its table."""
    questions = [question for question in training_questions() if question.subject == "history"]
    numbers = range(len(questions))

    def marks(examples: Sequence[Example], without: Collection[str] = ()) -> list[bool]:
        held_out = fit(examples, numbers, "", without=without, progress=True).held_out
        return [bool(chances.argmax() == example.key) for example, chances in zip(examples, held_out, strict=True)]

    seen = observe(engine_on("starter"), questions, numbers, None, True)
    runs = {"everything": marks(seen)} | {name: marks(seen, groups) for name, groups in PARTS.items()}
    with patch("gaokao_qa.methods.best.analyse", _taken_plainly):
        runs["without question logic"] = marks(observe(engine_on("starter"), questions, numbers, 1, True))
    results = {name: accuracy(run) | {"change": paired(run, runs["everything"])} for name, run in runs.items()}
    save("ablation", results)
    rows = ([name, with_interval(it), signed_interval(it["change"])] for name, it in results.items())
    fill("results.md", "ablation", [["ranker", "accuracy", "change"], *rows])


if __name__ == "__main__":
    main()
