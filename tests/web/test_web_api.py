import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from web_samples import PAPER, QUESTION, SENTENCE, VERDICTS

from gaokao_qa.explain.keycheck import measured
from gaokao_qa.export import Section, document_bytes, paper_document
from gaokao_qa.questions import question_from, to_record
from gaokao_qa.web.limits import LIMITS

RECORD = to_record(question_from(QUESTION))


def refused(response):
    return response.status_code, response.json()["error"]["message"]


def zipped(content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", content)
    return stream.getvalue()


METHODS = ["best", "paper", "bm25"]


@pytest.mark.parametrize("method", METHODS)
def test_concurrent_clients_get_the_engines_own_answers(plain_client, small_engine, method):
    records = [RECORD | {"id": at, "stem": f"{name}推行的是"} for at, name in enumerate(["秦朝", "西周", "元朝"] * 4)]
    with ThreadPoolExecutor(12) as pool:
        replies = pool.map(lambda it: plain_client.post(f"/api/answer?method={method}", json=it).json(), records)
    assert [it["answers"] for it in replies] == [[small_engine.answer(it, method).to_json()] for it in records]


@pytest.mark.parametrize(
    "body",
    [
        {"content": QUESTION.encode("gb18030")},
        {"json": [RECORD]},
        {"content": document_bytes(paper_document("", [Section("", [question_from(QUESTION)])]))},
        {"files": {"file": ("卷.txt", QUESTION)}},
        {"files": {"text": (None, QUESTION)}},
    ],
)
def test_every_kind_of_body_gives_the_same_scores(plain_client, small_engine, body):
    [answer] = plain_client.post("/api/answer", **body).json()["answers"]
    assert answer["scores"] == small_engine.answer(QUESTION).scores


def test_an_unreadable_question_is_reported_beside_the_rest(client):
    body = f'{json.dumps(RECORD)}\n{{"stem": "没有选项"}}'
    reply = client.post("/api/answer?name=a.jsonl", content=body).json()
    assert len(reply["answers"]) == 1
    assert [error[:10] for error in reply["errors"]] == ["a.jsonl:2:"]
    assert client.post("/api/export/xlsx", content=body).headers["X-Unread"] == "1"


def test_check_gives_verdicts_with_their_measured_worth(client):
    reply = client.post("/api/check", content=PAPER).json()
    assert [(it["key"], it["verdict"]) for it in reply["answers"]] == list(zip("BAC", VERDICTS, strict=True))
    assert reply["measured"] == vars(measured())
    assert refused(client.post("/api/check", content=QUESTION)) == (400, "no question has a key to check")


def test_pages_search_solve_and_info(client):
    assert SENTENCE in client.get("/api/page", params={"title": "郡縣制"}).json()[0]["text"]
    assert client.get("/api/page", params={"title": "郡县制", "source": "wikipedia"}).status_code == 404
    assert client.get("/api/search", params={"q": "诸侯世袭"}).json()[0]["title"] == "分封制"
    assert client.post("/api/solve", json={"text": "x+y=35; 2x+4y=94"}).json()["answer"] == [23, 12]
    info = client.get("/api/info").json()
    assert (info["methods"], info["pages"], info["limits"]) == (list(METHODS), 3, vars(LIMITS))


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (b"PK" * (LIMITS.upload_bytes // 2 + 1), 413, "limit of 10 MB"),
        (b" " * (LIMITS.text_bytes + 1), 413, "limit of 2 MB"),
        (zipped(b" " * (LIMITS.unzipped_bytes + 1)), 400, "limit of 20 MB"),
        (json.dumps([RECORD] * (LIMITS.questions + 1)), 413, "limit of 1,000"),
        ("秦" * LIMITS.question_characters + QUESTION, 400, "limit of 10,000"),
        ("行\n" * (LIMITS.lines + 1), 413, "20,001 lines"),
        (zipped(b"<w:t></w:t></w:p><w:p></w:p>" * (LIMITS.lines + 1)), 413, "20,001 paragraphs"),
        (zipped(b"text" * 99).replace(b"word/", b"ward/", 1), 400, "damaged"),
        (b"", 400, "no question"),
    ],
    ids=["upload", "text", "unzipped", "batch", "question", "lines", "paragraphs", "damaged", "empty"],
)
def test_limits_are_stated_in_the_refusal(client, content, status, message):
    got, said = refused(client.post("/api/answer", content=content))
    assert got == status
    assert message in said


def test_a_body_of_unstated_length_is_limited_too(client):
    chunks = (b"PK" * 2**19 for _ in range(11))
    assert client.post("/api/answer", content=chunks).status_code == 413


@pytest.mark.parametrize("query", ["index=elsewhere", "model=a.npz", "llm_url=x", "method=paper:k=1000"])
def test_a_request_chooses_nothing_but_the_method(client, query):
    response = client.post(f"/api/answer?{query}", content=QUESTION)
    assert (response.status_code, response.json()["error"]["param"]) == (400, query.split("=")[0])


def test_a_path_is_never_opened(client, tmp_path):
    (path := tmp_path / "paper.txt").write_text(PAPER, "utf-8")
    assert "no question" in refused(client.post("/api/answer", params={"name": str(path)}, content=str(path)))[1]


def test_half_a_surrogate_pair_in_an_id_is_refused(client):
    assert "surrogate" in refused(client.post("/api/answer", content=json.dumps(RECORD | {"id": "a\ud800"})))[1]


def test_a_method_in_the_body_is_refused_not_ignored(client):
    assert "?method=bm25" in refused(client.post("/api/answer", json=RECORD | {"method": "bm25"}))[1]
    assert client.post("/api/answer", files={"file": QUESTION.encode()}, data={"method": "bm25"}).status_code == 400


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "school.example", "Origin": "https://school.example"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers, status):
    assert client.post("/api/answer", content=QUESTION, headers=headers).status_code == status


def test_a_failing_reader_is_a_server_error(client):
    assert refused(client.post("/api/answer", content=f"断线{QUESTION}")) == (502, "the reader failed: no connection")
