"""A damaged index is refused or gives the same answers, and is repaired from the pages that survive."""

import json
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from dumps import dump_xml
from typer.testing import CliRunner

from gaokao_qa import Engine, InputError
from gaokao_qa.cli import app
from gaokao_qa.index import integrity, layout, locate
from gaokao_qa.index.layers import open_layers
from gaokao_qa.index.page import Page, Source
from index_build import cached, inputs
from index_build.builder import build
from index_build.contents import list_sources, remove_sources
from index_build.repair import repair, verify

V1 = Path(__file__).parents[1] / "released/v1/index"
WORDS = "秦朝 汉朝 郡县 科举 皇帝 丞相".split()  # noqa: SIM905
QUESTION = {"stem": "秦朝推行“郡县与皇帝”", "options": ["汉朝科举", "丞相", "郡县"]}
NOTE = "# 白石镇\n镇上的商人经营茶叶。"


@pytest.fixture(autouse=True)
def _quick_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    pages = {a + b: f"[[{b}{a}]]推行{a}与{b}。[[Category:{a}历史]]" for a in WORDS for b in WORDS}
    (folder / "a.xml").write_text(dump_xml(pages | {"秦": "#REDIRECT [[秦朝郡县]]"}), "utf-8")
    build([folder / "a.xml"], folder / "index", starter=False)
    return folder / "index"


@pytest.fixture
def index(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "index")


@pytest.fixture
def note(tmp_path):
    (tmp_path / "a.md").write_text(NOTE, "utf-8")
    return tmp_path / "a.md"


def zero_half(path, half=1):
    data = path.read_bytes()
    middle = len(data) // 2
    path.write_bytes(data[:middle].ljust(len(data), b"\0") if half else data[middle:].rjust(len(data), b"\0"))
    return data


def answers(folder):
    engine = Engine.open(folder)
    engine.index.name = "index"
    return [engine.answer(QUESTION, method, explain=True) for method in ("best", "paper", "bm25")]


def stored(folder):
    return sorted(page.encode() for layer in open_layers(folder).layers for page in layer.stored_pages())


@pytest.mark.parametrize("small", [integrity._SMALL_BYTES, 0], ids=["small", "large"])
@pytest.mark.parametrize("half", [0, 1])
def test_with_half_of_any_file_zeroed_it_is_refused_or_right(index, monkeypatch, small, half):
    monkeypatch.setattr(integrity, "_SMALL_BYTES", small)
    right, refused = answers(index), 0
    for path in [path for path in index.rglob("*") if path.is_file()]:
        data = zero_half(path, half)
        assert bool(verify(index).damaged) == (path.read_bytes() != data), path
        try:
            assert answers(index) == right, path
        except layout.Damaged as error:
            refused += 1
            assert "--repair" in str(pickle.loads(pickle.dumps(error)))
        path.write_bytes(data)
    assert refused > 30


@pytest.mark.parametrize("name", ["record-starts.npy", "titles.trie", "phrases/meta.json", "pages/.managed.json"])
def test_repair_gives_the_same_answers(whole, index, name):
    zero_half(next(index.glob(f"data-*/{name}")))
    verdict = repair(index)
    assert verdict.repaired and not verdict.lost and not verify(index).damaged
    assert answers(index) == answers(whole) and list_sources(index) == list_sources(whole)


def test_a_large_file_is_read_whole_once_for_each_change(index, monkeypatch):
    monkeypatch.setattr(integrity, "_SMALL_BYTES", 0)
    monkeypatch.setattr(integrity, "_sample_hash", lambda path: seals[path.relative_to(data).as_posix()][1])
    (data,), seals = index.glob("data-*"), layout.read_manifest(index)["layers"][0]["checksums"]
    read, hash_of = [], integrity._whole_hash
    monkeypatch.setattr(integrity, "_whole_hash", lambda path: read.append(path.name) or hash_of(path))
    open_layers(index)
    (data / "pages.bin").touch()
    open_layers(index), open_layers(index)
    assert read == ["pages.bin"]
    zero_half(data / "pages.bin")
    with pytest.raises(layout.Damaged):
        open_layers(index)


def test_damage_that_keeps_a_large_files_time_is_found_by_sampling(index, monkeypatch):
    monkeypatch.setattr(integrity, "_SMALL_BYTES", 0)
    (path,) = index.glob("data-*/words-keys.npy")
    before = path.stat()
    zero_half(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(layout.Damaged, match="words-keys"):
        open_layers(index)


@pytest.mark.parametrize("half", [0, 1])
def test_lost_pages_are_named_and_the_rest_are_kept(whole, index, note, half):
    zero_half(next(index.glob("data-*/pages.bin")), half)
    with pytest.raises(InputError, match="pages of wikipedia are lost"):
        build([note], index)
    result = CliRunner().invoke(app, ["verify", "--index", str(index), "--repair", "--json"])
    assert (result.exit_code, json.loads(result.stdout)["lost"]) == (1, ["wikipedia"])
    assert len(stored(index)) > 15 and {*stored(index)} < {*stored(whole)}


def test_a_removed_source_stays_removed(tmp_path, monkeypatch):
    monkeypatch.setattr("index_build.builder._CHEAP_TO_REWRITE", 0)
    build([], tmp_path, pages=[Page(name, Source(name, "notes"), "茶叶。") for name in "甲乙丙"], starter=False)
    remove_sources(["乙"], tmp_path)
    next(tmp_path.glob("data-*/titles.trie")).unlink()
    assert repair(tmp_path).repaired and [it.name for it in list_sources(tmp_path)] == ["甲", "丙"]


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("text", [None, "", '{"format": "gaokao-qa-index", "ver', '{"version": 2}', "[]"])
def test_build_adds_to_an_index_whose_manifest_is_damaged(whole, index, note, copies, text):
    for path in [index / layout.MANIFEST, index / layout.MANIFEST_COPY][:copies]:
        path.unlink() if text is None else path.write_text(text)
    assert layout.MANIFEST in verify(index).damaged
    assert len(build([note], index, starter=False).notices) == copies - 1
    assert {*stored(whole)} < {*stored(index)} and not verify(index).damaged


def test_a_version_1_index_with_a_truncated_manifest_is_repaired(tmp_path):
    folder = shutil.copytree(V1, tmp_path / "index")
    before = stored(folder)
    assert (verify(folder).damaged, verify(folder).has_checksums) == ([], False)
    os.truncate(folder / layout.MANIFEST, 100)
    with pytest.raises(InputError, match=r"verify --index .* --repair"):
        Engine.open(folder)
    assert CliRunner().invoke(app, ["verify", "--index", str(folder)]).exit_code == 1
    assert CliRunner().invoke(app, ["verify", "--index", str(folder), "--repair"]).exit_code == 0
    assert stored(folder) == before and open_layers(folder).starter and verify(folder).has_checksums


@pytest.mark.parametrize("pattern", ["*/*.idx", "*/*.pos", "pages.bin", "*.zst", "words-*", "*.txt", "*.trie"])
def test_damage_to_a_version_1_index_is_seen_without_checksums(tmp_path, pattern):
    folder = shutil.copytree(V1, tmp_path / "index")
    for path in folder.glob(f"data-*/{pattern}"):
        data = zero_half(path)
        with pytest.raises(layout.Damaged):
            open_layers(folder)
        path.write_bytes(data)


def test_a_version_1_term_that_only_a_dropped_page_had_is_no_damage(tmp_path):
    folder = shutil.copytree(V1, tmp_path / "index")
    (data,) = folder.glob("data-*")
    for part, last in (("keys", 2**64 - 1), ("frequency", 0)):
        table = np.load(data / f"words-{part}.npy")
        np.save(data / f"words-{part}.npy", np.append(table, table.dtype.type(last)))
    sizes = {path.name: path.stat().st_size for path in data.glob("words-*")}
    assert integrity.damaged_files(data, {"sizes": sizes}) == []


def test_a_damaged_starter_in_the_cache_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    files = inputs.starter_files()[:1]
    monkeypatch.setattr(inputs, "starter_files", lambda: files)
    monkeypatch.setattr(locate.subprocess, "run", lambda command, **_: cached.build_cached(command[-1]) or ran)
    ran = locate.subprocess.CompletedProcess([], 0)
    (first,) = locate.starter_layers()
    size = first.size
    zero_half(first.data / "words-keys.npy")
    (second,) = locate.starter_layers()
    assert second.size == size and second.data != first.data
