"""How a language model's verdict and the method's scores become one calibrated answer, and how that is fitted."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import orjson

from gaokao_qa.common.files import written_whole
from gaokao_qa.common.probability import Floats, fit_conditional_logit, softmax
from gaokao_qa.errors import InputError
from gaokao_qa.score.ranker import SHIPPED as RANKER
from gaokao_qa.score.readers import models_folder

FORMAT, VERSION = "gaokao-qa-mix", 1
SHIPPED = RANKER.with_name("mixes.json")  # by the beginning of a model's name
_LETTERS = 4  # that have a bias of their own
_METHOD_FLOOR, _MODEL_FLOOR = 1e-3, 1e-4  # so that 0 has a logarithm, and neither can wholly silence the other
_PULL = 4.0  # towards the unfitted weights
_LETTER_LEEWAY = 0.4  # against the others' 1, so that a small bank's run of one key is not taken for a bias
_SKIPPING_LEVELS = (0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6)
_SKIPPING_COST = 0.01  # of log loss, on average over all questions


@dataclass(frozen=True)
class Verdict:
    """A model's probability for each option, and any reasons that it gave with them.

    They come from the letters' odds, from judging the ①②③ statements one by one, or as a vote of 1 for its choice.
    """

    chances: list[float]
    source: Literal["letters", "statements", "vote"] = "letters"
    reasons: str = ""

    @classmethod
    def of(cls, weights: Sequence[float]) -> "Verdict":
        """A model that gives no letter any weight has no opinion."""
        return cls([weight / sum(weights) if any(weights) else 1 / len(weights) for weight in weights])


@dataclass(frozen=True)
class Case:
    """A solved question: the method's probabilities, the model's verdict, and the right option's place."""

    scores: Sequence[float]
    verdict: Verdict
    key: int


@dataclass(frozen=True)
class Mix:
    """softmax(`method` log(score) + `model` log(chance) + the letter's weight).

    `statements` and `vote` take the place of `model` for verdicts from those sources.
    The model is not asked where the method's confidence reaches `sure`. The defaults are for a model of unknown
    quality: the method can overrule it only where it wavers, or where the method is far surer of another option.
    """

    method: float = 0.3
    model: float = 0.5
    statements: float = 0.5
    vote: float = 1.4
    letters: Sequence[float] = (0.0,) * _LETTERS
    sure: float = 0.9

    @property
    def weights(self) -> Floats:
        """Of the `columns`."""
        return np.array([self.method, self.model, self.statements, self.vote, *self.letters])

    def chances(self, scores: Sequence[float] | None, verdict: Verdict) -> Floats:
        """Each option's probability. With no scores, it is the model's alone, without its letter bias."""
        return softmax(columns(scores, verdict) @ self.weights)

    def decide(self, case: Case) -> Floats:
        """What the reader would answer."""
        return np.array(case.scores) if max(case.scores) >= self.sure else self.chances(case.scores, case.verdict)

    def save(self, model: str) -> Path:
        """Keep it as the mix that this model is read with from now on."""
        with written_whole(path := _fitted_path(model)) as file:
            file.write(orjson.dumps({"format": FORMAT, "version": VERSION, "model": model, "mix": self}))
        return path


def columns(scores: Sequence[float] | None, verdict: Verdict) -> Floats:
    """Options by what the mix weighs."""
    chances, nothing = np.array(verdict.chances), np.zeros(len(verdict.chances))
    of_method = nothing if scores is None else np.log(np.maximum(scores, _METHOD_FLOOR))
    said = chances if verdict.source == "vote" else np.log(np.maximum(chances, _MODEL_FLOOR))
    of_model = [said * (verdict.source == source) for source in ("letters", "statements", "vote")]
    letters = np.eye(len(chances), _LETTERS) * (verdict.source != "statements")
    return np.column_stack([of_method, *of_model, letters])


def fit_mix(cases: Sequence[Case]) -> Mix:
    """The likeliest weights, and the lowest confidence from which skipping the model costs next to nothing."""
    right = [np.arange(len(case.scores)) == case.key for case in cases]
    leeway = Mix(1, 1, 1, 1, [_LETTER_LEEWAY] * _LETTERS).weights
    matrices = [columns(case.scores, case.verdict) * leeway for case in cases]
    weights = fit_conditional_logit(matrices, right, Mix().weights / leeway, _PULL) * leeway
    method, model, statements, vote, *letters = weights.round(3).tolist()

    def skipping_from(sure: float) -> tuple[int, float]:
        answers = [(Mix(method, model, statements, vote, letters, sure).decide(case), case.key) for case in cases]
        losses = [-np.log(max(chances[key], _METHOD_FLOOR)) for chances, key in answers]
        return sum(chances.argmax() != key for chances, key in answers), float(np.mean(losses))

    sure = 1.0
    errors, loss = skipping_from(sure)
    for level in _SKIPPING_LEVELS:
        errors_then, loss_then = skipping_from(level)
        if errors_then > errors or loss_then > loss + _SKIPPING_COST:
            break
        sure = level
    return Mix(method, model, statements, vote, letters, sure)


def mix_for(model: str) -> Mix:
    """The mix that the user fitted for a model of this name, else the one shipped for it, else the cautious default."""
    if (path := _fitted_path(model)).exists():
        try:
            stored = orjson.loads(path.read_bytes())
            if stored["version"] > VERSION:
                raise InputError(f"{path}: from a newer gaokao-qa; upgrade to use it")
            mix = Mix(**stored["mix"])
            mix.decide(Case([0.5, 0.5], Verdict([0.5, 0.5]), 0))
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{path}: not a mix written by `gaokao-qa train`; delete it, or train again") from None
        return mix
    plain = model.rpartition("/")[2].lower()
    shipped = orjson.loads(SHIPPED.read_bytes())
    return next((Mix(**mix) for name, mix in shipped.items() if plain.startswith(name)), Mix())


def _fitted_path(model: str) -> Path:
    return models_folder() / "mixes" / f"{hashlib.sha256(ascii(model).encode()).hexdigest()[:16]}.json"
