"""What users stored with a release opens, whole, in every later one.

v1/ was written by commit c566f6c and is never written again: an index of a small dump, a note, a solved question and
two starter articles; its pages as they were stored; a ranker trained on 60 questions generated from the starter; and
that ranker's log odds for one set of signals.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gaokao_qa import Engine
from gaokao_qa.index.page import Page
from gaokao_qa.index.reader import Index
from gaokao_qa.questions import question_from
from gaokao_qa.questions.logic import analyse
from gaokao_qa.score.ranker import Ranker
from gaokao_qa.score.signals import STRUCTURAL, Signals

V1 = Path(__file__).parent / "v1"
SUBJECT_OF = {
    "郡縣制": "history",
    "秦朝": "history",
    "季风": "geography",
    "民主集中制": "politics",
    "叶绿体": "biology",
    "氧化": "chemistry",
    "惯性": "physics",
    "质数": "math",
    "律诗": "chinese",
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(V1 / "index", tmp_path / "index")


def test_a_version_1_index_holds_every_page_that_it_stored(folder):
    stored = [Page.decode(line) for line in (V1 / "pages.jsonl").read_bytes().splitlines()]
    assert len(stored) > 15 and list(Index(folder).stored_pages()) == stored


def test_a_version_1_index_keeps_its_subjects(folder):
    index = Engine.open(folder).index
    for title, subject in SUBJECT_OF.items():
        page = next(it for it in index.find(title) if index.is_wiki(it))
        assert {it for it in SUBJECT_OF.values() if index.in_domain(page, it)} == {subject}


def test_a_version_1_index_is_searched_in_every_way(folder):
    engine = Engine.open(folder)
    assert "https://zh.wikipedia.org/w/index.php?oldid=109" in [page.url for page in engine.page("秦代")]
    assert [title for page in engine.page("秦") for title, _ in page.senses or []] == ["秦朝", "秦岭"]
    assert engine.search("白石镇的商人")[0].source == "笔记.md"
    assert engine.search("青溪县 茶叶")[0].source == "solved.jsonl"
    assert engine.page("江宁条约")[0].title == "南京条约"


@pytest.mark.parametrize("method", ["best", "paper", "bm25"])
def test_a_version_1_index_and_ranker_answer(folder, method):
    question = {"stem": "秦朝在地方上全面推行", "options": ["分封制", "郡县制", "行省制"]}
    assert Engine.open(folder, model=V1 / "ranker.npz").answer(question, method).answer == "B"


def test_a_version_1_ranker_weighs_its_signals_as_it_did():
    then = json.loads((V1 / "signals.json").read_text("utf-8"))
    logic, inputs = analyse(question_from(then["question"])), np.array(then["inputs"], np.float32)
    signals = Signals(logic, tuple(then["names"]), inputs, np.zeros((3, len(STRUCTURAL))))
    ranker = Ranker.load(V1 / "ranker.npz")
    assert len(ranker.judges) == 2
    for reordered in (signals, replace(signals, names=signals.names[::-1], inputs=inputs[:, ::-1])):
        for part, log_odds in ranker.log_odds(reordered).items():
            assert log_odds == pytest.approx(then["log_odds"][part], abs=1e-3)
