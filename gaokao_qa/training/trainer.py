"""`train`: fits the ranker to solved questions, and measures it by grouped cross-validation."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold
from tqdm import tqdm

from gaokao_qa.common.probability import Floats, softmax
from gaokao_qa.engine import Engine, signals_of
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.questions.leakage import groups
from gaokao_qa.questions.logic import analyse
from gaokao_qa.score.ranker import Ranker, shipped
from gaokao_qa.score.signals import JUDGED, STRUCTURAL
from gaokao_qa.training.fitting import NETWORKS, Claims, Example, fit_mix

MIN_QUESTIONS = 30
FOLDS = 5


@dataclass
class Training:
    """A ranker, and each example's option probabilities from judges and a mix that had not seen it."""

    ranker: Ranker
    examples: Sequence[Example]
    held_out: list[Floats]

    @property
    def accuracy(self) -> float:
        """By cross-validation."""
        return self._share_right(self.held_out)

    def accuracy_of(self, other: Ranker) -> float:
        """Another ranker's accuracy on the same examples."""
        columns = other.columns_of_each([it.signals for it in self.examples])
        return self._share_right([own @ other.mix for own in columns])

    def _share_right(self, scores: Sequence[Floats]) -> float:
        marks = [it.key == own.argmax() for it, own in zip(self.examples, scores, strict=True)]
        return float(np.mean(marks))


def train(
    engine: Engine, questions: Sequence[Question], *, workers: int | None = 1, progress: bool = False
) -> Training:
    """Add a judge of this bank to the shipped ranker, so that a small bank adjusts it and a large one outweighs it."""
    solved = [it for it in questions if it.answer in it.options and it.is_single_choice]
    families = groups(solved).tolist() if solved else []
    distinct = {family for family, it in zip(families, solved, strict=True) if analyse(it).kind != "ordering"}
    if len(distinct) < MIN_QUESTIONS:
        raise InputError(
            f"training needs {MIN_QUESTIONS} distinct single-choice questions with keys; found {len(distinct)}"
        )
    examples = observe(engine, solved, range(len(solved)), workers, progress)
    trained_on = f"{len(solved):,} questions of a user's bank, on top of: {shipped().trained_on}"
    return fit(examples, families, trained_on, base=shipped(), fold_networks=1, progress=progress)


def observe(
    engine: Engine, questions: Sequence[Question], numbers: Sequence[int], workers: int | None, progress: bool
) -> list[Example]:
    """Each solved question as the ranker sees it through this engine's index."""
    seen = tqdm(engine.map(signals_of, questions, workers), "Retrieving", len(questions), disable=not progress)
    keys = (question.key_place for question in questions)
    return [Example(*example) for example in zip(seen, keys, numbers, strict=True)]


def fit(
    examples: Sequence[Example],
    families: Sequence[int],
    trained_on: str,
    *,
    base: Ranker | None = None,
    without: Collection[str] = (),
    fold_networks: int = NETWORKS,
    progress: bool = False,
) -> Training:
    """The mix is fitted on verdicts about unseen questions, which is what calibrates the confidence.

    The judges that give those verdicts are then discarded, so they may have fewer networks than the one that is kept.
    The judges of `base` may have learnt these very questions, so their weights can only fall.
    """
    base = base or Ranker([], np.array([*STRUCTURAL.values()]), "")
    prior, keys = np.append(base.mix, np.zeros(len(JUDGED))), [example.key for example in examples]
    most, earlier_judges = np.full(len(prior), np.inf), slice(len(STRUCTURAL), len(base.mix))
    most[earlier_judges] = prior[earlier_judges]
    folds = list(GroupKFold(FOLDS).split(keys, groups=[families[example.question] for example in examples]))
    claims = Claims(examples, without)
    columns: dict[int, Floats] = {}
    held_out: dict[int, Floats] = {}
    for seen, unseen in tqdm(folds, "Fitting", disable=not progress):
        judge = claims.fit_judge(seen, fold_networks)
        found = Ranker([*base.judges, judge], prior, "").columns_of_each([examples[at].signals for at in unseen])
        columns |= zip(unseen, found, strict=True)
    for seen, unseen in folds:
        mix = fit_mix([columns[at] for at in seen], [keys[at] for at in seen], prior, most)
        held_out |= {at: softmax(columns[at] @ mix) for at in unseen}
    mix = fit_mix([columns[at] for at in range(len(keys))], keys, prior, most)
    ranker = Ranker([*base.judges, claims.fit_judge(range(len(keys)))], mix, trained_on)
    return Training(ranker, examples, [held_out[at] for at in range(len(keys))])
