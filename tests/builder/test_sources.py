import bz2
import gzip
import json

import docx
import pytest
from dumps import dump_xml

from gaokao_qa import Engine, InputError
from index_build.builder import build

PAGES = {
    "郡縣制": "'''郡縣制'''由[[秦朝]]推行。\n== 影響 ==\n加強集權。[[分類:中國歷史]]",
    "秦朝": "秦朝定都咸阳。",
    "郡县": "#重定向 [[郡縣制#影響]]",
    "Template:模板": "不是条目",
}
XML = dump_xml(PAGES).encode()


def built(tmp_path, files, **options):
    (folder := tmp_path / "sources").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    build([folder], tmp_path / "index", **{"starter": False} | options)
    return Engine.open(tmp_path / "index")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", XML),
        ("a.xml", b'\xef\xbb\xbf<?xml version="1.0"?>\r\n' + XML.replace(b"\n", b"\r\n")),
        ("a.xml.gz", gzip.compress(XML)),
        ("multistream.xml.bz2", b"".join(map(bz2.compress, XML.splitlines(keepends=True)))),
        ("old-schema.xml", XML.replace(b"0.11", b"0.3").replace(b"<ns>0</ns>", b"").replace(b"<ns>10</ns>", b"")),
    ],
    ids=["plain", "windows", "gzip", "multistream", "old schema"],
)
def test_mediawiki(tmp_path, name, content):
    engine = built(tmp_path, {name: content})
    (page,) = engine.page("郡縣")
    assert (engine.index.size, page.title, page.links, page.categories) == (2, "郡縣制", ["秦朝"], ["中國歷史"])
    assert page.text[: page.abstract_end] == "郡縣制由秦朝推行。"
    assert page.url == "https://zh.wikipedia.org/w/index.php?oldid=101"


def test_shards_redirect_to_each_other_and_give_the_date(tmp_path):
    first, second = dump_xml({"秦": "#REDIRECT [[秦朝]]"}), dump_xml({"秦朝": "定都咸阳。"})
    engine = built(
        tmp_path, {"zhwiki-2026-03-01-p1p1.xml": first, "zhwiki-2026-03-01-p2p2.xml": second, "SHA256SUMS": "x"}
    )
    assert engine.page("秦")[0].text == "定都咸阳。"
    assert engine.index.layers[-1].facts["dump_date"] == "2026-03-01"


def test_wikiextractor_and_cirrus(tmp_path):
    url = "https://zh.wikipedia.org/wiki?curid=7"
    cirrus = {"title": "汉朝", "namespace": 0, "text": "汉承秦制。", "version": 9, "redirect": [{"title": "大汉"}]}
    files = {
        "wiki_00": json.dumps({"id": "7", "url": url, "title": "唐朝", "text": "唐朝\n\n定都长安。"}),
        "wiki_01": f'<doc id="8" url="{url}" title="宋朝">\n宋朝\n\n定都开封。\n</doc>\n',
        "cirrus.json.gz": gzip.compress(f'{{"index": {{"_id": "1"}}}}\n{json.dumps(cirrus)}\n'.encode()),
    }
    engine = built(tmp_path, files)
    assert [engine.page(title)[0].text for title in ("唐朝", "宋朝", "大汉")] == [
        "定都长安。",
        "定都开封。",
        "汉承秦制。",
    ]
    assert engine.page("唐朝")[0].url == url


def test_notes_name_their_file(tmp_path):
    document = docx.Document()
    document.add_heading("行省制")
    document.add_paragraph("元朝设立行省。")
    document.save(tmp_path / "a.docx")
    files = {
        "课本.docx": (tmp_path / "a.docx").read_bytes(),
        "讲义.txt": "第3课 军机处\r\n雍正设立军机处。".encode("gb18030"),
        "笔记.md": "# 内阁\n**明成祖**设立内阁。",
        "卡片.jsonl": '[\n {"title": "三司", "text": "三司掌管财政。"}\n]',
    }
    engine = built(tmp_path, files)
    found = [engine.search(query)[0] for query in ("行省", "雍正", "明成祖", "财政")]
    assert [(it.title, it.source, it.url) for it in found] == [
        (title, name, None) for title, name in zip(["行省制", "军机处", "内阁", "三司"], files, strict=True)
    ]
    assert found[2].text == "明成祖设立内阁。"


def test_sections_keep_their_lesson(tmp_path):
    notes = "# 第2课：朱雀新政\n## 一、背景\n国库空虚。\n## 青苗法\n春借秋还。\n### 影响\n负担加重。"
    pages = built(tmp_path, {"a.md": notes}).index.stored_pages()
    assert [(page.title, page.text) for page in pages] == [
        ("朱雀新政", "背景\n国库空虚。"),
        ("青苗法", "朱雀新政\n春借秋还。\n影响\n负担加重。"),
    ]


def test_notes_given_again_replace_their_old_text(tmp_path):
    built(tmp_path, {"a.md": "# 甲\n旧文。", "b.md": "# 乙\n不变。"})
    (tmp_path / "sources/a.md").write_text("# 甲\n新文。", "utf-8")
    (tmp_path / "sources/b.md").rename(tmp_path / "sources/cover.jpg")
    report = build([tmp_path / "index", tmp_path / "sources"], tmp_path / "index", starter=False)
    assert [page.text for page in Engine.open(tmp_path / "index").index.stored_pages()] == ["不变。", "新文。"]
    assert len(report.unread) == 1 and "cover.jpg" in str(report.unread[0])


def test_the_starter_joins_under_its_own_source(tmp_path):
    starter, wiki = built(tmp_path, {"a.xml": XML}, starter=True).page("郡县制")
    assert (wiki.source.name, starter.source.name, starter.url) == ("wikipedia", "starter (model-written)", None)


def test_an_index_rebuilds_from_itself(tmp_path):
    before = list(built(tmp_path, {"a.xml": XML}).index.stored_pages())
    (tmp_path / "sources/a.xml").unlink()
    build([tmp_path / "index"], tmp_path / "index", starter=False)
    assert list(Engine.open(tmp_path / "index").index.stored_pages()) == before


def test_a_bank_keeps_what_its_keys_call_true(tmp_path):
    bank = tmp_path / "bank.txt"
    bank.write_text("1. 关于秦朝，说法错误的是\nA. 推行郡县\nB. 开创科举\n答案：B\n解析：科举始于隋。", "utf-8")
    (page,) = built(tmp_path, {"a.xml": XML}, banks=[bank]).page("bank.txt #1")
    assert "推行郡县" in page.text and "科举始于隋" in page.text and "开创科举" not in page.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", XML[:-20], r"a.xml:\d+: the dump is truncated"),
        ("a.xml.bz2", bz2.compress(XML)[:-20], "truncated"),
        ("a.xml", XML.replace("秦朝定都".encode(), b"<b>"), "a.xml:6: not valid XML"),
        ("a.xml", b'<!DOCTYPE m [<!ENTITY a "aa">]>' + XML, "entities"),
        ("a.jsonl", '{"title": "甲", "text": "乙"}\n{"title": 3}', "a.jsonl:2: "),
        ("a.rar", b"Rar!", "a.rar: not a MediaWiki"),
        ("a.txt", "", "no articles"),
    ],
    ids=["cut", "cut bz2", "broken", "entities", "bad record", "unknown", "empty"],
)
def test_bad_sources_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        built(tmp_path, {name: content})
