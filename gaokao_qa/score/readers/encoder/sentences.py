"""Chooses the few sentences that the encoder has time to read."""

from gaokao_qa.answer import Answer
from gaokao_qa.questions.logic import Logic
from gaokao_qa.text import bigrams, fold, sentence_spans, squeeze

_CLAIM_WEIGHT = 1.5  # against the stem
_RANK_DISCOUNT = 0.25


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
