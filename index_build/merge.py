"""The second half of a build: chunks become the index's tables."""

from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from threading import Event

import numpy as np
from tqdm import tqdm

from gaokao_qa.index import layout
from gaokao_qa.index.fulltext import COLLECTIONS, OTHER_PASSAGES, PAGES, PHRASES, WIKI_PASSAGES, spaced_bigrams
from gaokao_qa.index.keys import find
from gaokao_qa.index.writer import IndexWriter
from index_build.categories import category_tables
from index_build.chunks import stop_words
from index_build.titles import Titles
from index_build.vector_tables import counts, frequencies, write_vectors

_FLUSH_CHARACTERS = 30_000_000


def merge(writer: IndexWriter, titles: Titles, progress: bool) -> None:
    """Write every table. The trie goes first and alone, because it needs the most memory."""
    writer.trie([title for title in titles.strings() if any(map(str.isalnum, title))] or ["\0"])
    failed = Event()
    with ThreadPoolExecutor(1) as pool:
        fulltext = pool.submit(_write_fulltext, writer, titles, progress, failed)
        try:
            _write_pages(writer, titles)
            _write_vectors(writer, titles)
            fulltext.result()
        finally:
            failed.set()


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


def _write_vectors(writer: IndexWriter, titles: Titles) -> None:
    linked, linking_pages = frequencies(counts(titles, "links"))
    writer.array("title-links", np.append(linking_pages, np.uint32(0))[find(linked, titles.keys)])
    for kind, follow in (("words", False), ("links", True)):
        vocabulary = frequencies(counts(titles, kind, follow_redirects=follow))
        write_vectors(writer, kind, titles.count, counts(titles, kind, follow_redirects=follow), *vocabulary)
    keys, pages_below, domains = category_tables(titles)
    write_vectors(writer, "categories", titles.count, counts(titles, "categories"), keys, pages_below)
    writer.array("domains", domains)


def _write_fulltext(writer: IndexWriter, titles: Titles, progress: bool, failed: Event) -> None:
    collections = {name: writer.fulltext(name) for name in COLLECTIONS}
    passage = waiting = 0
    with tqdm(total=titles.count, desc="Indexing", unit=" pages", disable=not progress) as bar:
        for chunk, kept, numbers in titles.kept():
            if failed.is_set():
                return
            pages = zip(numbers.tolist(), chunk.arrays("is-wiki")[0].tolist(), chunk.json("tokens"), strict=True)
            for number, is_wiki, (title, *passages) in compress(pages, kept.tolist()):
                if passages:
                    collections[PAGES].add(number, whole := " ".join([title, *passages]))
                    collections[PHRASES].add(number, spaced_bigrams(whole))
                    waiting += len(whole)
                for words in passages:
                    collections[WIKI_PASSAGES if is_wiki else OTHER_PASSAGES].add(passage, f"{title} {words}")
                    passage += 1
            if waiting > _FLUSH_CHARACTERS:
                waiting = 0
                for collection in collections.values():
                    collection.flush()
            bar.update(int(kept.sum()))
    for collection in collections.values():
        collection.close()
