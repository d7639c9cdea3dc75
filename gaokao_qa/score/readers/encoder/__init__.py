"""A reader that mixes a method's scores with the verdicts of a small head on BERT."""

from gaokao_qa.score.readers.encoder.reader import EncoderReader

__all__ = ["EncoderReader"]
