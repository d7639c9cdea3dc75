"""Template retrieval: reuses the equations of the most similar solved problems."""

from collections.abc import Iterable

import numpy as np

from gaokao_qa.errors import InputError
from gaokao_qa.solver.datasets import Example
from gaokao_qa.solver.expression import Expression
from gaokao_qa.solver.features import ngrams
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.templates import fill_all, to_template

NEIGHBOURS = 5
SHARPNESS = 3


class Retrieval:
    """Cosine of TF-IDF word n-grams, among the solved problems with as many quantities."""

    def __init__(self, examples: Iterable[Example]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        solved = [(example.problem, example.equation) for example in examples if example.equation is not None]
        if not solved:
            raise InputError('retrieval needs solved problems that have an "equation": give a file with --examples')
        self._templates = [to_template(equation, problem) for problem, equation in solved]
        self._sizes = np.array([len(problem.values) for problem, _ in solved])
        self._by_wording = {tuple(problem.words): index for index, (problem, _) in enumerate(solved)}
        self._vectorizer = TfidfVectorizer(analyzer=ngrams, sublinear_tf=True)
        self._postings = self._vectorizer.fit_transform([problem.words for problem, _ in solved]).T.tocsr()

    def propose(self, problem: Problem) -> dict[Expression, float]:
        """The nearest problems' templates, each scored by a power of its best cosine."""
        cosines = (self._vectorizer.transform([problem.words]) @ self._postings).toarray()[0]
        cosines *= self._sizes == len(problem.values)
        nearest = np.argsort(cosines, kind="stable")[-NEIGHBOURS:]
        scores = {self._templates[index]: min(float(cosines[index]), 1) ** SHARPNESS for index in nearest}
        return fill_all({template: score for template, score in scores.items() if score}, problem)

    def recall(self, problem: Problem) -> dict[Expression, float]:
        """The equation of a solved problem that differs in its numbers alone, if there is one."""
        index = self._by_wording.get(tuple(problem.words))
        return {} if index is None else fill_all({self._templates[index]: 1}, problem)
