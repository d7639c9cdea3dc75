"""The learned ranker, as plain arrays: judges score each claim, and a linear mix turns that into options' log odds."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaokao_qa.common.ast_lock import read_arrays
from gaokao_qa.common.outputs import Output
from gaokao_qa.common.probability import Floats
from gaokao_qa.errors import InputError
from gaokao_qa.score.ngrams import ngrams
from gaokao_qa.score.signals import JUDGED, STRUCTURAL, Signals
from gaokao_qa.score.tables import table_log_odds

FORMAT, VERSION = "gaokao-qa-ranker", 1
SHIPPED = Path(__file__).parent / "weights" / "ranker.npz"


@dataclass
class Judge:
    """A one-hidden-layer network over the evidence signals, and a linear model over the wording."""

    names: NDArray[np.str_]
    low: Floats  # inputs are clipped to the range seen in training
    high: Floats
    hidden: Floats
    bias: Floats
    output: Floats
    wording: NDArray[Any]

    def __post_init__(self) -> None:
        self._columns = cache(self._places_among)

    def _places_among(self, names: tuple[str, ...]) -> NDArray[np.int64]:
        """Where each of this judge's signals is among those that the engine computes."""
        if missing := [name for name in self.names.tolist() if name not in names]:
            raise InputError(
                f"the ranker weighs a signal that this release does not have ({missing[0]}); "
                "upgrade gaokao-qa, or train the ranker again"
            )
        return np.array([names.index(name) for name in self.names.tolist()], int)

    def columns(self, seen: Sequence[Signals]) -> list[Floats]:
        """For each question, options by JUDGED."""
        inputs = np.concatenate([signals.inputs for signals in seen])[:, self._columns(seen[0].names)]
        evidence = np.maximum(inputs.clip(self.low, self.high) @ self.hidden + self.bias, 0) @ self.output
        rows, ngram_columns, values = ngrams([claim for signals in seen for claim in signals.logic.claims])
        verdicts = np.array([evidence, np.bincount(rows, values * self.wording[ngram_columns])]).T
        edges = pairwise([0, *accumulate(len(signals.inputs) for signals in seen)])
        return [signals.judged(verdicts[start:end]) for signals, (start, end) in zip(seen, edges, strict=True)]


@dataclass
class Ranker:
    """`mix` weighs the STRUCTURAL columns, then each judge's JUDGED columns."""

    judges: list[Judge]
    mix: Floats
    trained_on: str

    def columns(self, signals: Signals) -> Floats:
        """Options by the columns that `mix` weighs."""
        return self.columns_of_each([signals])[0]

    def columns_of_each(self, seen: Sequence[Signals]) -> list[Floats]:
        """`columns` for many questions, which are judged at once."""
        parts = [[signals.structure for signals in seen], *(judge.columns(seen) for judge in self.judges)]
        return [np.concatenate(own, 1) for own in zip(*parts, strict=True)]

    def log_odds(self, signals: Signals) -> dict[str, Floats]:
        """What the evidence and what the wording add to each option's log odds."""
        parts = self.columns(signals) * self.mix
        is_evidence = np.array([name.startswith("evidence") for name in [*STRUCTURAL, *JUDGED * len(self.judges)]])
        by_evidence = parts[:, is_evidence].sum(1) + table_log_odds(signals.logic)
        return {"evidence": by_evidence, "wording": parts[:, ~is_evidence].sum(1)}

    def save(self, path: str | Path | Output) -> None:
        """Write a .npz file."""
        arrays: dict[str, Any] = {"format": FORMAT, "version": VERSION, "mix": self.mix, "trained_on": self.trained_on}
        for at, judge in enumerate(self.judges):
            arrays |= {f"{at}-{part.name}": getattr(judge, part.name) for part in fields(Judge)}
        np.savez_compressed(stream := io.BytesIO(), **arrays)
        Output.of(path, "train").write(stream.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Ranker":
        """Read what `save` wrote."""
        try:
            arrays = read_arrays(path)
            if arrays["format"] != FORMAT:
                raise ValueError(path)
            if arrays["version"] > VERSION:
                raise InputError(f"{path}: from a newer gaokao-qa; upgrade to use it")
            count = (len(arrays["mix"]) - len(STRUCTURAL)) // len(JUDGED)
            judges = [Judge(*(arrays[f"{at}-{part.name}"] for part in fields(Judge))) for at in range(count)]
            return cls(judges, arrays["mix"], str(arrays["trained_on"]))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            raise InputError(f"{path}: not a ranker written by `gaokao-qa train`") from None


@cache
def shipped() -> Ranker:
    """The ranker that comes with the package."""
    return Ranker.load(SHIPPED)
