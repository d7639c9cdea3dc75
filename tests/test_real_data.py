"""Runs when GAOKAO_QA_DATA names the data folder."""

import re

import pytest

from gaokao_qa import Engine, read_questions
from gaokao_qa.evaluation import evaluate
from index_build.builder import build


@pytest.fixture(scope="module")
def questions(data):
    return [it for name in ("qs-a", "qs-b") for it in read_questions(data / f"questions/{name}.jsonl")]


def test_a_wikipedia_index_answers_every_question(data, questions, tmp_path):
    build([data / "wiki/xml", data / "wiki/text"], tmp_path, starter=False)
    engine = Engine.open(tmp_path)
    for method in ("paper", "bm25", "best"):
        answers = list(engine.answer_all(questions, method))
        assert len(answers) == 299 and all(answer.answer for answer in answers)
        urls = [evidence.url for answer in answers for evidence in answer.evidence]
        assert urls and all(url.startswith("https://zh.wikipedia.org/") for url in urls)


def test_real_wikitext_leaves_no_markup(data, tmp_path):
    build([data / "wiki/xml"], tmp_path, starter=False)
    texts = [page.text for page in Engine.open(tmp_path).index.stored_pages()]
    assert len(texts) >= 23 and re.findall(r"<ref|\[\[|'''|-\{|wikitable|\|thumb", "".join(texts)) == []


def test_evidence_beats_options_only(starter, questions):
    (comparison,) = evaluate(starter, questions, ["best", "best:evidence=off"]).figures["comparisons"]
    assert comparison["gain"] > 0.05 and comparison["p"] < 0.01
