import json
import os
import shutil
import sys
import time

import pytest
from dumps import dump_xml
from typer.testing import CliRunner

from gaokao_qa import Engine, InputError
from gaokao_qa.cli import app
from gaokao_qa.index import layers, layout, locate
from gaokao_qa.index.locate import open_index
from index_build import builder, cached
from index_build.builder import build
from index_build.contents import list_sources, remove_sources

STARTER = "starter (model-written)"


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return name

    return write


@pytest.fixture
def wiki(write, tmp_path):
    build([write("dump.xml", dump_xml({"秦朝": "定都咸阳。", "汉朝": "定都长安。"}))], "mine", starter=False)
    return tmp_path / "mine"


def texts(index="mine"):
    return sorted((page.source.name, page.text) for page in open_index(index).stored_pages())


def names(index="mine"):
    return sorted(source.name for source in list_sources(index))


def data_folders(index):
    return {path.name for path in index.glob("data-*")}


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_notes_come_and_go_without_touching_the_wiki(wiki, write):
    alone = data_folders(wiki)
    assert build([write("a.md", "# 白石镇\n盛产茶叶。")], wiki).added == ["a.md"]
    serving = Engine.open(wiki)
    assert alone < data_folders(wiki) and serving.page("秦朝")
    assert remove_sources(["a.md"], wiki).removed == ["a.md"]
    assert data_folders(wiki) == alone and not Engine.open(wiki).page("白石镇")
    assert serving.search("茶叶")[0].source == "a.md"


def test_namesakes_are_both_kept_and_each_replaces_only_itself(write):
    write("历史/笔记.md", "秦灭六国。")
    write("地理/笔记.md", "季风气候。")
    run("build", "历史", "--index", "mine", "--no-starter")
    assert "Added: 地理/笔记.md\n" in run("build", "地理", "--index", "mine")
    write("地理/笔记.md", "洋流。")
    assert "Replaced: 地理/笔记.md\n" in run("build", "地理/../地理/笔记.md", "--index", "mine")
    assert texts() == [("地理/笔记.md", "洋流。"), ("笔记.md", "秦灭六国。")]


def test_namesakes_in_one_build_and_in_banks(write):
    question = "1. 秦朝推行\nA. 郡县\nB. 科举\n答案：A"
    notes = [write(f"{folder}/笔记.md", "同样的话。") for folder in ("甲/上", "乙/上")]
    build(notes, "mine", starter=False, banks=[write(f"{folder}/题.txt", question) for folder in "甲乙"])
    assert names() == ["上/笔记.md", "乙/上/笔记.md", "乙/题.txt", "甲/题.txt"]
    assert Engine.open("mine").page("乙/题.txt #1")
    assert remove_sources(["甲"], "mine").removed == ["上/笔记.md", "甲/题.txt"]


def test_a_folder_of_many_notes_is_one_layer(write, tmp_path):
    notes = {f"{number}/笔记.md": f"第{number}条。" for number in range(50)}
    build([write(name, text) for name, text in notes.items()], "mine", starter=False, workers=2)
    assert texts() == sorted(notes.items()) and len(data_folders(tmp_path / "mine")) == 1
    assert build(["45"], "mine").replaced == ["45/笔记.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only valid names")
def test_names_that_are_not_valid_text_stay_apart(write):
    for subject in ("历史", "地理"):
        build([write(os.fsdecode(f"{subject}.md".encode("gbk")), subject)], "mine", starter=False)
    assert sorted(text for _, text in texts()) == ["历史", "地理"]


def test_moved_notes_are_recognised_by_their_text(write):
    build([write("旧/笔记.md", "秦灭六国，建立郡县。")], "mine", starter=False)
    shutil.rmtree("旧")
    assert build([write("新/笔记.md", "秦灭六国，建立郡县。\n汉承秦制。")], "mine").replaced == ["笔记.md"]
    assert len(texts()) == 1


def test_another_index_brings_its_namesakes(write):
    build([write("甲/笔记.md", "秦灭六国。")], "mine", starter=False)
    build([write("乙/笔记.md", "季风气候。")], "other", starter=False)
    for _ in range(2):
        build(["other"], "mine")
        assert texts() == [("乙/笔记.md", "季风气候。"), ("笔记.md", "秦灭六国。")]


@pytest.mark.parametrize(("cheap", "most"), [(builder._CHEAP_TO_REWRITE, 1), (0, 3)])
def test_layers_stay_few(write, tmp_path, monkeypatch, cheap, most):
    monkeypatch.setattr(builder, "_CHEAP_TO_REWRITE", cheap)
    monkeypatch.setattr(builder, "_MOST_NOTE_LAYERS", 3)
    for number in range(5):
        build([write(f"{number}.md", f"第{number}条。")], "mine", starter=False)
    assert len(data_folders(tmp_path / "mine")) == most and len(texts()) == 5


def test_notes_in_a_large_layer_are_hidden_in_place(write, tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "_CHEAP_TO_REWRITE", 0)
    build([write(f"{name}.md", f"{name}的内容。") for name in "甲乙丙"], "mine", starter=False)
    before = data_folders(tmp_path / "mine")
    remove_sources(["乙.md"], "mine")
    assert data_folders(tmp_path / "mine") == before
    assert {hit.source for hit in Engine.open("mine").search("内容")} == {"甲.md", "丙.md"}


def test_the_choice_of_starter_is_remembered(wiki, write):
    run("build", write("a.md", "茶叶。"), "--index", "mine")
    assert STARTER not in names()
    run("build", "--starter", "--index", "mine")
    run("build", "a.md", "--index", "mine")
    assert names() == ["a.md", STARTER, "wikipedia"]
    assert json.loads(run("sources", "remove", "starter", "--index", "mine", "--json")) == {"removed": [STARTER]}
    listed = [json.loads(line) for line in run("sources", "list", "--index", "mine", "--json").splitlines()]
    assert [(it["name"], it["pages"]) for it in listed] == [("wikipedia", 2), ("a.md", 1)]
    assert "a.md" in run("sources", "list", "--index", "mine")


def test_several_indexes_share_one_starter(wiki, write, starter):
    for name in "ab":
        build([write(f"{name}.md", "茶叶。")], name)
    assert open_index(["a", wiki, "b", "a", "starter"]).size == 2 + 2 + starter.index.size


def test_only_replace_discards(wiki, write):
    assert "Removed: wikipedia" in run("build", write("a.md", "茶叶。"), "--index", "mine", "--replace", "--no-starter")
    assert texts() == [("a.md", "茶叶。")]


def test_a_wiki_is_added_to_unless_it_comes_again_whole(wiki, write):
    assert build([write("dump.xml", dump_xml({"秦朝": "二世而亡。"}))], wiki).replaced == ["wikipedia"]
    assert build([write("more.xml", dump_xml({"秦": "#REDIRECT [[秦朝]]"}))], wiki).merged == ["wikipedia"]
    assert [page.text for page in Engine.open(wiki).page("秦")] == ["二世而亡。"]
    build([write("a.md", "茶叶。")], wiki)
    build([write("new.xml", dump_xml({"唐朝": "定都长安。"}))], wiki, without=["wikipedia"])
    assert texts() == [("a.md", "茶叶。"), ("wikipedia", "定都长安。")]


@pytest.mark.parametrize(("gone", "message"), [(["wikipedia", "b.md"], "b.md: no such"), (["."], "no articles")])
def test_a_refused_removal_changes_nothing(wiki, write, gone, message):
    build([write("a.md", "茶叶。")], wiki)
    with pytest.raises(InputError, match=message):
        remove_sources(gone, wiki)
    assert names() == ["a.md", "wikipedia"]


def test_a_damaged_index_is_not_discarded_unasked(wiki):
    next(wiki.glob("data-*/pages.bin")).unlink()
    with pytest.raises(InputError, match="--replace"):
        build(["dump.xml"], wiki)
    build(["dump.xml"], wiki, replace=True, starter=False)
    assert len(texts()) == 2


def restamp(index, **facts):
    manifest = layout.read_manifest(index)
    manifest["layers"][0] |= facts
    (index / layout.MANIFEST).write_text(json.dumps(manifest), "utf-8")


def test_another_library_version_that_behaves_alike_is_accepted(wiki, caplog):
    restamp(wiki, opencc="1.4.0", segmenter="rjieba 0.2.1")
    assert open_index(wiki).layers[0].data.parent == wiki and not caplog.text


@pytest.mark.parametrize("facts", [{"normaliser": 0}, {"fingerprint": "other"}])
def test_an_index_analysed_otherwise_is_rebuilt(wiki, facts, caplog, monkeypatch):
    restamp(wiki, **facts)
    (layer,) = open_index(wiki).layers
    assert not layers.is_stale(layer.facts) and layer.size == 2 and "rebuilt copy" in caplog.text
    monkeypatch.setattr(locate, "_REBUILT_UNASKED_BYTES", 0)
    with pytest.raises(InputError, match="gaokao-qa build"):
        open_index(wiki)
    build([wiki], wiki)
    assert len(texts()) == 2


@pytest.mark.parametrize(
    ("name", "changed"),
    [("fold", lambda fold: lambda text: fold(text).replace("龘", "龙")), ("cut", lambda _: list)],
)
def test_the_fingerprint_notices_a_change(monkeypatch, name, changed):
    before = layers.text_fingerprint()
    monkeypatch.setattr(layers.text, name, changed(getattr(layers.text, name)))
    assert layers.text_fingerprint.__wrapped__() != before


def test_only_long_unused_cached_indexes_are_pruned(tmp_path, monkeypatch, write):
    monkeypatch.setattr(cached, "cache_folder", lambda: tmp_path)
    days = {"starter-" + "a" * 16: 100, "starter-" + "b" * 16: 30, "model-" + "c" * 16: 100}
    for name, age in days.items():
        for path in (write(f"{name}/manifest.json", "{}"), name):
            os.utime(path, (time.time() - age * 86400,) * 2)
    cached.prune()
    assert [(tmp_path / name).exists() for name in days] == [False, True, True]
