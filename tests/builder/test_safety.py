import errno
import random
import subprocess
import sys

import pytest
from dumps import dump_xml

from gaokao_qa import Engine, InputError
from gaokao_qa.index.writer import IndexWriter
from index_build import chunks, layering
from index_build.builder import build
from index_build.sources import batch

WORDS = "秦朝 汉朝 郡县 科举 皇帝 丞相 农业 商业 长城 运河 儒家 法家".split()  # noqa: SIM905


@pytest.fixture
def dump(tmp_path, monkeypatch):
    """A dump of many batches."""
    monkeypatch.setattr(batch, "BATCH_BYTES", 2000)
    draw = random.Random(0)
    pages = {a + b: "，".join(draw.choices(WORDS, k=20)) + f"[[{b}{a}]]。" for a in WORDS for b in WORDS}
    (tmp_path / "dump.xml").write_text(dump_xml(pages), "utf-8")
    return tmp_path / "dump.xml"


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.md").write_text("# 旧页\n旧的内容。", "utf-8")
    build([tmp_path / "old.md"], tmp_path / "index", starter=False)
    return tmp_path / "index"


def test_any_worker_count_gives_the_same_answers(dump, tmp_path):
    question = {"stem": "秦朝郡县与“皇帝，丞相”", "options": ["汉朝科举", "农业商业", "长城运河"]}
    answers = []
    for workers in (1, 3):
        build([dump], tmp_path / "index", starter=False, workers=workers)
        engine = Engine.open(tmp_path / "index")
        answers.append([engine.answer(question, method, explain=True) for method in ("best", "paper", "bm25")])
    assert answers[0] == answers[1] and answers[0][1].pages


def test_a_full_disk_leaves_the_old_index_and_the_build_resumes(dump, old, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(IndexWriter, "array", full)
        with pytest.raises(InputError, match="No space left"):
            build([dump], old, starter=False, workers=1)
    assert Engine.open(old).page("旧页")
    monkeypatch.setattr(chunks, "_parts", lambda _: pytest.fail("a finished batch was read again"))
    build([dump], old, starter=False, workers=1)
    assert Engine.open(old).index.size == 145 and len(list(old.iterdir())) == 4


def test_a_killed_build_leaves_the_old_index(dump, old):
    script = "import os, sys; from index_build import builder as b; b.IndexWriter.commit = lambda *_: os._exit(9); "
    assert (
        subprocess.run([sys.executable, "-c", script + "b.build(sys.argv[1:2], sys.argv[2])", dump, old]).returncode
        == 9
    )
    assert Engine.open(old).page("旧页")


def test_a_changed_source_is_not_resumed_from(dump, old, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(layering, "merge", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            build([dump], old, starter=False, workers=1)
    dump.write_text(dump_xml({"新页": "新的内容。"}), "utf-8")
    build([dump], old, starter=False)
    assert Engine.open(old).page("新页")


def test_an_open_engine_outlives_a_rebuild(dump, old):
    engine = Engine.open(old)
    build([dump], old, starter=False, replace=True)
    assert engine.search("内容")[0].title == "旧页"


@pytest.mark.parametrize("name", ["thesis.docx", "manifest.json"])
def test_another_folder_is_left_alone(dump, tmp_path, name):
    (folder := tmp_path / "mine").mkdir()
    (folder / name).write_text("{}")
    with pytest.raises(InputError, match="not an index"):
        build([dump], folder)
    assert [path.name for path in folder.iterdir()] == [name]


def test_two_builds_do_not_share_a_folder(dump, old):
    with IndexWriter.open(old), pytest.raises(InputError, match="another build"):
        build([dump], old)


def test_a_read_only_index_opens_without_writing(old, monkeypatch):
    for lock in old.rglob(".tantivy-*.lock"):
        lock.unlink()
    monkeypatch.setattr("os.access", lambda *_: False)
    assert Engine.open(old).search("内容")[0].title == "旧页"
    assert list(old.rglob("*.lock")) == []


def test_damaged_and_newer_indexes_are_refused(old):
    next(old.glob("data-*/pages.bin")).write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        Engine.open(old)
    (old / "manifest.json").write_text('{"format": "gaokao-qa-index", "version": 99}')
    with pytest.raises(InputError, match="newer"):
        Engine.open(old)


def test_broken_markup_is_reported(tmp_path):
    (tmp_path / "a.xml").write_text(dump_xml({"坏页": "正文" + "{{a|" * 5000}), "utf-8")
    (warning,) = build([tmp_path / "a.xml"], tmp_path / "index", starter=False).warnings
    assert warning.startswith("坏页: 5000 templates")
