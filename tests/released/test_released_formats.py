"""What users stored with a release opens, whole, in every later one.

v1/ was written by commit c566f6c and is never written again: an index of a small dump, a note, a solved question and
two starter articles; its pages as they were stored; a ranker trained on 60 questions generated from the starter; and
that ranker's log odds for one set of signals.

v2/index.tar.xz was written by 0.2.0 from those pages, less the starter's. Its wiki was built as a large one is, with no
phrase index, and with word counts stored for only some pages.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gaokao_qa import Engine
from gaokao_qa.index.layers import open_layers
from gaokao_qa.index.layout import read_manifest
from gaokao_qa.index.page import STARTER, Page, Source
from gaokao_qa.index.reader import Layer
from gaokao_qa.questions import question_from
from gaokao_qa.questions.logic import analyse
from gaokao_qa.retrieve.quotes import quote_pages
from gaokao_qa.score.ranker import Ranker
from gaokao_qa.score.signals import STRUCTURAL, Signals
from index_build.builder import build
from index_build.contents import list_sources, remove_sources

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
    manifest = read_manifest(folder)
    assert len(stored) > 15 and list(Layer(folder / manifest["data"], manifest).stored_pages()) == stored
    assert own_pages(folder) == [page for page in stored if page.source != STARTER]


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
def test_a_version_1_index_and_ranker_answer(folder, method, monkeypatch):
    monkeypatch.setattr("gaokao_qa.index.locate.starter_layers", list)  # the answer must come from its own pages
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


def own_pages(folder):
    return [page for layer in open_layers(folder).layers for page in layer.stored_pages()]


def test_a_version_1_index_gets_the_current_starter_and_is_not_written_to(folder, starter):
    index = Engine.open(folder).index
    assert index.size == 13 + starter.index.size and len(index.find("南京条约")) == 1
    assert index.layers[0].data.parent == folder
    assert (folder / "manifest.json").read_bytes() == (V1 / "index/manifest.json").read_bytes()


def test_a_starter_at_the_end_of_a_version_1_index_is_found_in_a_few_reads(tmp_path, monkeypatch):
    """That is where the command put it. The layer's files are the same in both formats."""
    pages = [Page(f"页{at}", STARTER if at >= 170 else Source("a.md", "notes"), f"第{at}条。") for at in range(200)]
    build([], tmp_path, pages=pages)
    (facts,) = read_manifest(tmp_path)["layers"]
    manifest = read_manifest(V1 / "index") | {key: facts[key] for key in ("pages", "sources", "data", "sizes")}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    reads, read = [], Layer.page
    monkeypatch.setattr(Layer, "page", lambda layer, number: reads.append(number) or read(layer, number))
    (layer,), has_starter = open_layers(tmp_path)
    assert has_starter and list(layer.numbers()) == list(range(170)) and len(reads) < 12


def test_a_version_1_index_is_changed_without_a_rebuild(folder, tmp_path):
    before, (data,) = own_pages(folder), folder.glob("data-*")
    (tmp_path / "新.md").write_text("# 乌木港\n出口香料。", "utf-8")
    build([folder, tmp_path / "新.md"], folder)
    assert own_pages(folder)[:-1] == before
    remove_sources(["笔记.md"], folder)
    assert data.exists() and not [hit for hit in Engine.open(folder).search("白石镇") if hit.source == "笔记.md"]
    assert [it.name for it in list_sources(folder)] == ["wikipedia", "solved.jsonl", "新.md", STARTER.name]
    remove_sources(["wikipedia"], folder)
    assert not data.exists() and {page.source.name for page in own_pages(folder)} == {"solved.jsonl", "新.md"}


@pytest.mark.parametrize("is_edit", [True, False])
def test_version_1_notes_are_replaced_only_by_an_edit_of_them(folder, tmp_path, is_edit):
    old = "\n".join(page.text for page in own_pages(folder) if page.source.name == "笔记.md")
    (tmp_path / "笔记.md").write_text(f"{old if is_edit else ''}\n季风气候。", "utf-8")
    report = build([tmp_path / "笔记.md"], folder)
    assert (report.replaced, len(report.notices)) == ((["笔记.md"], 0) if is_edit else ([], 1))
    assert len([it for it in list_sources(folder) if it.kind == "notes"]) == (1 if is_edit else 2)


def test_a_version_2_index_holds_every_page_and_is_searched_in_every_way(folder, tmp_path):
    shutil.unpack_archive(V1.with_name("v2") / "index.tar.xz", tmp_path / "v2", filter="data")
    engine = Engine.open(tmp_path / "v2/index")
    assert sorted(map(Page.encode, engine.index.stored_pages())) == sorted(map(Page.encode, own_pages(folder)))
    assert [engine.index.page(page).title for page in quote_pages(engine.index, ["白石镇的商人"])] == ["白石镇"]
    assert "郡縣制" in [engine.index.page(page).title for page in quote_pages(engine.index, ["全国推行"])]
    question = {"stem": "秦朝在地方上全面推行", "options": ["分封制", "郡县制", "行省制"]}
    assert [engine.answer(question, method).answer for method in ("best", "paper", "bm25")] == ["B"] * 3
