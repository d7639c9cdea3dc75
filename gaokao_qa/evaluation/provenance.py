"""Hashes that tell whether two evaluations used the same index and questions, on any machine."""

from collections.abc import Sequence
from contextlib import suppress

import orjson
from xxhash import xxh3_128, xxh3_128_hexdigest

from gaokao_qa.common.files import cache_folder, written_whole
from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.reader import Layer
from gaokao_qa.questions import Question

_WORTH_REMEMBERING = 10_000  # pages


def questions_hash(questions: Sequence[Question]) -> str:
    """Of what the figures depend on, in order; not of the file's format or of its other fields."""
    rows = [
        [str(it.id), it.stem, it.options, it.multi_select, it.answer, it.subject, it.set, it.gold_pages]
        for it in questions
    ]
    return xxh3_128_hexdigest(orjson.dumps(rows))


def index_hash(corpus: Corpus) -> str:
    """Of each layer's pages, redirects and stop words; not of where, when or by how many processes it was built."""
    return xxh3_128_hexdigest("".join(map(_layer_hash, corpus.layers)).encode())


def _layer_hash(layer: Layer) -> str:
    """A data folder never changes and its name is unique, so a large one is read once and its hash remembered."""
    key = xxh3_128_hexdigest(ascii([layer.data.name, layer.hidden]).encode())
    note = cache_folder() / "hashes" / key
    with suppress(OSError):
        return note.read_text("ascii")
    content = xxh3_128("\n".join(sorted(layer.stop_words)).encode())
    for piece in layer.content():
        content.update(piece)
    if layer.size > _WORTH_REMEMBERING:
        with suppress(OSError), written_whole(note) as file:
            file.write(content.hexdigest().encode())
    return content.hexdigest()
