"""Trains the template classifier and the tree search's two scoring models."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import typer
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from gaokao_qa.solver.datasets import Example
from gaokao_qa.solver.expression import Expression, Node, unknowns
from gaokao_qa.solver.features import WEIGHTS, Array, Vocabulary
from gaokao_qa.solver.methods.classifier import model_name, template_features
from gaokao_qa.solver.methods.search import FORMS, MAX_SLOTS, form_features, join_features
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.templates import chain_terms, normalise, to_template

from .corpus import generated, split

MIN_TEMPLATE_COUNT, MIN_FEATURE_COUNT, MIN_WEIGHT = 4, 4, 0.03
Samples = dict[str, list[tuple[list[str], str]]]


def fit(samples: list[tuple[list[str], str]], strength: float) -> dict[str, Array]:
    """The arrays of one LinearModel, with its smallest weights dropped."""
    vocabulary = Vocabulary.count((features for features, _ in samples), MIN_FEATURE_COUNT)
    rows = [sorted(set(vocabulary.ids(features)) - {0}) for features, _ in samples]
    ends = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((np.ones(ends[-1], np.float32), np.concatenate(rows), ends), (len(rows), len(vocabulary)))
    model = LogisticRegression(C=strength, tol=1e-3, max_iter=150).fit(matrix, [label for _, label in samples])
    weights = csr_array(np.where(abs(model.coef_) < MIN_WEIGHT, 0, model.coef_).T)
    return {
        "vocabulary": vocabulary.hashes,
        "classes": model.classes_,
        "bias": model.intercept_,
        "data": weights.data.astype(np.float16),
        "indices": weights.indices,
        "indptr": weights.indptr,
    }


def template_samples(examples: list[Example]) -> Samples:
    """Each problem under its model, labelled with its template if that recurs."""
    labelled = [(e.problem, to_template(e.equation, e.problem)) for e in examples if e.equation and e.problem.values]
    counts = Counter((model_name(problem), template) for problem, template in labelled)
    samples: Samples = defaultdict(list)
    for problem, template in labelled:
        if counts[model_name(problem), template] >= MIN_TEMPLATE_COUNT:
            samples[model_name(problem)].append((template_features(problem), template))
    return samples


def forms(tree: Expression, problem: Problem) -> Iterator[tuple[int, str]]:
    """The slot and form of each quantity in a tree."""
    if not isinstance(tree, Node):
        yield from ((slot, "q") for slot, value in enumerate(problem.values) if value == tree)
    elif tree.op in FORMS and tree.left == Fraction(1) and tree.right in problem.values and 1 not in problem.values:
        yield from ((slot, tree.op) for slot, _ in forms(tree.right, problem))
    else:
        yield from (*forms(tree.left, problem), *forms(tree.right, problem))


def joins(tree: Expression, problem: Problem) -> Iterator[tuple[tuple[int, int], str]]:
    """The operator at which each pair of quantities meets; in a-b-c, b and c meet at +."""
    if not isinstance(tree, Node) or tree.op == "^":
        return
    chain, terms = chain_terms(tree)
    for (inverse, one), (other_inverse, other) in combinations(terms, 2):
        for (first, _), (second, _) in product(forms(one, problem), forms(other, problem)):
            join = chain[0] if inverse == other_inverse else chain[1] + "r" * (inverse == (first < second))
            yield (min(first, second), max(first, second)), join
    for _, term in terms:
        yield from joins(term, problem)


def search_samples(examples: list[Example]) -> Samples:
    """Forms and joins from the arithmetic problems that use no quantity twice."""
    samples: Samples = {"form": [], "join": []}
    for example in examples:
        problem = example.problem
        if example.equation is None or unknowns(example.equation) or len(problem.values) > MAX_SLOTS:
            continue
        tree = normalise(example.equation, problem)
        used = list(forms(tree, problem))
        if len(used) == len(labels := dict(used)):
            slots = range(len(problem.values))
            samples["form"] += [(form_features(problem, slot), labels.get(slot, "unused")) for slot in slots]
            samples["join"] += [(join_features(problem, *pair), join) for pair, join in joins(tree, problem)]
    return samples


def main(output: Path = WEIGHTS) -> None:
    """Writes classifier.npz and search.npz."""
    training = split()[0] + generated()
    for name, collect, strength in (("classifier", template_samples, 0.5), ("search", search_samples, 0.2)):
        arrays: dict[str, Any] = {}
        for model, samples in collect(training).items():
            arrays |= {f"{model}/{key}": array for key, array in fit(samples, strength).items()}
            print(f"{name} {model}: {len(samples)} samples, {len(arrays[f'{model}/classes'])} classes", flush=True)
        np.savez_compressed(output / f"{name}.npz", **arrays)


if __name__ == "__main__":
    typer.run(main)
