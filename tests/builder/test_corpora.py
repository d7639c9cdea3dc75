import gzip
import json
import sys

import pyarrow
import pytest
from pyarrow.parquet import write_table

from gaokao_qa import Engine, InputError
from gaokao_qa.evaluation import evaluate
from gaokao_qa.questions import read_questions
from index_build.builder import build
from index_build.sources import batch, corpora, read_batches

LINES = '{"id": "doc 1", "contents": "秦朝\\n秦朝推行郡县制。"}\n{"contents": "隋朝开创科举制。", "id": 1840}\n'
ARTICLE = {
    "id": "13",
    "url": "https://zh.wikipedia.org/wiki/%E7%A7%A6",
    "title": "秦",
    "text": "定都咸阳。\n\n二世而亡。",
}


def engine_on(file):
    build([file], file.parent / "index", starter=False)
    return Engine.open(file.parent / "index")


def parquet(folder, rows):
    write_table(pyarrow.Table.from_pylist(rows), folder / "train-00000-of-00006.parquet")
    return folder / "train-00000-of-00006.parquet"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("docs.jsonl", LINES.encode()),
        ("docs.json", LINES.replace("}\n", "}\r\n\r\n").encode("utf-8-sig")),
        ("docs.jsonl.gz", gzip.compress(LINES.encode())),
        ("docs.json", json.dumps([*map(json.loads, LINES.splitlines())], indent=2).encode()),
    ],
    ids=["plain", "windows", "gzip", "list"],
)
def test_id_and_contents(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    engine = engine_on(tmp_path / name)
    assert [(it.title, it.source) for it in engine.search("隋朝")] == [("¶1840¶", name)]
    assert engine.page("¶doc 1¶")[0].text == "秦朝\n秦朝推行郡县制。"
    assert engine.answer({"stem": "1840年", "options": ["甲", "乙"]}, "paper").concepts == []


@pytest.mark.parametrize(
    "line", ['{"contents": "无"}', '{"id": null, "contents": "无"}', '{"id": 3, "contents": 4}', "{"]
)
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "docs.jsonl").write_text(LINES + line, "utf-8")
    with pytest.raises(InputError, match=r"docs\.jsonl:3: "):
        engine_on(tmp_path / "docs.jsonl")


def test_gkmc_is_its_own_corpus_and_gold(tmp_path):
    wind, rain = {"p_id": 7, "content": "季风因海陆热力差异形成。"}, {"p_id": 8, "content": "迎风坡多地形雨。"}
    asked = {"question": "季风的成因是", "A": "海陆热力差异", "B": "洋流", "answer": "A"}
    records = [
        asked | {"id": 1, "paragraph_a": [wind]},
        asked | {"id": 2, "paragraph_a": [wind], "paragraph_b": [rain]},
    ]
    (file := tmp_path / "dataset.json").write_text(json.dumps(records, indent=2, ensure_ascii=False), "utf-8")
    engine = engine_on(file)
    assert (engine.index.size, engine.search("洋流")) == (2, [])
    figures = evaluate(engine, read_questions(file), ["bm25"]).figures
    assert (figures["gold"]["missing"], figures["methods"]["bm25"]["retrieval"]["recall"]) == (0, 0.75)


def test_parquet_keeps_urls_and_licence(tmp_path):
    other = ARTICLE | {"url": "https://zh-classical.wikipedia.org/wiki/x", "title": "汉"}
    engine = engine_on(parquet(tmp_path, [ARTICLE, other]))
    (page,) = engine.page("秦")
    assert (page.text, page.source.licence) == ("定都咸阳。\n二世而亡。", "CC BY-SA 4.0")
    assert page.url == "https://zh.wikipedia.org/wiki?curid=13"
    assert engine.page("汉")[0].url == "https://zh-classical.wikipedia.org/wiki?curid=13"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": "1", "text": "文"}], "no column url, title"),
        ([ARTICLE, ARTICLE | {"url": "https://example.org/a"}], "row 2: the url is not on Wikipedia"),
        ([ARTICLE, ARTICLE | {"title": None}], "row 2: expected"),
    ],
)
def test_other_parquet_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        engine_on(parquet(tmp_path, rows))


def test_parquet_cut_short_or_without_pyarrow(tmp_path, monkeypatch):
    file = parquet(tmp_path, [ARTICLE])
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match="truncated Parquet"):
        engine_on(file)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="--extra parquet"):
        engine_on(file)


def test_large_corpora_come_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "BATCH_BYTES", 500)
    monkeypatch.setattr(corpora, "_ROWS_A_BATCH", 10)
    (tmp_path / "docs.jsonl").write_text(LINES * 20, "utf-8")
    for file in (tmp_path / "docs.jsonl", parquet(tmp_path, [ARTICLE] * 40)):
        sizes = [len(list(pages())) for pages in read_batches(file, lambda _: None)]
        assert sum(sizes) == 40 and max(sizes) <= 10
