"""`python -m eval.train_subjects` fits the subject recogniser to the training banks and the embedded articles."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from eval.bank.data import math23k
from eval.banks import parts
from gaokao_qa.engine import Engine
from gaokao_qa.score.ngrams import ngrams
from gaokao_qa.score.subjects import COLUMNS, RECOGNISED, WEIGHTS
from gaokao_qa.syllabus import lessons

_MATH_PROBLEMS = 3000
_STEP = 1 / 16  # weights are rounded to this, so that the file is small


def main() -> None:
    """Xiezhi's subjects are noisy, so only its history questions count."""
    questions = [it for it in parts()["training"] if it.set != "xiezhi" or it.subject == "history"]
    questions += math23k("train")[0][:_MATH_PROBLEMS]
    corpus = Engine.open("starter").index
    articles = [page for page in map(corpus.page, corpus.numbers()) if page.lesson]
    labelled = [(it.text, str(it.subject)) for it in questions]
    labelled += [(line, lessons()[page.lesson].subject) for page in articles for line in page.text.split("\n")]
    texts, subjects = zip(*labelled, strict=True)
    rows, columns, values = ngrams(texts)
    matrix = sparse.csr_array((values, (rows, columns % COLUMNS)), (len(texts), COLUMNS))
    model = LogisticRegression(C=3, fit_intercept=False, class_weight="balanced", max_iter=300)
    model.fit(matrix, [RECOGNISED.index(subject) for subject in subjects])
    np.savez_compressed(WEIGHTS, weights=(np.round(model.coef_.T / _STEP) * _STEP).astype(np.float16))


if __name__ == "__main__":
    main()
