"""The second half of a build: chunks become the index's tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import compress, count
from threading import Event

import numpy as np
from tqdm import tqdm

from gaokao_qa.index import layout
from gaokao_qa.index.fulltext import OTHER_PASSAGES, PAGES, PHRASES, WIKI_PASSAGES, FullTextWriter, spaced_bigrams
from gaokao_qa.index.keys import added, find, keys_of
from gaokao_qa.index.writer import IndexWriter
from index_build.categories import category_tables
from index_build.chunks import stop_words
from index_build.titles import Titles
from index_build.vector_tables import counts, frequencies, summed, write_vectors

MOST_WITH_PHRASES = 5_000_000  # characters of a wiki; a phrase index is as large as the XML, and slow to write
_Document = tuple[str, int, str]  # its collection, number and terms


def merge(writer: IndexWriter, titles: Titles, progress: bool) -> None:
    """Write every table. The trie goes first and alone, because it needs the most memory."""
    writer.trie([title for title in titles.strings() if any(map(str.isalnum, title))] or ["\0"])
    stop, has_phrases = Event(), _wiki_characters(titles) <= MOST_WITH_PHRASES
    with ThreadPoolExecutor() as pool, tqdm(total=titles.count, desc="Indexing", disable=not progress) as bar:
        # Phrases take the longest, so they are fed apart and never wait for the other collections.
        phrases = pool.submit(_write_fulltext, writer, [PHRASES], _phrases(titles) if has_phrases else (), stop)
        collections, documents = [PAGES, WIKI_PASSAGES, OTHER_PASSAGES], _words(titles, bar.update)
        words = pool.submit(_write_fulltext, writer, collections, documents, stop)
        try:
            _write_pages(writer, titles)
            _write_links_and_categories(writer, titles)
            if not has_phrases:
                _write_pairs(writer, titles)
            words.result()
            _write_word_vectors(writer, titles)
            phrases.result()
        finally:
            stop.set()


def _wiki_characters(titles: Titles) -> int:
    total = 0
    for chunk, kept, _ in titles.kept():
        spans, is_wiki = chunk.arrays("passages", "is-wiki")
        pages, starts, ends = spans.T
        total += int((ends - starts)[(kept & is_wiki)[pages]].sum())
    return total


def _write_pairs(writer: IndexWriter, titles: Titles) -> None:
    """A pair that is on one page weighs as much as an unknown one, and is left out. A repeated page counts again."""
    tables = (chunk.arrays("pairs", "pair-pages") for chunk, _, _ in titles.kept())
    keys, pages = summed((keys, pages) for keys, pages in tables)
    writer.array("pairs-keys", keys[pages > 1])
    writer.array("pairs-frequency", np.minimum(pages[pages > 1], titles.count))


def _write_pages(writer: IndexWriter, titles: Titles) -> None:
    sizes, passages = [np.zeros(1, np.int64)], []
    for chunk, kept, numbers in titles.kept():
        record_sizes, spans = chunk.arrays("record-sizes", "passages")
        spans = spans[kept[spans[:, 0]]]
        spans[:, 0] = numbers[spans[:, 0]]
        sizes.append(record_sizes[kept])
        passages.append(spans)
    records = ((*chunk.arrays("records", "record-sizes"), kept) for chunk, kept, _ in titles.kept())
    writer.file(layout.RECORDS, (data[kept.repeat(lengths)].tobytes() for data, lengths, kept in records))
    writer.file(layout.STUBS, (chunk.arrays("stubs")[0].tobytes() for chunk, _, _ in titles.kept()))
    writer.file(layout.STOP_WORDS, ["\n".join(stop_words()).encode()])
    writer.array("record-starts", np.concatenate(sizes).cumsum())
    for flag in ("disambiguation", "wiki"):
        writer.array(flag, np.concatenate([chunk.arrays(f"is-{flag}")[0][kept] for chunk, kept, _ in titles.kept()]))
    writer.array("passages", spans := np.concatenate(passages))
    writer.array("passage-starts", spans[:, 0].searchsorted(np.arange(titles.count + 1)))
    writer.array("title-keys", titles.keys)
    writer.array("title-pages", titles.pages)


def _write_links_and_categories(writer: IndexWriter, titles: Titles) -> None:
    linked, linking_pages = frequencies(counts(titles, "links"))
    writer.array("title-links", np.append(linking_pages, np.uint32(0))[find(linked, titles.keys)])
    followed = partial(counts, titles, "links", follow_redirects=True)
    write_vectors(writer, "links", followed(), *frequencies(followed()))
    keys, pages_below, domains = category_tables(titles)
    write_vectors(writer, "categories", counts(titles, "categories"), keys, pages_below)
    writer.array("domains", domains)


def _write_word_vectors(writer: IndexWriter, titles: Titles) -> None:
    """The full-text index has already counted the pages of each word, but for those that are only a title."""
    pages = Counter(dict(writer.vocabulary(PAGES)))
    for chunk, kept, _ in titles.kept():
        for title in filter(None, compress(chunk.json("bare-titles"), kept)):
            pages.update(set(title.split()))
    for word in stop_words():
        pages.pop(word, None)
    keys, frequency = added([(keys_of(pages), np.fromiter(pages.values(), np.uint32))])
    write_vectors(writer, "words", counts(titles, "words"), keys, frequency.astype(np.uint32))


def _tokens(titles: Titles) -> Iterator[tuple[int, bool, list[str]]]:
    """Each page's number, whether it is a wiki's, and the words of its title and then of each passage."""
    for chunk, kept, numbers in titles.kept():
        pages = zip(numbers.tolist(), chunk.arrays("is-wiki")[0].tolist(), chunk.json("tokens"), strict=True)
        yield from compress(pages, kept.tolist())


def _phrases(titles: Titles) -> Iterator[_Document]:
    for number, _, pieces in _tokens(titles):
        if len(pieces) > 1:
            yield PHRASES, number, spaced_bigrams("".join(pieces))


def _words(titles: Titles, progress: Callable[[], object]) -> Iterator[_Document]:
    passage_numbers = count()
    for number, is_wiki, (title, *passages) in _tokens(titles):
        if passages:
            yield PAGES, number, " ".join([title, *passages])
        for words in passages:
            yield WIKI_PASSAGES if is_wiki else OTHER_PASSAGES, next(passage_numbers), f"{title} {words}"
        progress()


def _write_fulltext(writer: IndexWriter, names: list[str], documents: Iterable[_Document], stop: Event) -> None:
    collections = {name: writer.fulltext(name) for name in names}
    for name, number, terms in documents:
        if stop.is_set():
            return
        collections[name].add(number, terms)
    with ThreadPoolExecutor() as pool:
        list(pool.map(FullTextWriter.close, collections.values()))
