"""What real dumps hold and generated ones do not."""

import bz2

import pytest
from dumps import dump_xml
from typer.testing import CliRunner

from gaokao_qa import Engine, InputError
from gaokao_qa.cli import app
from index_build.builder import build
from index_build.sources import batch
from index_build.wikitext import render

TAGS = ["需要消歧义", "需要消歧義", "需消歧义", "連結消歧義", "Disambiguation needed", "dn", "Needs disambiguation"]


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("place", ["开放[[广州]]{{%s}}等五口。", "开放[[广州]]等五口。\n{{%s|time=2020}}\n"])
def test_a_tag_about_a_link_leaves_an_article(tag, place):
    rendered = render(place % tag)
    assert (rendered.senses, rendered.text) == (None, "开放广州等五口。")


def test_a_template_named_like_a_disambiguation_page_counts_on_its_own_line():
    assert render("* [[甲]]\n{{寺庙消歧义}}").senses and render("* [[甲]]{{人名消歧義}}").senses
    assert render("开放[[广州]]{{某某消歧义}}等五口。").senses is None


def test_the_page_name():
    assert render("{{PAGENAME}}即{{PAGENAMEBASE}}", "盐镇 (宜阳)").text == "盐镇 (宜阳)即盐镇"


@pytest.mark.parametrize("rule", ["T=zh-cn:博弈论;zh-tw:賽局理論|1=%s", "1=%s"])
def test_a_page_is_found_by_its_mainland_words(engine_of, rule):
    note = "{{NoteTA|" + rule % "zh-cn:博弈论;zh-tw:賽局理論" + "}}"
    other = "-{H|zh-cn:博弈论;zh-tw:賽局理論}-他研究賽局理論。"
    engine = engine_of({"賽局理論": f"{note}賽局理論研究策略。", "纳什": other, "盐": "调味。"})
    assert [page.title for page in engine.page("博弈论")] == ["賽局理論"]
    assert {hit.title for hit in engine.search("博弈论")} == {"賽局理論", "纳什"}


def test_the_commonest_dropped_templates_are_reported(tmp_path):
    text = "甲{{某年号}}乙{{某年号}}{{cite web|url=a}}丙{{某样式|丁}}\n{{某表|a=1}}\n{{某导航}}"
    (tmp_path / "a.xml").write_text(dump_xml({"页": text}), "utf-8")
    result = CliRunner().invoke(app, ["build", str(tmp_path / "a.xml"), "--index", str(tmp_path / "index")])
    assert result.stderr == "Unknown templates that were dropped most often: 某年号 (2), 某表 (1)\n"


@pytest.mark.parametrize("batch_bytes", [150, 2**20])
@pytest.mark.parametrize(("name", "pack"), [("a.xml", bytes), ("a.xml.bz2", bz2.compress)])
def test_shards_joined_end_to_end(tmp_path, monkeypatch, name, pack, batch_bytes):
    monkeypatch.setattr(batch, "BATCH_BYTES", batch_bytes)
    other = dump_xml({"丙": "三。"}).replace("zh.wikipedia.org", "wiki.example")
    shards = [dump_xml({"甲": "一。"}), dump_xml({}), '\ufeff<?xml version="1.0"?>\n' + dump_xml({"乙": "二。"}), other]
    (tmp_path / name).write_bytes(b"".join(pack(shard.encode()) for shard in shards))
    build([tmp_path / name], tmp_path / "index", starter=False)
    pages = Engine.open(tmp_path / "index").index.stored_pages()
    assert {page.title: page.source.name for page in pages} == {
        "甲": "wikipedia",
        "乙": "wikipedia",
        "丙": "wiki.example",
    }


@pytest.mark.parametrize("cut", [0, 1])
def test_a_truncated_shard_among_joined_ones_is_refused(tmp_path, cut):
    shards = [dump_xml({"甲": "一。"}), dump_xml({"乙": "二。"})]
    shards[cut] = shards[cut].removesuffix("</mediawiki>\n")
    (tmp_path / "a.xml").write_text("".join(shards), "utf-8")
    with pytest.raises(InputError, match=r"a\.xml:\d+: (not valid XML|the dump is truncated)"):
        build([tmp_path / "a.xml"], tmp_path / "index")
