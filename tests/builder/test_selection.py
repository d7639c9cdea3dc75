"""Building only some subjects' part of a wiki."""

import pytest
from dumps import dump_xml
from typer.testing import CliRunner

from gaokao_qa import InputError
from gaokao_qa.cli import app
from gaokao_qa.index.locate import open_index
from index_build.builder import build
from index_build.sources import batch

PAGES = {
    "秦朝": "推行郡县。[[Category:朝代]]",
    "秦代": "#REDIRECT [[秦朝]]",
    "季风": "随季节变向。[[Category:自然地理]]",
    "季候风": "#REDIRECT [[季风]]",
    "某歌手": "唱歌。[[Category:歌手]]",
    "孤页": "没有分类。",
    "秦": "* [[秦朝]]\n{{disambig}}[[Category:一字消歧义]]",
    "Category:朝代": "[[Category:中國歷史]]",  # after its pages, as in a real dump
}


@pytest.fixture
def dump(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "BATCH_BYTES", 400)
    (tmp_path / "a.xml").write_text(dump_xml(PAGES), "utf-8")
    return tmp_path / "a.xml"


def titles(folder):
    index = open_index(folder)
    return {index.page(number).title for number in index.numbers()}


@pytest.mark.parametrize(
    ("names", "kept"), [(["history"], {"秦朝"}), (["地理"], {"季风"}), (["History，地理"], {"秦朝", "季风"})]
)
def test_only_the_chosen_subjects_are_kept(dump, tmp_path, names, kept):
    (tmp_path / "a.md").write_text("# 笔记\n唱歌。", "utf-8")
    build([dump, tmp_path / "a.md"], tmp_path / "index", starter=False, subjects=names)
    assert titles(tmp_path / "index") == kept | {"孤页", "秦", "笔记"}
    assert bool(open_index(tmp_path / "index").find("秦代")) == ("秦朝" in kept)


def test_an_index_is_cut_down_without_its_dump(dump, tmp_path):
    folder = tmp_path / "index"
    build([dump], folder, starter=False)
    whole = open_index(folder)
    in_domain = {whole.page(it).title for it in whole.numbers() if whole.in_domain(it, "history")}
    result = CliRunner().invoke(app, ["build", str(folder), "--index", str(folder), "--subject", "history"])
    assert titles(folder) == in_domain | {"秦"} and "the index takes" in result.stdout


def test_an_unknown_subject_is_refused_before_anything_is_written(dump, tmp_path):
    with pytest.raises(InputError, match="'music' is not a subject"):
        build([dump], tmp_path / "index", subjects=["music"])
    assert not (tmp_path / "index").exists()
