"""The bank's vectors and machines against scikit-learn's, which are slower to import and to train."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from gaokao_qa import read_questions
from gaokao_qa.bank import svm
from gaokao_qa.bank.terms import Vectors, terms

BANK = read_questions(Path(__file__).parents[2] / "examples/bank.csv", need_options=False)
DOCUMENTS = [terms(question.text) for question in BANK]
TOPICS = np.array([question.topic or "" for question in BANK])
HAS_TOPIC = TOPICS[:, None] == np.unique(TOPICS)


def test_vectors_are_sublinear_tf_idf():
    ours, theirs = Vectors(DOCUMENTS[5:]), TfidfVectorizer(analyzer=list, sublinear_tf=True)
    matrix = theirs.fit_transform(DOCUMENTS[5:])
    for document in [*DOCUMENTS[:6], [], ["unknown"]]:
        assert ours.cosines(document) == pytest.approx(matrix @ theirs.transform([document]).toarray()[0])


def test_machines_rank_the_questions_as_liblinear_does():
    matrix = Vectors(DOCUMENTS).matrix
    margins = svm.Machines(matrix, HAS_TOPIC).margins(matrix)
    for ours, has_topic in zip(margins.T, HAS_TOPIC.T, strict=True):
        theirs = LinearSVC(class_weight="balanced", random_state=0).fit(matrix, has_topic).decision_function(matrix)
        assert np.corrcoef(ours, theirs)[0, 1] > 0.97
    assert ((margins > 0) == HAS_TOPIC).all()


def test_with_too_many_weights_only_the_commonest_terms_count(monkeypatch):
    monkeypatch.setattr(svm, "_MOST_WEIGHTS", 4)
    vectors = Vectors([["rare", "a"], ["a"], ["b"], ["b"]])
    machines = svm.Machines(vectors.matrix, np.array([[True, False]] * 2 + [[False, True]] * 2))
    rare, nothing, a, b = machines.margins(vectors.of([["rare"], [], ["a"], ["b"]]))
    assert (rare == nothing).all()
    assert (a.argmax(), b.argmax()) == (0, 1)


def test_a_stored_bank_opens_without_the_learning_libraries():
    program = "import sys; from gaokao_qa.bank import Bank, Finder, reports; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "sqlalchemy" in loaded
    assert not {"sklearn", "scipy"} & set(loaded)
