"""How well a bank's labels can be learned, measured on questions held out from it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MultiLabelBinarizer

from gaokao_qa.bank.classify import FIELDS, Labeller, labels_of
from gaokao_qa.bank.duplicates import duplicate_groups
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question


def measure_labels(questions: Sequence[Question]) -> dict[str, dict[str, Any]]:
    """Each field's scores from stem and options alone, on a 70/30 split of one question from each duplicate group."""
    labelled = [question for question in questions if any(labels_of(question, field) for field in FIELDS)]
    distinct = list(dict(zip(duplicate_groups(labelled), labelled, strict=True)).values())
    if len(distinct) < 10:
        raise InputError("to test on, at least 10 distinct questions need a subject, topic or knowledge points")
    training, test = train_test_split(distinct, test_size=0.3, random_state=0)
    labeller, report = Labeller(training), {}
    for field in labeller.labels:
        if asked := [question for question in test if labels_of(question, field)]:
            guesses = labeller.guess([Question(it.stem, it.options) for it in asked], field)
            report[field] = label_scores([labels_of(it, field) for it in asked], [it.labels for it in guesses], field)
    return report


def label_scores(truth: Sequence[tuple[str, ...]], guessed: Sequence[tuple[str, ...]], field: str) -> dict[str, Any]:
    """Micro-averaged figures, which for a single label all equal accuracy, macro F1, and figures for each label."""
    binarizer = MultiLabelBinarizer().fit([*truth, *guessed])
    true, given = binarizer.transform(truth), binarizer.transform(guessed)
    names, keys = binarizer.classes_.tolist(), ("precision", "recall", "f1")
    pooled = precision_recall_fscore_support(true.ravel(), given.ravel(), average="binary", zero_division=0)
    each = [
        precision_recall_fscore_support(true[:, at], given[:, at], average="binary", zero_division=0)[:3]
        for at in range(len(names))
    ]
    report = {"tested": len(truth), **dict(zip(keys, pooled, strict=False)), "macro_f1": np.mean(each, 0)[2].item()}
    if field != "knowledge_points":
        report["labels"] = {name: dict(zip(keys, row, strict=True)) for name, row in zip(names, each, strict=True)}
        report["confusion"] = confusion_matrix(true.argmax(1), given.argmax(1), labels=range(len(names))).tolist()
    return report
