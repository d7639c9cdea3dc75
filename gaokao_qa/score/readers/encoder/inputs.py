"""A question as one sequence: `[CLS] stem [SEP] evidence [SEP] claim [SEP] claim [SEP] ...`.

The stem attends to itself, the evidence also to the stem, and each claim to both but to no other claim. Positions
restart at each claim, so the order of the options cannot matter, and the stem and evidence are encoded only once.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from gaokao_qa.answer import Answer
from gaokao_qa.questions.logic import Logic
from gaokao_qa.score.readers.encoder.sentences import best_sentences
from gaokao_qa.score.readers.encoder.wordpiece import Vocabulary

_STEM_START, _STEM_END, _SENTENCE, _EVIDENCE, _CLAIM = 32, 64, 60, 90, 32  # tokens
_SENTENCES = 3
_SHARED = 2  # parts before the first claim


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
