"""A question as one sequence: `[CLS] stem [SEP] evidence [SEP] claim [SEP] claim [SEP] ...`.

The stem attends to itself, the evidence also to the stem, and each claim to both but to no other claim. Positions
restart at each claim, so the order of the options cannot matter, and the stem and evidence are encoded only once.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from gaokao_qa.answer import Answer
from gaokao_qa.questions.logic import Logic
from gaokao_qa.text import bigrams, fold, sentence_spans, squeeze

_WORD = re.compile(r"[a-z0-9]{1,40}|\S")
_PLAIN = str.maketrans("“”‘’—–―…", "\"\"''---.")  # the vocabulary lacks these
_STEM_START, _STEM_END, _SENTENCE, _EVIDENCE, _CLAIM = 32, 64, 60, 90, 32  # tokens
_SENTENCES = 3
_SHARED = 2  # parts before the first claim
_CLAIM_WEIGHT = 1.5  # against the stem
_RANK_DISCOUNT = 0.25


class Vocabulary:
    """BERT's tokeniser, over folded text: the pieces of a vocab.txt, numbered by line."""

    def __init__(self, path: Path) -> None:
        self._numbers = {piece: at for at, piece in enumerate(path.read_text("utf-8").split("\n"))}
        self.start, self.end, self._unknown = (self._numbers[name] for name in ("[CLS]", "[SEP]", "[UNK]"))

    def encode(self, text: str) -> list[int]:
        """Each Han character or sign is a token; letters and digits are cut into the longest known pieces."""
        return [token for word in _WORD.findall(fold(text).translate(_PLAIN)) for token in self._pieces(word)]

    def _pieces(self, word: str, mark: str = "") -> list[int]:
        for end in range(len(word), 0, -1):
            if (number := self._numbers.get(mark + word[:end])) is not None:
                return [number, *self._pieces(word[end:], "##")]
        return [self._unknown] if word else []


@dataclass
class Input:
    """`parts` numbers each token's part: 0 for the stem, 1 for the evidence, then the claims."""

    tokens: Tensor
    positions: Tensor
    parts: Tensor

    @classmethod
    def of(cls, vocabulary: Vocabulary, logic: Logic, answer: Answer) -> "Input":
        """A long stem loses its middle; the evidence and the claims lose their ends."""
        stem = vocabulary.encode(logic.stem)
        del stem[_STEM_START:-_STEM_END]
        sentences = best_sentences(logic, answer)[:_SENTENCES]
        evidence = [token for text in sentences for token in vocabulary.encode(text)[:_SENTENCE]][:_EVIDENCE]
        claims = [vocabulary.encode(claim)[:_CLAIM] for claim in logic.claims]
        pieces = [[*piece, vocabulary.end] for piece in ([vocabulary.start, *stem], evidence, *claims)]
        shared = sum(map(len, pieces[:_SHARED]))
        return cls(
            torch.tensor([token for piece in pieces for token in piece]),
            torch.tensor([*range(shared), *(shared + at for piece in pieces[_SHARED:] for at in range(len(piece)))]),
            torch.tensor([part for part, piece in enumerate(pieces) for _ in piece]),
        )

    @property
    def in_claim(self) -> Tensor:
        """Which tokens are in BERT's second segment."""
        return self.parts >= _SHARED

    def mask(self) -> Tensor:
        """Tokens by tokens, to add to the attention scores."""
        reader = self.parts[:, None]
        return torch.where((self.parts == reader) | (~self.in_claim & (self.parts < reader)), 0.0, -torch.inf)

    def pooling(self) -> Tensor:
        """Claims by tokens: the mean over each claim, without its [SEP]."""
        is_word = self.parts == self.parts.roll(-1)
        members = (self.parts == torch.arange(_SHARED, int(self.parts[-1]) + 1)[:, None]) & is_word
        return members / members.sum(1, keepdim=True).clamp(min=1)


def best_sentences(logic: Logic, answer: Answer) -> list[str]:
    """The cited sentences and those of the passages, by the bigrams that they share with the stem and with a claim."""
    ranks = {evidence.text: 1 for evidence in answer.evidence}
    for rank, passage in enumerate(answer.context):
        for start, end in sentence_spans(passage.text, 0, len(passage.text)):
            sentence = passage.text[start:end].strip()
            ranks[sentence] = min(rank, ranks.get(sentence, rank))
    stem = _bigrams(logic.stem)
    claims = [_bigrams(claim) - stem for claim in logic.claims]

    def merit(sentence: str) -> tuple[float, str]:
        held = _bigrams(sentence)
        shared = len(held & stem) + _CLAIM_WEIGHT * max(len(held & claim) for claim in claims)
        return shared / (len(held) + 20) ** 0.5 / (1 + _RANK_DISCOUNT * ranks[sentence]), sentence

    return sorted(ranks, key=merit, reverse=True)


def _bigrams(text: str) -> set[str]:
    return set(bigrams(squeeze(fold(text))))
