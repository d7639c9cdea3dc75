"""Layers, and layers with hidden pages, against the same visible pages built as one index."""

import pickle
import random
import shutil
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import Mock, patch

import numpy as np
import pytest
from pytest import approx

from gaokao_qa.common.subjects import SUBJECT_WORDS
from gaokao_qa.index import fulltext, keys
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.fulltext import COLLECTIONS, PAGES, PHRASES
from gaokao_qa.index.page import Page, Source
from gaokao_qa.index.reader import Layer
from gaokao_qa.index.vectors import cosine
from gaokao_qa.index.writer import IndexWriter
from gaokao_qa.text import bigrams
from index_build.chunks import make_chunk
from index_build.merge import merge
from index_build.titles import Titles

WORDS = bigrams("皇帝农业商业战争条约改革革命科举丞相长城运河瓷器丝绸铁路议会宪法工厂海军货币赋税")[::2]
LETTERS = "甲乙丙丁"
TITLES = ["".join(letters) for length in (1, 2, 3, 4) for letters in product(LETTERS, repeat=length)]
CATEGORIES = ["中国历史", "自然地理", "人物", "制度"]
SOURCES = {"wiki": 30, "old": 12, "notes": 8, "tiny": 1}  # pages
# The sources in each layer; one marked - is hidden.
ARRANGEMENTS = {
    "split": [["wiki"], ["old"], ["notes"], ["tiny"]],
    "hidden": [["wiki", "-old", "notes", "-tiny"]],
    "hidden-in-second": [["notes"], ["-old", "wiki"], ["tiny"]],
    "mostly-hidden": [["-wiki", "old"], ["-tiny"], ["notes"]],
}


def random_pages(rng, name, even):
    """With `even`, every page has as many words and characters as any other, so every average length is the same."""
    source = Source(name, "wiki" if name == "wiki" else "notes")
    favourites = [rng.random() ** 3 for _ in WORDS]
    pages = []
    for title in rng.sample(WORDS if even else TITLES[:120], min(SOURCES[name], len(WORDS))):
        text = "，".join(rng.choices(WORDS, favourites, k=12 if even else rng.randint(5, 120))) + "。"
        links, categories = rng.sample(TITLES[:30], 3), rng.sample(CATEGORIES, rng.randint(0, 2))
        pages.append(Page(title, source, text, links=links, categories=categories))
    return [*pages, Page(rng.choice(TITLES[120:]), source, redirect=pages[0].title)]


def layer_of(folder, pages, hidden=()):
    """These pages as one layer, wikis and notes together, as the first release built them."""
    with IndexWriter.open(folder) as writer, patch("os.fsync"):
        titles = Titles([make_chunk((writer.scratch / "all.npz", lambda: pages))])
        merge(writer, titles, progress=False)
        sources = [vars(source) for source in dict.fromkeys(page.source for page in pages)]
        facts = writer.finish_layer({"pages": titles.count, "sources": sources})
        writer.commit([facts], starter=False)
    layer = Layer(folder / facts["data"], facts)
    ranges = [[number, number + 1] for number in layer.numbers() if layer.page(number).source.name in hidden]
    return Layer(layer.data, layer.facts | {"hidden": ranges, "hidden_sources": list(hidden)})


class Pair(NamedTuple):
    layered: Corpus
    whole: Corpus
    in_whole: dict  # a page's number in `layered` to that in `whole`
    rng: random.Random


def make_pair(folder, arrangement, seed, even):
    rng = random.Random(seed)
    pages = {name: random_pages(rng, name, even) for name in SOURCES}
    layers = []
    for at, names in enumerate(ARRANGEMENTS[arrangement]):
        held = [page for name in names for page in pages[name.lstrip("-")]]
        layers.append(layer_of(folder / str(at), held, [name[1:] for name in names if name[0] == "-"]))
    visible = [page for names in ARRANGEMENTS[arrangement] for name in names for page in pages.get(name, [])]
    with patch.object(fulltext, "_FEW_HIDDEN", 5):
        layered, whole = Corpus(layers, "layered"), Corpus([layer_of(folder / "whole", visible)], "whole")
    return Pair(layered, whole, dict(zip(layered.numbers(), range(whole.size), strict=True)), rng)


@pytest.fixture(scope="module", params=ARRANGEMENTS)
def pair(request, tmp_path_factory):
    return make_pair(tmp_path_factory.mktemp("layers"), request.param, 1, even=False)


@pytest.fixture(scope="module", params=ARRANGEMENTS)
def even_pair(request, tmp_path_factory):
    return make_pair(tmp_path_factory.mktemp("layers"), request.param, 0, even=True)


def scores(pair, name, hits):
    """Hits in `layered`, by page or passage of `whole`."""
    if name in (PAGES, PHRASES):
        return {pair.in_whole[hit.id]: hit.score for hit in hits}
    passages = [pair.layered.passage(hit.id) for hit in hits]
    return {it._replace(page=pair.in_whole[it.page]): hit.score for it, hit in zip(passages, hits, strict=True)}


def whole_scores(pair, name, hits):
    return {hit.id if name in (PAGES, PHRASES) else pair.whole.passage(hit.id): hit.score for hit in hits}


def test_same_pages(pair):
    layered, whole, in_whole, _ = pair
    assert (layered.size, layered.sources) == (whole.size, whole.sources)
    assert sorted(map(Page.encode, layered.stored_pages())) == sorted(map(Page.encode, whole.stored_pages()))
    for page, same in in_whole.items():
        assert (layered.page(page), layered.is_wiki(page)) == (whole.page(same), whole.is_wiki(same))
        assert layered.in_domain(page, "history") == whole.in_domain(same, "history")
        assert layered.passages_of(page).tolist() == [[page, *row[1:]] for row in whole.passages_of(same).tolist()]
    for page in set(range(-1, len(layered.is_disambiguation) + 1)) - in_whole.keys():
        with pytest.raises(IndexError):
            layered.page(page)


def test_same_frequencies(pair):
    layered, whole, _, _ = pair
    terms = [*WORDS, *TITLES, *CATEGORIES, *bigrams("".join(WORDS))]
    for name in COLLECTIONS:
        ours, theirs = layered.fulltext[name], whole.fulltext[name]
        assert (ours.size, *map(ours.frequency, terms)) == (theirs.size, *map(theirs.frequency, terms))
    for kind in whole.vectors:
        assert layered.vectors[kind].frequencies(terms).tolist() == whole.vectors[kind].frequencies(terms).tolist()
    linking = [sum(title in page.links for page in whole.stored_pages()) for title in TITLES]
    assert layered.link_counts(TITLES).tolist() == whole.link_counts(TITLES).tolist() == linking


def test_same_titles(pair):
    layered, whole, in_whole, rng = pair
    assert [[in_whole[page] for page in pages] for pages in layered.titled(TITLES)] == whole.titled(TITLES)
    for _ in range(300):
        text = "".join(rng.choices(LETTERS + "的", k=rng.randint(0, 30)))
        assert layered.title_spans(text) == whole.title_spans(text), text


def test_same_cosines(pair):
    layered, whole, in_whole, rng = pair
    for kind, terms in {"words": WORDS + TITLES[:20], "links": TITLES[:40], "categories": CATEGORIES}.items():
        ours, theirs, text = layered.vectors[kind], whole.vectors[kind], rng.choices(terms, k=12)
        vectors = [(ours.row(page), theirs.row(same)) for page, same in in_whole.items()]
        vectors.append((ours.of_terms(text), theirs.of_terms(text)))
        for (one, same_one), (other, same_other) in combinations(vectors, 2):
            assert cosine(one, other) == approx(cosine(same_one, same_other), abs=1e-5)


def test_same_bm25_where_average_lengths_agree(even_pair):
    for name, _ in product(set(COLLECTIONS) - {PHRASES}, range(30)):
        words = even_pair.rng.choices(WORDS, k=4)
        found = scores(even_pair, name, even_pair.layered.fulltext[name].search(words, 999))
        assert found == approx(
            whole_scores(even_pair, name, even_pair.whole.fulltext[name].search(words, 999)), abs=2e-4
        )


def test_same_phrase_scores_where_average_lengths_agree(even_pair):
    for _ in range(60):
        runs = [bigrams("".join(even_pair.rng.choices(WORDS, k=2))) for _ in range(3)]
        found = scores(even_pair, PHRASES, even_pair.layered.fulltext[PHRASES].containing_most(runs, 999))
        assert found == approx(dict(even_pair.whole.fulltext[PHRASES].containing_most(runs, 999)), abs=2e-4)


@pytest.mark.parametrize("seed", range(2))
def test_same_bm25_whatever_the_lengths_if_nothing_is_hidden(tmp_path, seed):
    layered, whole, _, rng = make_pair(tmp_path, "split", seed, even=False)
    for name, _ in product(COLLECTIONS, range(30)):
        words = rng.choices(WORDS, k=4)
        found, wanted = (dict(corpus.fulltext[name].search(words, 999)) for corpus in (layered, whole))
        assert found == approx(wanted, abs=2e-4) != {}


def test_layers_are_searched_where_links_cannot_be_made(even_pair, monkeypatch):
    monkeypatch.setattr(Path, "symlink_to", Mock(side_effect=PermissionError))
    apart = Corpus(even_pair.layered.layers, "apart")
    for _ in range(30):
        words = even_pair.rng.choices(WORDS, k=4)
        found, wanted = (dict(corpus.fulltext[PAGES].search(words, 999)) for corpus in (apart, even_pair.layered))
        assert found == approx(wanted, abs=2e-4) != {}


def test_near_bm25_where_average_lengths_differ(pair):
    """The same documents are found, and their scores are off by under 5% on average."""
    errors = []
    for name, _ in product(sorted(set(COLLECTIONS) - {PHRASES}), range(30)):
        words = pair.rng.choices(WORDS, k=4)
        found = scores(pair, name, pair.layered.fulltext[name].search(words, 999))
        wanted = whole_scores(pair, name, pair.whole.fulltext[name].search(words, 999))
        assert found.keys() == wanted.keys()
        errors += [abs(found[it] / wanted[it] - 1) for it in wanted]
    assert np.mean(errors) < 0.05


def test_a_short_list_is_the_start_of_the_long(pair):
    for name, limit, _ in product(COLLECTIONS, (1, 3), range(30)):
        words, search = pair.rng.choices(WORDS + TITLES[:20], k=4), pair.layered.fulltext[name].search
        assert search(words, limit) == search(words, 999)[:limit]


def test_most_quotations(pair):
    layered, whole, in_whole, rng = pair
    for _ in range(100):
        runs = [bigrams("".join(rng.choices(WORDS, k=rng.randint(1, 3)))) for _ in range(rng.randint(1, 4))]
        found, wanted = (corpus.fulltext[PHRASES].containing_most(runs, 999) for corpus in (layered, whole))
        assert {in_whole[hit.id] for hit in found} == {hit.id for hit in wanted}


def test_a_layer_counts_once_and_survives_pickling(pair, tmp_path):
    layered, first = pair.layered, pair.layered.layers[0]
    copy = Layer(shutil.copytree(first.data, tmp_path / first.data.name), first.facts)
    for same in (Corpus([*layered.layers, first, copy], "twice"), pickle.loads(pickle.dumps(layered))):
        assert (same.identity, list(same.numbers())) == (layered.identity, list(layered.numbers()))
        assert same.fulltext[PAGES].search(WORDS, 5) == Corpus(layered.layers, "").fulltext[PAGES].search(WORDS, 5)
    changed = Corpus([Layer(first.data, first.facts | {"hidden": [[0, 1]]}), *layered.layers[1:]], "layered")
    assert len({layered.identity, changed.identity, pair.whole.identity}) == 3


def test_a_tally_adds_large_tables_to_small():
    large = (np.arange(300_000, dtype=np.uint64), np.full(300_000, 5, np.uint32))
    small = [(np.array([7, 2**63], np.uint64), np.array(counts)) for counts in ([-2, 1], [1, 1])]
    assert keys.Tally([large, *small]).of(np.array([7, 8, 2**63, 2**62], np.uint64)).tolist() == [4, 5, 2, 0]


def test_subject_bits_never_move(tmp_path):
    stored = ["history", "geography", "politics", "biology", "chemistry", "physics", "math", "chinese"]
    assert {subject: bit for bit, subject in enumerate(stored)} == keys.SUBJECT_BITS
    assert SUBJECT_WORDS.keys() == keys.SUBJECT_BITS.keys()
    pages = [Page(it, Source("a", "notes"), "正文。", categories=[SUBJECT_WORDS[it]]) for it in stored]
    layer = layer_of(tmp_path, pages)
    assert np.load(layer.data / "domains.npy").tolist() == [1, 2, 4, 8, 16, 32, 64, 128]
    assert [[it for it in stored if layer.in_domain(page, it)] for page in range(8)] == [[it] for it in stored]
