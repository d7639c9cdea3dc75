"""Plug-ins as objects and by entry point, through the library, the CLI, worker processes and HTTP."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest

from gaokao_qa import Answer, Engine, InputError, Passage, Question
from gaokao_qa.cli.readers import reader_or_default
from gaokao_qa.evaluation import evaluate
from gaokao_qa.score.ranker import Ranker, shipped

QUESTION = Question("秦朝在地方上全面推行", {"A": "分封制", "B": "郡县制", "C": "一条鞭法"})
PACKAGE = """
import os
from dataclasses import dataclass, replace
from gaokao_qa import Answer, Passage

@dataclass
class Longest:
    power: float = 1
    def answer(self, corpus, question, explain):
        scores = {label: len(text) ** self.power for label, text in question.options.items()}
        return Answer(scores, explanation=str(os.getpid()))

class Examinations:
    def retrieve(self, corpus, question):
        return [Passage(page, 0, 50) for page in corpus.find("科举制")]

@dataclass
class Contrary:
    boost: float = 1
    def read_all(self, items):
        for question, answer in items:
            least = min(answer.scores, key=answer.scores.get)
            yield replace(answer, scores={label: float(label == least) for label in answer.scores})
"""
ENTRY_POINTS = """
[gaokao_qa.methods]
longest = mine:Longest
best = mine:Longest
broken = absent:Nothing
[gaokao_qa.retrievers]
examinations = mine:Examinations
[gaokao_qa.readers]
contrary = mine:Contrary
"""


class Spy:
    """A plug-in of all three kinds that keeps the questions that it was shown."""

    def __init__(self):
        self.seen = []

    def retrieve(self, corpus, question):
        self.seen.append(question)
        return [Passage(page, 0, 50) for page in corpus.find("行省制")]

    def answer(self, corpus, question, explain):
        self.seen.append(question)
        return Answer({"C": 3, "A": 1})

    def read_all(self, items):
        for question, answer in items:
            self.seen.append(question)
            yield answer


@pytest.fixture(scope="module")
def python(tmp_path_factory, starter):
    """Runs Python with the package above installed."""
    site = tmp_path_factory.mktemp("site")
    (site / "mine.py").write_text(PACKAGE, "utf-8")
    (site / "mine-1.dist-info").mkdir()
    (site / "mine-1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (site / "mine-1.dist-info/entry_points.txt").write_text(ENTRY_POINTS)
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))

    def run(*arguments, questions=1):
        lines = (json.dumps({"id": at, "stem": QUESTION.stem, "options": QUESTION.options}) for at in range(questions))
        command, environment = [sys.executable, *arguments], os.environ | {"PYTHONPATH": path}
        return subprocess.run(command, input="\n".join(lines), env=environment, capture_output=True, encoding="utf-8")

    return run


def answers(python, *options, questions=1):
    done = python("-m", "gaokao_qa", "answer", "-", "--json", *options, questions=questions)
    assert done.returncode == 0, done.stderr
    return list(map(json.loads, done.stdout.splitlines()))


def test_no_plug_in_is_shown_the_key(starter):
    keyed = replace(QUESTION, answer="B", explanation="故选乙", gold_pages=("乙",), extra={"评分": "乙"})
    spy = Spy()
    starter.answer(keyed, spy, reader=spy)
    Engine(starter.index, retriever=spy).answer(keyed)
    assert list(map(asdict, spy.seen)) == [asdict(QUESTION)] * 3


def test_a_methods_scores_become_shares_in_the_options_order(starter):
    answer = starter.answer(QUESTION, Spy(), reader=Spy())
    assert (list(answer.scores.items()), answer.method) == ([("A", 0.25), ("B", 0), ("C", 0.75)], "Spy+Spy")


@pytest.mark.parametrize("scores", [{"E": 1}, {"A": -1, "B": 2}, {"A": float("nan")}])
def test_impossible_scores_are_refused(starter, scores):
    spy = Spy()
    spy.answer = lambda *_: Answer(scores)
    with pytest.raises(InputError, match="method Spy must give"):
        starter.answer(QUESTION, spy)
    spy.read_all = lambda _: [Answer(scores)]
    with pytest.raises(InputError, match="reader Spy must give each"):
        starter.answer(QUESTION, Spy(), reader=spy)


def test_readers_share_one_run_of_the_method_and_cannot_change_its_answers(starter):
    class Meddler:
        def read_all(self, items):
            for _, answer in items:
                answer.scores["B"] = 9
                yield answer

    method = Spy()
    done = evaluate(starter, [replace(QUESTION, answer="B")], [method], readers=[Meddler(), Spy()])
    assert len(method.seen) == 1
    chosen = {name: found[0].answer for name, found in done.answers.items()}
    assert chosen == {"Spy": "C", "Spy+Meddler": "B", "Spy+Spy": "C"}


def test_a_readers_own_answer_is_scaled_and_filled_in(starter):
    spy = Spy()
    spy.read_all = lambda _: [Answer({"C": 1, "B": 3})]
    answer = starter.answer(replace(QUESTION, id="q7"), Spy(), reader=spy)
    assert list(answer.scores.items()) == [("A", 0), ("B", 0.75), ("C", 0.25)]
    assert (answer.id, answer.index) == ("q7", "starter")


def test_a_multi_select_answer_keeps_its_own_probabilities_through_a_reader(starter):
    several = replace(QUESTION, multi_select=True)
    assert starter.answer(several, reader=Spy()).scores == starter.answer(several).scores


@pytest.mark.parametrize("given", [1, 3])
def test_a_reader_must_answer_each_question_once(starter, given):
    spy = Spy()
    spy.read_all = lambda _: [Answer({"A": 1})] * given
    with pytest.raises(InputError, match="exactly one answer for each question"):
        list(starter.answer_all([QUESTION] * 2, Spy(), reader=spy))


def test_a_method_that_declines_is_not_given_the_first_option(starter):
    spy = Spy()
    spy.answer = lambda *_: Answer({}, "unsupported")
    answer = starter.answer(QUESTION, spy)
    assert (answer.answer, answer.status) == (None, "unsupported")


def test_an_object_that_is_no_plug_in_is_named(starter):
    with pytest.raises(InputError, match="object is neither a method nor a retriever"):
        starter.answer(QUESTION, object())


def test_a_plug_in_that_workers_cannot_get_runs_here_unless_workers_are_asked_for(starter):
    class Local(Spy):
        pass

    local = Local()
    assert len(list(starter.answer_all([QUESTION] * 400, local, workers=None))) == len(local.seen) == 400
    with pytest.raises(InputError, match="cannot be sent to worker processes"):
        starter.answer_all([QUESTION] * 400, local, workers=2)


def test_a_method_by_name_in_worker_processes(python):
    found = answers(python, "--method", "longest:power=2", "--workers", "2", questions=200)
    assert [it["id"] for it in found] == list(range(200))
    assert {(it["method"], it["scores"]["C"]) for it in found} == {("longest:power=2", round(16 / 34, 6))}


def test_a_retriever_by_name_alone_and_within_best(python):
    assert [page["title"] for page in answers(python, "--method", "examinations")[0]["pages"]] == ["科举"]
    ways = [[], ["--retriever", "examinations"], ["--method", "best:retriever=examinations"]]
    usual, by_option, by_setting = (answers(python, *options)[0]["scores"] for options in ways)
    assert by_option == by_setting != usual


def test_a_reader_by_name(python):
    (answer,) = answers(python, "--method", "longest", "--reader", "contrary:boost=3")
    assert (answer["answer"], answer["method"]) == ("A", "longest+contrary:boost=3")


def test_a_plug_in_cannot_replace_a_built_in_or_break_the_rest(python):
    assert answers(python)[0]["answer"] == "B"
    refused = python("-m", "gaokao_qa", "answer", "-", "--method", "broken")
    assert "method broken is installed but cannot be loaded" in refused.stderr and "Traceback" not in refused.stderr


def test_a_method_by_name_over_http(python):
    script = """
import sys
from fastapi.testclient import TestClient
from gaokao_qa import Engine
from gaokao_qa.web import create_app
client = TestClient(create_app(Engine.open("starter"), hosts=["testserver"]))
print(client.post("/api/answer?method=longest", content=sys.stdin.read()).json()["answers"][0]["answer"])
print(*client.get("/api/info").json()["methods"])
"""
    done = python("-c", script)
    assert done.stdout.split() == ["C", "best", "paper", "bm25", "longest", "broken", "examinations"], done.stderr


def test_a_ranker_that_names_a_missing_signal_says_so(starter, tmp_path):
    judge = shipped().judges[0]
    renamed = replace(judge, names=np.array(["passages/invented", *judge.names[1:]]))
    Ranker([renamed], shipped().mix, "").save(tmp_path / "ranker.npz")
    with pytest.raises(InputError, match=r"a signal that this release does not have \(passages/invented\)"):
        Engine(starter.index, tmp_path / "ranker.npz").answer(QUESTION)


def test_an_endpoint_without_its_reader_is_not_ignored():
    with pytest.raises(InputError, match="only with --reader llm"):
        reader_or_default(None, "http://localhost/v1", "some-model")
