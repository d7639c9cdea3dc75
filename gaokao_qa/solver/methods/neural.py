"""A neural tree decoder: beam search over expression trees written in prefix order."""

from pathlib import Path

import numpy as np

from gaokao_qa.solver.expression import Expression, Leaf, from_prefix
from gaokao_qa.solver.features import load_weights
from gaokao_qa.solver.methods.encoding import MAX_STEPS, ROOT, SYMBOLS, Hole, advance, choices
from gaokao_qa.solver.methods.network import Network, State
from gaokao_qa.solver.problem import Problem

BEAM = 12
FLOOR = np.log(1e-4)


class Neural:
    """Proposes the trees that the network finds most probable."""

    def __init__(self, weights: Path) -> None:
        self._network = Network(load_weights(weights / "neural.npz"))

    def propose(self, problem: Problem) -> dict[Expression, float]:
        """Finished trees with their probabilities. Outputs of equal value count as one symbol."""
        symbols = list(dict.fromkeys([*SYMBOLS, *problem.values]))
        outputs = choices(symbols, problem)
        memory, state = self._network.start(problem)
        beam: list[tuple[tuple[Leaf, ...], tuple[Hole, ...]]] = [((), ROOT)]
        scores, previous, finished = np.zeros(1), np.zeros_like(outputs[:1]), {}
        for step in range(MAX_STEPS):
            logs, state = self._network.step(memory, state, previous, np.array([holes[0] for _, holes in beam]))
            totals = scores[:, None] + np.log(np.exp(logs) @ outputs.T + 1e-30)
            grown, kept = [], []
            for flat in np.argsort(-totals, axis=None)[:BEAM]:
                row, column = divmod(int(flat), len(symbols))
                if totals[row, column] < FLOOR:
                    break
                written = (*beam[row][0], symbols[column])
                if holes := advance(beam[row][1], symbols[column], step):
                    grown.append((written, holes))
                    kept.append((row, column))
                else:
                    finished[from_prefix(written)] = float(np.exp(totals[row, column]))
            if not grown:
                break
            rows, columns = np.transpose(kept)
            beam, scores, previous = grown, totals[rows, columns], outputs[columns]
            state = State(*(part[rows] for part in state))
        return finished
