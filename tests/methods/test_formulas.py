"""Each formula against values worked out here from the page texts, without the product's arithmetic."""

from math import log, sqrt

import pytest
from pytest import approx

from gaokao_qa import Question
from gaokao_qa.index.fulltext import PAGES
from gaokao_qa.methods.paper import Paper, Texts
from gaokao_qa.retrieve.filters import centrality, within_domain

# A title counts among its page's words. N = 3, so idf = ln(4 / df).
CORPUS = {
    "qin": "law law wall [[han|]] [[Category:早期]]",
    "han": "law silk [[qin|]] [[tang|]] [[Category:中国历史]]",
    "tang": "silk poem [[qin|]] [[Category:文学]]",
    "Category:早期": "[[Category:中国历史]]",
}
ONE, TWO, THREE = log(4 / 1), log(4 / 2), log(4 / 3)
QIN = {"qin": THREE, "law": 2 * TWO, "wall": ONE, "han": TWO}
HAN = {"han": TWO, "law": TWO, "silk": TWO, "qin": THREE, "tang": TWO}
TANG = {"tang": TWO, "silk": TWO, "poem": ONE, "qin": THREE}
QUESTION = Question("qin silk", {"A": "tang poem", "B": "wall", "C": "han"})
STEM, A, B, C = {"qin": THREE, "silk": TWO}, {"tang": TWO, "poem": ONE}, {"wall": ONE}, {"han": TWO}


def unit(vector):
    return {term: weight / sqrt(sum(it**2 for it in vector.values())) for term, weight in vector.items()}


def cos(first, second):
    return sum(weight * unit(second).get(term, 0) for term, weight in unit(first).items())


def centre(*vectors):
    return {term: sum(unit(vector).get(term, 0) for vector in vectors) for vector in vectors for term in vector}


def scaled(values):
    return [value / max(values) for value in values]


@pytest.fixture(scope="module")
def engine(engine_of):
    return engine_of(CORPUS)


@pytest.mark.parametrize(
    ("kind", "vectors"),
    [
        ("words", [QIN, HAN, TANG]),
        ("links", [{"han": ONE}, {"qin": TWO, "tang": ONE}, {"qin": TWO}]),
        ("categories", [{"早期": ONE}, {"中国历史": TWO}, {"文学": ONE}]),
    ],
)
def test_centrality(engine, kind, vectors):
    assert centrality(engine.index, [0, 1, 2], kind) == approx([cos(it, centre(*vectors)) for it in vectors])


def test_category_idf_counts_pages_in_subcategories(engine_of):
    index = engine_of(CORPUS | {"tang": "[[Category:文学]][[Category:中国历史]]"}).index
    assert sorted(index.vectors["categories"].row(2).weights) == approx(sorted(unit({"a": ONE, "b": THREE}).values()))


def test_relevance_and_its_sum_with_centrality(engine):
    texts, retrieved, options = Texts(engine.index, QUESTION), [[0, 1], [2], [], [1]], A | B | C
    relevant = [cos(QIN, options), cos(HAN, options) + cos(HAN, STEM), cos(TANG, STEM)]
    central = [cos(it, centre(QIN, HAN, TANG)) for it in (QIN, HAN, TANG)]
    ranked = Paper(domain=False).rank(texts, retrieved)
    both = [a + b for a, b in zip(scaled(relevant), scaled(central), strict=True)]
    assert ranked == approx(dict(enumerate(both)), abs=1e-5)
    assert list(ranked.values()) == sorted(ranked.values(), reverse=True)


def test_scores_and_their_combination(engine):
    score_o, score_s = [cos(it, QIN) for it in (A, B, C)], [cos(STEM, TANG), cos(STEM, B), cos(STEM, HAN)]
    both = [a + b for a, b in zip(scaled(score_o), scaled(score_s), strict=True)]
    for name, expected in (("o", score_o), ("s", score_s), ("both", both)):
        answer = engine.answer(QUESTION, f"paper:quotes=off,domain=off,score={name}")
        assert list(answer.scores.values()) == approx([it / sum(expected) for it in expected], abs=1e-5)


def test_several_pages_count_as_their_centroid_and_none_as_the_text(engine):
    texts = Texts(engine.index, Question("qin silk", {"A": "silk", "B": "wall"}))
    with_pages = Paper().entail(texts, [[0, 1], [], []], [0, 1])["ScoreO"]
    assert with_pages == approx([cos(it, centre(QIN, HAN)) for it in ({"silk": 1}, B)])
    assert Paper().entail(texts, [[0, 1], [], []], [])["ScoreO"] == approx([cos({"silk": 1}, STEM), 0])


def test_bm25(engine):
    def bm25(count, length, pages):
        return (
            log(1 + (3 - pages + 0.5) / (pages + 0.5)) * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / (14 / 3)))
        )

    hits = engine.index.fulltext[PAGES].search(["law", "wall"], 5)
    assert dict(hits) == approx({0: bm25(2, 5, 2) + bm25(1, 5, 1), 1: bm25(1, 5, 2)}, abs=1e-3)
    answer = engine.answer(Question("wall", {"A": "law", "B": "han"}), "bm25:k=1")
    assert answer.scores == approx({"A": 2 / 3, "B": 1 / 3}, abs=1e-5)


def test_the_domain_is_bounded_survives_cycles_and_keeps_the_uncategorised(engine_of):
    pages = {f"页{depth}": f"文[[Category:层{depth}]]" for depth in range(1, 6)} | {"无类": "文"}
    pages |= {f"Category:层{depth}": f"[[Category:层{depth - 1}]]" for depth in range(2, 6)}
    pages |= {"Category:层1": "[[Category:世界歷史]]", "Category:世界歷史": "[[Category:层2]]"}
    index = engine_of(pages).index
    assert within_domain(index, list(range(6)), "history") == [0, 1, 2, 5]
    assert within_domain(index, list(range(6)), "biology") == [5]


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ("quotes=off", {"qin", "han"}),
        ("quotes=off,domain=off", {"qin", "han", "tang"}),
        ("concepts=off,quotes=off", set()),
        ("domain=off,centrality=off,relevance=off,k=1", {"qin"}),
    ],
)
def test_parts_switch_off(engine, settings, kept):
    assert {page["title"] for page in engine.answer(QUESTION, f"paper:{settings}").pages} == kept
