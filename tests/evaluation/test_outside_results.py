import json
import random
from dataclasses import dataclass, replace

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import ttest_rel
from typer.testing import CliRunner

from gaokao_qa import Engine, InputError, Question, __version__, plugins
from gaokao_qa.answer import Answer
from gaokao_qa.cli import app
from gaokao_qa.evaluation import evaluate, provenance
from gaokao_qa.evaluation.metrics import paired_means
from gaokao_qa.evaluation.outside import read_predictions
from gaokao_qa.evaluation.report import write_report
from gaokao_qa.index.corpus import Passage
from gaokao_qa.index.reader import Layer
from gaokao_qa.questions.records import to_record
from index_build.builder import build

OPTIONS = {"A": "郡县制", "B": "科举制", "C": "行省制度"}
QUESTIONS = [
    Question("秦始皇在地方推行", OPTIONS, "q 1", "A", gold_pages=("郡县制", "No such page")),
    Question("隋唐以考试选官，称为", OPTIONS, 2, "B", gold_pages=("科举制",)),
    Question("元朝的地方制度（多选）", OPTIONS, 3, "AC", multi_select=True),
]


@dataclass
class Always:  # unhashable, as a dataclass is
    letter: str

    def answer(self, corpus, question, explain):
        return Answer({self.letter: 1.0})


class Exams:
    def retrieve(self, corpus, question):
        (page,) = corpus.find("科举制")
        return [Passage(page, 0, len(corpus.page(page).text))]


def written(path, *lines):
    path.write_text("".join(f"{it if isinstance(it, str) else json.dumps(it)}\n" for it in lines), "utf-8")
    return path


def test_objects_are_columns_and_never_overwrite_each_other(starter, tmp_path):
    first = Always("A")
    done = evaluate(starter, QUESTIONS[:1], ["bm25", first, Always("B"), first, "bm25", Exams()])
    correct = {name: it["correct"] for name, it in done.figures["methods"].items()}
    assert list(correct) == ["bm25", "Always", "Always-2", "Exams"]
    assert (correct["Always"], correct["Always-2"], done.rankings["Exams"]) == (1, 0, [["科举"]])
    write_report(done, tmp_path)
    assert {path.stem for path in tmp_path.glob("*.trec")} == {"bm25", "always", "always-2", "exams"}


@pytest.mark.parametrize("questions", [QUESTIONS, [*QUESTIONS, replace(QUESTIONS[0], id=2)]], ids=["", "shared id"])
def test_a_report_reads_back_to_the_same_figures(starter, tmp_path, questions):
    done = evaluate(starter, questions, ["best", "bm25"])
    write_report(done, tmp_path)
    again = evaluate(starter, questions, predictions=[tmp_path / "predictions.jsonl"]).figures
    assert again == done.figures
    both = evaluate(starter, questions, ["bm25"], runs=[tmp_path / "bm25.trec"]).figures
    assert both["runs"]["bm25-2"]["retrieval"] == both["methods"]["bm25"]["retrieval"]
    assert [(it["gain"], it["p"]) for it in both["retrieval_comparisons"]] == [(0, 1)]


def test_bare_predictions_with_gaps(starter, tmp_path):
    lines = [{"id": "3", "answer": "c, a"}, {"id": 9, "answer": "A"}, {"id": "q 1", "answer": "Ａ"}]
    done = evaluate(starter, QUESTIONS, [Always("B")], predictions=[written(tmp_path / "mine.jsonl", *lines)])
    mine, (unknown, missing) = done.figures["methods"]["mine"], done.figures["warnings"]
    assert (mine["correct"], mine["questions"], mine.keys() & {"calibration", "retrieval"}) == (2, 3, set())
    assert "mine.jsonl:2:" in unknown and unknown.endswith("left out: 9") and missing.endswith("wrong: 2")
    assert [(it["wins"], it["losses"]) for it in done.figures["comparisons"]] == [(1, 2)]
    write_report(done, tmp_path / "out")
    again = evaluate(starter, QUESTIONS, predictions=[tmp_path / "out/predictions.jsonl"])
    assert again.figures["methods"]["mine"] == mine


def test_a_run_agrees_with_trec_eval_and_follows_redirects(starter, tmp_path):
    lines = ["q_1 Q0 秦朝 1 0.5 x", "q_1 Q0 No_such_page 2 7 x", "2 Q0 科举制 1 1 x", "2 Q0 隋朝 2 0 x"]
    qrels = {"q_1": {"郡县制": 1, "No_such_page": 1}, "2": {"科举制": 1}}
    theirs = pytrec_eval.RelevanceEvaluator(qrels, {"set_F", "P_1"}).evaluate(pytrec_eval.parse_run(lines)).values()
    run = written(tmp_path / "run", *(line.replace("科举制", "科舉") for line in lines))
    whole, top = (evaluate(starter, QUESTIONS, runs=[run], depth=depth) for depth in (None, 1))
    assert whole.figures["runs"]["x"]["retrieval"]["f"] == approx(sum(it["set_F"] for it in theirs) / 2, abs=1e-4)
    assert top.figures["runs"]["x"]["retrieval"]["precision"] == sum(it["P_1"] for it in theirs) / 2 == 1
    assert "x, first 1 pages" in write_report(top, tmp_path / "out").read_text("utf-8")


@pytest.mark.parametrize(
    ("kind", "line", "message"),
    [
        ("predictions", {"id": "2", "answer": "A"}, "a second answer.*on line 1"),
        ("predictions", {"id": 3, "answer": "E"}, "'E' is not an option"),
        ("predictions", {"id": 3, "answer": 0}, "0 is not an option"),
        ("predictions", {"id": 3, "prediction": "A"}, "expected an object"),
        ("predictions", {"id": 3, "scores": {"A": -2.5}}, "probability"),
        ("predictions", {"id": 3, "scores": {"A": 0.9, "B": 0.9}}, "sum to 1"),
        ("predictions", {"id": 3, "answer": "B", "scores": {"A": 1}}, "not the highest"),
        ("predictions", {"id": 3, "answer": "A", "method": "other", "topic": "7"}, "no id of other"),
        ("predictions", '{"id": 3,', "not valid JSON"),
        ("runs", "2 Q0 科举制 2 0.5 x", "listed twice.*on line 1"),
        ("runs", "2 0 科举制 1", "expected"),
        ("runs", "2 Q0 隋朝 2 nan x", "expected"),
    ],
)
def test_a_bad_line_is_named(starter, tmp_path, kind, line, message):
    good = "2 Q0 科举制 1 1 x" if kind == "runs" else {"id": 2, "answer": "B"}
    with pytest.raises(InputError, match=f"given:2: .*{message}"):
        evaluate(starter, QUESTIONS, **{kind: [written(tmp_path / "given", good, line)]})


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["A", "b", "", "ok", "title"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["A", "B", "", "title"]), inner),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(["answer", "scores", "confidence", "pages", "status", "method"]), _JSON))
def test_any_record_is_read_or_refused(tmp_path_factory, fields):
    file = written(tmp_path_factory.getbasetemp() / "any.jsonl", {"id": 2} | fields)
    try:
        (column,) = read_predictions(file, QUESTIONS)
    except InputError as error:
        assert "any.jsonl:1: " in str(error)
    else:
        answer = column.results[1].answer
        assert set(answer.answer or "") <= set(OPTIONS) and 0 <= answer.confidence <= 1


def test_the_t_test_agrees_with_scipy():
    draw = random.Random(1)
    first, second = ([draw.random() * top for _ in range(30)] for top in (1, 0.8))
    ours, theirs = paired_means(first, second), ttest_rel(first, second)
    assert ours["p"] == approx(theirs.pvalue, rel=0.01)
    assert ours["interval"] == approx(list(theirs.confidence_interval()), abs=1e-4)


def test_hashes_follow_content_alone(tmp_path, monkeypatch):
    def figures(folder, text, questions=QUESTIONS):
        (tmp_path / folder).mkdir()
        build([written(tmp_path / folder / "notes.md", "# 秦", text)], tmp_path / folder / "index", starter=False)
        return evaluate(Engine.open(tmp_path / folder / "index"), questions, ["bm25"]).figures

    monkeypatch.setattr(provenance, "_WORTH_REMEMBERING", 0)
    here, there = figures("here", "推行郡县制。"), figures("there", "推行郡县制。")
    other = figures("other", "推行分封制。", [replace(QUESTIONS[0], answer="B"), *QUESTIONS[1:]])
    assert here["version"] == __version__
    for name in ("index_hash", "questions_hash"):
        assert here[name] == there[name] != other[name]
    monkeypatch.delattr(Layer, "content")  # the second time, no page is read
    assert provenance.index_hash(Engine.open(tmp_path / "here/index").index) == here["index_hash"]


def test_the_command(tmp_path, monkeypatch):
    named = plugins.named
    monkeypatch.setattr(plugins, "named", lambda name, *kinds: Exams() if name == "exams" else named(name, *kinds))
    mine = written(tmp_path / "mine.jsonl", {"id": 2, "answer": "B"})
    run = written(tmp_path / "a.trec", "2 Q0 科举制 1 1 dense")
    file = written(tmp_path / "questions.jsonl", *map(to_record, QUESTIONS))
    command = ["eval", str(file), "--index", "starter", "--predictions", str(mine), "--run", str(run)]
    result = CliRunner().invoke(app, [*command, "--retriever", "exams", "--json", "--report", str(tmp_path / "out")])
    figures = json.loads(result.stdout)
    assert (result.exit_code, list(figures["methods"]), list(figures["runs"])) == (0, ["best", "mine"], ["dense"])
    assert "counted as wrong: q_1, 3" in result.stderr
    with_it, without = (evaluate(Engine.open("starter", retriever=it), QUESTIONS).figures for it in (Exams(), None))
    assert figures["methods"]["best"] == with_it["methods"]["best"] != without["methods"]["best"]
