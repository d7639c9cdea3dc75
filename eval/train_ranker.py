"""Trains the shipped ranker: `python -m eval.train_ranker`.

Questions are seen through several indexes, so that the weights hold up on any of them.
"""

import numpy as np

from eval.banks import training_questions
from eval.data import save
from eval.indexes import engine_on
from gaokao_qa.common.outputs import Output
from gaokao_qa.score.ranker import SHIPPED
from gaokao_qa.training import fit, observe
from gaokao_qa.training.fitting import Example

# Each corpus, with how many of every 6 history questions and other questions are seen through it.
CORPORA = {
    "starter": (6, 6),
    "starter+wiki": (2, 1),
    "starter+wiki+large": (2, 1),
    "starter+bank": (2, 1),
    "wiki": (1, 1),
}


def views() -> dict[str, list[Example]]:
    """The training questions as seen through each corpus."""
    questions, found, first = training_questions(), {}, np.zeros(2, int)
    for corpus, sixths in CORPORA.items():
        others = np.array([question.subject != "history" for question in questions], int)
        numbers = np.flatnonzero((np.arange(len(questions)) - first[others]) % 6 < np.array(sixths)[others]).tolist()
        found[corpus] = observe(engine_on(corpus), [questions[at] for at in numbers], numbers, None, True)
        first += sixths
    return found


def main() -> None:
    """Fit, save the weights, and record the cross-validated accuracy by corpus and subject."""
    questions, seen = training_questions(), views()
    examples = [example for some in seen.values() for example in some]
    trained_on = f"{len(questions):,} de-duplicated questions from Abner1zhou/Mark_the_KN and MikeGu721/XiezhiBenchmark"
    done = fit(examples, range(len(questions)), trained_on, progress=True)
    done.ranker.save(Output(SHIPPED, "train", force=True))
    marks: dict[str, list[bool]] = {}
    corpora = [corpus for corpus, some in seen.items() for _ in some]
    for corpus, example, chances in zip(corpora, examples, done.held_out, strict=True):
        subject = questions[example.question].subject
        for name in [f"{corpus}: {subject}", f"{corpus}: {subject}, {example.signals.logic.kind}"][
            : 1 + (corpus == "starter")
        ]:
            marks.setdefault(name, []).append(chances.argmax() == example.key)
    results = {
        name: {"questions": len(some), "accuracy": round(np.mean(some), 4)} for name, some in sorted(marks.items())
    }
    save("training", {"trained_on": trained_on, "cross_validation": results})


if __name__ == "__main__":
    main()
