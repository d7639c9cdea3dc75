"""A dense retriever fused with BM25: the worked example of docs/plugins.md."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import sha256
from typing import Any, Literal
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors.numpy import load_file, save_file

from gaokao_qa import Corpus, InputError, Passage, Question
from gaokao_qa.text import fold

Vectors = NDArray[np.float32]
CANDIDATES = 100  # pages taken from each ranking


@dataclass(frozen=True)
class Dense:
    """The fields are the settings, as in `dense:weight=0.5,pages=10`."""

    name = "dense"
    model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # a hub name or a folder
    precision: Literal["float32", "bfloat16"] = "float32"
    weight: float = 0.3  # of the dense ranking; BM25 has the rest
    damping: int = 20
    pages: int = 30

    def __post_init__(self) -> None:
        if not 0 <= self.weight <= 1:
            raise InputError(f"retriever dense: weight cannot be {self.weight}; it can be 0 to 1")

    def retrieve(self, corpus: Corpus, question: Question) -> list[Passage]:
        """Rank pages both ways, fuse the rankings, and give each page's nearest passage."""
        encoder = Encoder(self.model, self.precision)
        passages, vectors = corpus.derived(encoder.encode_corpus)
        if not passages:
            return []
        similarities = vectors @ encoder.encode_question(question.stem, " ".join(question.options.values()))
        nearest: dict[int, Passage] = {}  # by page, the nearest page first
        for at in np.argsort(-similarities).tolist():
            nearest.setdefault(passages[at].page, passages[at])

        hits = corpus.fulltext["pages"].search(corpus.content_words(fold(question.text)), CANDIDATES)
        by_words = [hit.id for hit in hits if hit.id in nearest]
        by_meaning = list(nearest)[:CANDIDATES]
        fused = reciprocal_rank_fusion([(by_words, 1 - self.weight), (by_meaning, self.weight)], self.damping)
        return [nearest[page] for page in fused[: self.pages]]


def reciprocal_rank_fusion(rankings: Sequence[tuple[Sequence[int], float]], damping: int) -> list[int]:
    """Pages by their sum, over the weighted rankings, of weight / (damping + rank)."""
    scores: dict[int, float] = defaultdict(float)
    for ranking, weight in rankings:
        for rank, page in enumerate(ranking, 1):
            scores[page] += weight / (damping + rank)
    return sorted((page for page in scores if scores[page]), key=lambda page: -scores[page])


@cache  # one encoder for each model, so that `Corpus.derived` sees the same function again
class Encoder:
    """Turns texts into unit vectors."""

    def __init__(self, model: str, precision: str) -> None:
        from sentence_transformers import SentenceTransformer  # slow to import

        self._identity = [model, precision]
        try:
            self._model: Any = SentenceTransformer(model, model_kwargs={"dtype": precision})
        except (OSError, ValueError) as error:
            raise InputError(f"retriever dense: cannot load the model {model}: {error}") from None
        self.encode_question = lru_cache(4096)(self._encode_question)

    def encode(self, texts: list[str]) -> Vectors:
        """A row for each text."""
        return np.asarray(self._model.encode(texts, normalize_embeddings=True), np.float32)

    def _encode_question(self, stem: str, options: str) -> Vectors:
        """The two are encoded apart, lest a long stem push the options out of the model's window."""
        return np.asarray(self.encode([stem, options]).mean(axis=0))

    def encode_corpus(self, corpus: Corpus) -> tuple[list[Passage], Vectors]:
        """Every passage and its vector. The vectors are kept on disk, under a hash of the model and the texts."""
        passages = [Passage(*row) for page in corpus.numbers() for row in corpus.passages_of(page).tolist()]
        texts = [corpus.page(page).text[start:end] for page, start, end in passages]
        digest = sha256(json.dumps([self._identity, texts]).encode()).hexdigest()
        kept = user_cache_path("gaokao-dense", ensure_exists=True) / f"{digest}.safetensors"
        if not kept.exists():
            draft = kept.with_suffix(f".{uuid4().hex}")  # another process must not see half a file
            save_file({"vectors": self.encode(texts)}, draft)
            draft.replace(kept)
        return passages, load_file(kept)["vectors"]
