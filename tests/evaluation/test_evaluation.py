import json
import random
from dataclasses import replace

import pytest
import pytrec_eval
from pytest import approx
from scipy.stats import binomtest
from sklearn.metrics import brier_score_loss

from gaokao_qa import InputError, Question
from gaokao_qa.evaluation import evaluate
from gaokao_qa.evaluation.metrics import accuracy, calibration, paired
from gaokao_qa.evaluation.report import write_report
from gaokao_qa.questions.leakage import groups, without_duplicates_of

OPTIONS = {"A": "郡县制", "B": "科举制", "C": "行省制度"}
QUESTIONS = [
    Question("秦始皇在地方推行", OPTIONS, "q 1", "A", set="QS-A", gold_pages=("郡县制", "不存在的页")),
    Question("隋唐以考试选官，称为", OPTIONS, 2, "B", set="QS-A", gold_pages=("科举制", "科举")),
    Question("<script>alert(1)</script>元朝的地方制度", OPTIONS, 3, "A", set="QS-B"),
    Question("没有选项的题", {}, 4, "郡县制", set="QS-B"),
]


@pytest.fixture(scope="module")
def evaluation(starter):
    return evaluate(starter, QUESTIONS, ["best", "paper", "bm25"])


@pytest.mark.parametrize("seed", range(5))
def test_statistics_agree_with_scipy_and_scikit_learn(seed):
    draw = random.Random(seed)
    first, second = ([draw.random() < rate for _ in range(60)] for rate in (0.6, 0.4))
    assert accuracy(first)["interval"] == approx(
        list(binomtest(sum(first), 60).proportion_ci(method="wilson")), abs=1e-4
    )
    differing = [a for a, b in zip(first, second, strict=True) if a != b]
    assert paired(first, second)["p"] == approx(binomtest(sum(differing), len(differing)).pvalue, rel=0.01)
    stated = [draw.random() for _ in first]
    assert calibration(stated, first)["brier"] == approx(brier_score_loss(first, stated), abs=1e-4)


def test_calibration_by_hand():
    found = calibration([0.95, 0.95, 0.35, 0.35], [True, True, True, False])
    assert found["error"] == approx((0.05 + 0.15) / 2)
    assert (dict(found["coverage"])[0.5], dict(found["coverage"])[1.0]) == (1, 0.75)
    assert paired([True], [True])["p"] == 1


def test_coverage_counts_exactly_that_share():
    marks = [True] * 55 + [False] * 45  # in floating point, 0.55 * 100 is over 55
    assert [0.55, 1.0] in calibration([1 - at / 100 for at in range(100)], marks)["coverage"]


def test_every_question_counts(evaluation):
    best = evaluation.figures["methods"]["best"]
    assert (best["correct"], best["questions"], best["status"]["unsupported"]) == (2, 4, 1)
    assert [it["accuracy"] for it in best["by_set"].values()] == [1, 0]
    assert evaluation.figures["gold"]["missing_titles"] == ["不存在的页"]
    assert len(evaluation.gold[1].pages) == 1  # a redirect and its target


def test_the_experiments_match_the_method(evaluation):
    figures = evaluation.figures
    assert figures["paper"]["scores"]["both"]["correct"] == figures["methods"]["paper"]["correct"]
    for curve, method in (("all three", "paper"), ("BM25", "bm25")):
        assert figures["paper"]["f_by_k"][curve][5] == figures["methods"][method]["retrieval"]["f"]


def test_report_and_trec_eval(evaluation, tmp_path):
    page = write_report(evaluation, tmp_path).read_text("utf-8")
    assert "&lt;script&gt;alert" in page and "<script>alert" not in page and 'src="http' not in page
    assert len([json.loads(line) for line in (tmp_path / "predictions.jsonl").read_bytes().splitlines()]) == 12
    qrels = pytrec_eval.parse_qrel((tmp_path / "gold.qrels").read_text("utf-8").splitlines())
    for method, figures in evaluation.figures["methods"].items():
        run = pytrec_eval.parse_run((tmp_path / f"{method}.trec").read_text("utf-8").splitlines())
        theirs = pytrec_eval.RelevanceEvaluator(qrels, {"set_P", "set_recall", "set_F"}).evaluate(run).values()
        means = [sum(it[measure] for it in theirs) / 2 for measure in ("set_P", "set_recall", "set_F")]
        assert list(figures["retrieval"].values()) == approx(means, abs=1e-4) and means[2] > 0


def test_a_missing_key_is_refused(starter):
    with pytest.raises(InputError, match="none for 2"):
        evaluate(starter, [replace(QUESTIONS[1], answer=None)])


def test_near_duplicates():
    stems = [
        "商鞅在秦国主持变法，废井田，开阡陌，奖励耕战",
        "(2020)商鞅在秦國主持變法,廢井田,開阡陌,其影响是",
        "王安石在北宋推行青苗法和募役法",
    ]
    first, copy, other = (Question(stem, {"A": "甲", "B": "乙"}) for stem in stems)
    assert without_duplicates_of([copy, other], [first]) == [other]
    families = groups([first, copy, other])
    assert families[0] == families[1] != families[2]
