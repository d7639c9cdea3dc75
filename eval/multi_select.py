"""`python -m eval.multi_select` measures multi-select answers, with ①②③④ questions asked without their options.

No set at hand has keyed multi-select questions. These are from the training banks, so the figures are optimistic.
"""

import numpy as np

from eval.banks import training_questions
from eval.data import save
from gaokao_qa import Engine, Question
from gaokao_qa.common.probability import calibration_error
from gaokao_qa.questions.logic import analyse


def as_multi_select(question: Question) -> Question | None:
    """The four statements as options, if two or more of them are keyed."""
    logic = analyse(question)
    if logic.kind != "combination" or len(logic.claims) != 4 or len(keyed := logic.options[question.key_place]) < 2:
        return None
    options, key = dict(zip("ABCD", logic.claims, strict=True)), "".join("ABCD"[at] for at in sorted(keyed))
    return Question(logic.stem, options, answer=key, subject=question.subject, multi_select=True)


def main() -> None:
    """Write results/multi-select.json."""
    questions = list(filter(None, map(as_multi_select, training_questions())))
    pairs = list(zip(questions, Engine.open("starter").answer_all(questions), strict=True))
    options = [(score, label in (it.answer or "")) for it, found in pairs for label, score in found.scores.items()]
    chances, truths = [chance for chance, _ in options], [truth for _, truth in options]
    figures = {
        "exactly right": np.mean([it.answer == found.answer for it, found in pairs]),
        "mean confidence": np.mean([found.confidence for _, found in pairs]),
        "options right": np.mean((np.array(chances) > 0.5) == truths),
        "options true": np.mean(truths),
        "calibration error of options": calibration_error(chances, truths),
    }
    save("multi-select", {"questions": len(pairs)} | {name: round(float(it), 4) for name, it in figures.items()})


if __name__ == "__main__":
    main()
