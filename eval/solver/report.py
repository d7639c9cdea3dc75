"""Scores every method on the evaluation sets and writes eval/results/solver.json."""

import json
import platform
from pathlib import Path
from typing import Any

from gaokao_qa.solver import Solver, read_examples
from gaokao_qa.solver.evaluation import score
from gaokao_qa.solver.features import WEIGHTS

from .corpus import (
    EVALUATION_FILES,
    SELECTION_SIZES,
    data_file,
    evaluation_examples,
    generated,
    split,
    without_near_duplicates,
)

RESULTS = Path(__file__).parents[1] / "results" / "solver.json"


def main() -> None:
    """Retrieval draws on the training set, which holds no near-duplicate of a scored problem."""
    training, selection = split()
    published = [example for name in SELECTION_SIZES for example in read_examples(data_file(name))]
    solvers = {method: Solver(method) for method in ("hybrid", "neural", "classifier", "search")}
    solvers["hybrid, never declining"] = Solver(min_confidence=0)
    solvers |= {"retrieval": Solver("retrieval", training), "hybrid with examples": Solver("hybrid", training)}
    results: dict[str, Any] = {
        "machine": f"{platform.machine()}, one thread, Python {platform.python_version()}",
        "weights_bytes": sum(path.stat().st_size for path in WEIGHTS.iterdir()),
        "training_files": len(published),
        "near_duplicates_dropped": len(published) - len(without_near_duplicates(published, evaluation_examples())),
        "training": len(training),
        "generated": len(generated()),
        "selection": len(selection),
    }
    for name in EVALUATION_FILES:
        examples = read_examples(data_file(name))
        results[name] = {method: score(solver, examples) for method, solver in solvers.items()}
    RESULTS.parent.mkdir(exist_ok=True)
    RESULTS.write_text(json.dumps(results, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
