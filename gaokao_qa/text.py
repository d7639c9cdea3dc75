"""The one normaliser and segmenter, shared by the builder and the engine."""

import codecs
import re
import unicodedata
from functools import lru_cache

import numpy as np
import opencc
import rjieba
from numpy.typing import NDArray

NORMALISER_VERSION = 1
HAN = "\u3400-\u9fff\U00020000-\U0002fa1f"
_NOT_WORD = re.compile(r"[\W_]+")
_NOT_HAN = re.compile(f"[^{HAN}]+")
_SENTENCE = re.compile(r"[^\s。！？][^。！？\n]*[。！？]*[”」』）]*")
# Pairs that OpenCC tells apart only by context, and corner brackets.
_ALSO = dict(zip("著藉瞭妳牠祂「」『』", "着借了你它他“”‘’", strict=True))
# Simplified words that folding respells, which the segmenter's dictionary would otherwise miss.
_RESPELT = "乾隆 乾坤 乾嘉 著名 著作 著作权 著述 著称 著书 显著 卓著 土著 名著 巨著 专著 论著 原著 编著 慰藉 狼藉"


def text_versions() -> dict[str, object]:
    """What an index's derived tables depend on."""
    from importlib.metadata import version

    return {"normaliser": NORMALISER_VERSION, "opencc": version("opencc"), "segmenter": f"rjieba {version('rjieba')}"}


def codes(text: str) -> NDArray[np.uint32]:
    """The code points of a text."""
    return np.frombuffer(codecs.utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


def from_codes(points: NDArray[np.uint32]) -> str:
    """The text with these code points."""
    return codecs.utf_32_le_decode(points.tobytes(), "strict", True)[0]


def _folding_table() -> NDArray[np.uint32]:
    table = np.arange(0x110000, dtype=np.uint32)
    han = np.concatenate([table[0x3400:0xA000], table[0xF900:0xFB00], table[0x20000:0x2FA20]])
    apart = np.column_stack([han, np.full_like(han, ord("\n"))])  # one a line, so that no phrase rule applies
    table[han] = codes(opencc.OpenCC("t2s").convert(from_codes(apart)))[::2]
    for point in (*range(0x530), *range(0x2000, 0x200B), 0x3000, *range(0xFE50, 0xFE70), *range(0xFF00, 0xFFEF)):
        if len(plain := unicodedata.normalize("NFKC", chr(point)).lower()) == 1:
            table[point] = ord(plain)
    table[0xD800:0xE000] = ord(" ")
    for char, plain in _ALSO.items():
        table[ord(char)] = ord(plain)
    return table[table]


_FOLDED = _folding_table()


def fold(text: str) -> str:
    """Simplified script, half width and lower case, character for character, so offsets carry over."""
    return from_codes(_FOLDED.take(codes(text)))


def fold_keeping_case(text: str) -> str:
    """`fold`, except that ASCII stays as it is, since the genotype Aa is not aa."""
    return "".join(own if own.isascii() else plain for own, plain in zip(text, fold(text), strict=True))


def squeeze(folded: str) -> str:
    """Only the letters, digits and Han characters of a text: the form in which quotes are compared."""
    return _NOT_WORD.sub("", folded)


def cut(folded: str) -> list[str]:
    """Folded text in pieces (words, spaces and punctuation) that join up to the same text."""
    return rjieba.cut(folded, False)


@lru_cache(256)
def pieces_of(text: str) -> tuple[str, ...]:
    """`cut` of a stem or a claim as written. It is remembered, since every stage of an answer asks for it."""
    return tuple(cut(fold(text)))


def segment(text: str) -> list[str]:
    """The folded words of a text."""
    return words(fold(text))


def words(folded: str) -> list[str]:
    """The words of folded text."""
    return [piece for piece in cut(folded) if piece.isalnum() or piece[0].isalnum()]


def bigrams(squeezed: str) -> list[str]:
    """Each pair of neighbouring characters."""
    return [squeezed[at : at + 2] for at in range(len(squeezed) - 1)]


def han_runs(folded: str) -> set[str]:
    """Every sequence of six Han characters, ignoring all else: what near-duplicate questions share."""
    han = _NOT_HAN.sub("", folded)
    return {han[at : at + 6] for at in range(len(han) - 5)}


def sentence_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Where the sentences of part of a text lie. The text is as written, not folded."""
    return [sentence.span() for sentence in _SENTENCE.finditer(text, start, end)]


for _word in fold(_RESPELT).split():
    rjieba.add_word(_word, 2000, None)
