"""The fast libraries against the well-known ones that they replace."""

import ahocorasick
import jieba
from rank_bm25 import BM25Okapi

from gaokao_qa.index.fulltext import PAGES
from gaokao_qa.text import fold, segment, words


def test_segmentation_agrees_with_jieba(starter):
    text = "".join(starter.index.folded(page) for page in range(0, starter.index.size, 40))
    ours, theirs = set(words(text)), {word for word in jieba.cut(text, HMM=False) if word[0].isalnum()}
    assert len(ours & theirs) > 0.99 * len(ours | theirs)


def test_titles_agree_with_pyahocorasick(starter):
    automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
    for page in starter.index.stored_pages():
        if not page.is_category:
            automaton.add_word(fold(page.title))
    automaton.make_automaton()
    text, expected = "".join(starter.index.folded(page) for page in range(0, starter.index.size, 40)), [(0, 0)]
    for start, length in sorted((end + 1 - length, -length) for end, length in automaton.iter(text)):
        if start >= expected[-1][1]:
            expected.append((start, start - length))
    assert starter.index.title_spans(text) == expected[1:] != []


def test_ranking_agrees_with_rank_bm25(starter):
    pages = [starter.index.page(number) for number in range(starter.index.size)]
    oracle = BM25Okapi([segment(f"{page.title} {page.text}") for page in pages], k1=1.2)
    for query in map(segment, ["活字印刷术", "罗斯福新政的措施", "雅典陶片放逐", "一条鞭法与白银"]):
        assert starter.index.fulltext[PAGES].search(query, 1)[0].id == oracle.get_scores(query).argmax()
