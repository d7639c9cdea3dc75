"""The HTML that the server renders, and the exported files."""

import io

import lxml.html
import openpyxl
import pytest
from web_samples import MARKUP, PAPER, QUESTION, SENTENCE, dictated

from gaokao_qa.export import chinese
from gaokao_qa.questions import parse_questions


def tree(response):
    return lxml.html.fromstring(response.text)


def test_concepts_and_quotes_are_marked_without_changing_the_text(client):
    page = tree(client.post("/results", content=QUESTION))
    [stem] = page.find_class("stem")
    assert (stem.text_content(), stem.xpath("mark/text()")) == (QUESTION.split("\n")[0], ["全面推行"])
    assert [it.text_content() for it in page.find_class("options")[0].find_class("concept")] == [
        "分封制",
        "郡县制",
        "行省制",
    ]


def test_evidence_is_credited_to_its_own_source_and_opens_in_place(client):
    starter, wiki = tree(client.post("/results", content=QUESTION)).xpath("//cite")
    assert starter.text_content() == "《郡县制》模型撰写"
    assert wiki.xpath("a/@href")[1] == "https://zh.wikipedia.org/w/index.php?oldid=7"
    [link] = starter.xpath("a/@href")
    article = client.get(link)
    assert tree(article).xpath("//mark/text()") == [SENTENCE]
    assert "模型撰写" in article.text
    assert "wikipedia" not in article.text


def test_markup_in_questions_names_and_articles_stays_text(client):
    record = {"id": MARKUP, "stem": MARKUP, "options": [MARKUP, "乙", "丙", "丁"]}
    for response in (
        client.post("/results", json=record),
        client.post("/results", params={"name": MARKUP}, content="?"),
        client.post("/api/export/html", params={"name": MARKUP}, json=record),
        client.get("/page", params={"title": "分封制", "quote": MARKUP}),
        client.get("/page", params={"title": MARKUP}),
        client.get("/search", params={"q": f"分封制{MARKUP}"}),
    ):
        assert MARKUP in tree(response).text_content()
        assert not tree(response).xpath("//img")
    assert "javascript:" not in client.get("/page", params={"title": "行省制"}).text


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"%PDF-1.7", "读不了 PDF"),
        (b"\xd0\xcf\x11\xe0", "另存为不加密"),
        (b"\x89PNG\0\0", "图片请先转成文字"),
        ("只有题干", "没有找到选项"),
        (PAPER.replace("C．行省制", "C．", 1), "第 1 题（秦朝在地方上“全面推行”…）：有一个选项没有文字"),
        (b" " * (2**21 + 1), "内容太多"),
        ("秦" * 10_000 + QUESTION, "超过了 10000 字"),
        (f"断线{QUESTION}", "阅读模型没有响应"),
    ],
    ids=range(8),
)
def test_errors_come_with_advice_in_chinese(client, content, advice):
    assert advice in tree(client.post("/results", content=content)).find_class("problem")[0].text


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"status": "no_evidence"}, "没有找到依据"),
        ({"scores": {"A": 0.4, "B": 0.3, "C": 0.3}}, "把握不足一半"),
        ({"decided_by": "wording"}, "措辞"),
        ({"kind": "negative"}, "不成立"),
    ],
)
def test_weak_answers_say_so(change, said):
    assert not chinese.cautions(dictated())
    assert said in "".join(chinese.cautions(dictated(**change)))


def test_shares_are_not_called_probabilities(plain_client):
    page = tree(plain_client.post("/results?method=paper", content=PAPER))
    assert "得分占比" in page.find_class("choice")[0].text
    assert [it.text for it in page.find_class("verdict")] == ["未核对"] * 3


def test_the_sheet_holds_no_formula_and_reads_back_with_the_papers_keys(client):
    content = client.post("/api/export/xlsx", content=PAPER.replace("秦朝", "=秦朝")).content
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(content)).active for cell in row]
    assert [cell.data_type for cell in cells if str(cell.value).startswith("=")] == ["s"] * 3
    assert [cell.row for cell in cells if cell.value == "建议复核"] == [3]
    assert [question.answer for question in parse_questions(content).questions] == list("BAC")


def test_the_saved_page_needs_no_server(client):
    page = tree(client.post("/api/export/html", content=PAPER))
    assert len(page.find_class("card")) == 3
    assert {link for *_, link, _ in page.iterlinks()} == {"https://zh.wikipedia.org/w/index.php?oldid=7"}
