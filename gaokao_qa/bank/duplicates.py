"""Near-duplicates in time and memory that grow with the bank, not with its square: MinHash, then an exact check."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gaokao_qa.bank.terms import Array
from gaokao_qa.questions import Question
from gaokao_qa.text import bigrams, codes, fold, fold_keeping_case

THRESHOLD = 0.8
_BANDS, _ROWS, _BATCH = 24, 4, 2000
_REMEMBERED = 20_000  # questions whose wording is kept in memory
_SOURCE = r"^\s*[(【\[][^\d()]{0,8}(?:19|20)\d\d\W?[^\W\d][^()【\]]{0,24}[)】\]]"  # such as (2019·全国卷)
_NOISE = re.compile(rf"{_SOURCE}|(?<!\d)\.|\.(?!\d)|[^\w.+\-×÷*/=<>≤≥%]|_")
_LAYOUT = re.compile(rf"{_SOURCE}|\(\s*\)|(?<![\da-z])[\s,、:]|[\s,、:](?![\da-z])|[。?;“”\"_]|\.(?!\d)")
_NUMBER = re.compile(
    r"\d+(?:\.\d+)?|[-+×÷*/=<>≤≥%](?![\u3400-\u9fff])|[一二两三四五六七八九十百千]+(?=[个只本人天次米元倍])"
)
_DIGITS = re.compile(r"[\d.]+")
_FILLER = frozenset("的了是在与和下列以中哪个一项")
_REWORDED_SHARE = 0.7  # of the shorter stem's characters, that the longer must have
_MOST_WITH_SAME_OPTIONS = 30  # beyond this the options are stock ones, such as four dynasties or ①②, ①③
_CONTRAST = re.compile("[不未剩共]|错误|无关|[多少](?=[#了])|最[大小多少高低早晚近远]|增加|减少|升高|降低")


class Duplicate(NamedTuple):
    """Two questions, by their places in the bank. A variant differs in a number, a word such as 不, or a figure."""

    first: int
    second: int
    score: float
    signals: dict[str, float]
    is_variant: bool
    keys_differ: bool
    is_reworded: bool = False  # the options are the same, and the stems ask much the same in other words


class _Wording(NamedTuple):
    stem: frozenset[str]
    options: frozenset[str]
    details: list[str]  # its numbers, and words such as 不 that turn a question round
    right: set[str]  # texts, as the letters change with the order of the options
    wrong: set[str]

    @classmethod
    def of(cls, question: Question, plain_texts: list[str]) -> "_Wording":
        stem, *options = plain_texts
        details = [
            *_NUMBER.findall(stem),
            *_CONTRAST.findall(_masked(stem)),
            *sorted(_NUMBER.findall(" ".join(options))),
        ]
        key = question.answer or ""
        right = {text for letter, text in zip(question.options, options, strict=True) if letter in key}
        wrong = set(options) - right if key else set()
        return cls(_pairs([stem]), _pairs(options), details, right, wrong)

    def contradicts(self, other: "_Wording") -> bool:
        return bool(self.right & other.wrong or self.wrong & other.right)


def find_duplicates(questions: Sequence[Question], threshold: float = THRESHOLD) -> list[Duplicate]:
    """Pairs whose stems and options, with numbers masked, have a mean Dice overlap of at least the threshold.

    They are enough to connect each group of near-duplicates, and far fewer than every pair within it.
    """
    plain = [[_plain(text) for text in (it.stem, *it.options.values())] for it in questions]

    wording = lru_cache(_REMEMBERED)(lambda at: _Wording.of(questions[at], plain[at]))

    found = []
    for first, second in _candidates([" ".join([stem, *sorted(options)]) for stem, *options in plain]):
        one, other = wording(first), wording(second)
        signals = {"stem": _dice(one.stem, other.stem)}
        if one.options or other.options:
            signals["options"] = _dice(one.options, other.options)
        if (score := sum(signals.values()) / len(signals)) >= threshold:
            is_retyped = plain[first] != plain[second]
            is_variant = one.details != other.details or _may_differ(questions[first], questions[second], is_retyped)
            keys_differ = not is_variant and one.contradicts(other)
            found.append(Duplicate(first, second, score, signals, is_variant, keys_differ))

    groups = duplicate_groups(questions, found)
    for first, second in _with_same_options(plain):
        one, other = wording(first), wording(second)
        agree = one.details == other.details and not one.contradicts(other)
        if agree and groups[first] != groups[second] and not questions[first].needs_figure:
            share = _contained_share(plain[first][0], plain[second][0])
            if share >= _REWORDED_SHARE and (score := (share + 1) / 2) >= threshold:
                signals = {"stem": share, "options": 1.0}
                found.append(
                    Duplicate(first, second, score, signals, is_variant=False, keys_differ=False, is_reworded=True)
                )
    return found


def _may_differ(one: Question, other: Question, is_retyped: bool) -> bool:
    """Whether two questions with the same numbers and telling words may still ask different things."""
    if one.pictures != other.pictures or (one.needs_figure and not one.pictures):
        return True
    # One character can change a word problem, so only equal answers show that it has not.
    is_word_problem = not (one.options or other.options)
    return is_word_problem and is_retyped and (not one.answer or one.answer != other.answer)


def copy_groups(questions: Sequence[Question], pairs: Sequence[Duplicate]) -> list[list[int]]:
    """The places of questions that are one question over again, so that all but the first can go without loss.

    That is stricter than being duplicates: one changed character may be the whole point of a question.
    """
    groups: dict[object, list[int]] = {}
    for at in sorted({at for pair in pairs for at in pair[:2]}):
        question = questions[at]
        options = {label: _verbatim(text) for label, text in question.options.items()}
        key = sorted(options[label] for label in question.answer or "" if label in options) or [question.answer or ""]
        if question.pictures or not question.needs_figure:  # a missing figure may be where two differ
            sameness = (_verbatim(question.stem), *sorted(options.values()), None, *key, question.pictures)
            groups.setdefault(sameness, []).append(at)
    return [group for group in groups.values() if len(group) > 1]


def _with_same_options(plain: list[list[str]]) -> Iterator[tuple[int, int]]:
    groups: dict[tuple[str, ...], list[int]] = {}
    for at, (_, *options) in enumerate(plain):
        if len(options) > 2 and not all(option.isnumeric() for option in options):
            groups.setdefault(tuple(sorted(options)), []).append(at)
    for group in groups.values():
        yield from combinations(group, 2) if len(group) <= _MOST_WITH_SAME_OPTIONS else ()


def _contained_share(one: str, other: str) -> float:
    shorter, longer = sorted((set(one) - _FILLER, set(other) - _FILLER), key=len)
    return len(shorter & longer) / len(shorter) if shorter and 3 * len(shorter) > len(longer) else 0.0


def duplicate_groups(questions: Sequence[Question], pairs: Sequence[Duplicate] | None = None) -> Array:
    """A number for each question, shared by those that the pairs connect; by default, duplicates and variants."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = find_duplicates(questions) if pairs is None else pairs
    ends = np.array([pair[:2] for pair in pairs], int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(pairs)), tuple(ends)), (len(questions), len(questions)))
    return np.asarray(connected_components(graph, directed=False)[1])


def unlike(questions: Sequence[Question], others: Sequence[Question]) -> list[Question]:
    """The questions that are no duplicate or variant of any of the others."""
    groups = duplicate_groups([*others, *questions]).tolist()
    taken = set(groups[: len(others)])
    return [it for it, group in zip(questions, groups[len(others) :], strict=True) if group not in taken]


def _plain(text: str) -> str:
    """Without punctuation, or a leading source such as (2019·全国卷)."""
    return _NOISE.sub("", fold(text))


def _verbatim(text: str) -> str:
    """Without what cannot change the meaning. Brackets stay, and so does case, which tells Aa from aa."""
    return _LAYOUT.sub("", fold_keeping_case(text))


def _masked(text: str) -> str:
    return _DIGITS.sub("#", text)


def _pairs(texts: list[str]) -> frozenset[str]:
    return frozenset().union(*(bigrams(f" {_masked(text)} ") for text in texts))


def _dice(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def _candidates(texts: list[str]) -> Iterator[tuple[int, int]]:
    """Neighbours among the texts that agree on a band of their signatures, sorted so that copies lie together."""
    if len(texts) < 2:
        return
    batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
    bands = np.hstack([_bands([f"  {_masked(text)} " for text in batch]) for batch in batches])
    by_text = np.array(sorted(range(len(texts)), key=texts.__getitem__))
    pairs = []
    for band in bands:
        order = by_text[np.argsort(band[by_text], kind="stable")]
        pairs.append(np.column_stack([order[:-1], order[1:]])[band[order[:-1]] == band[order[1:]]])
    yield from np.unique(np.sort(np.vstack(pairs)), axis=0).tolist()


def _bands(texts: list[str]) -> Array:
    """For each band and text, one hash of several minima, each over the text's 3-character sequences."""
    points = codes("".join(texts) + "  ").astype(np.uint64)
    runs = (points[:-2] << 42 | points[1:-1] << 21 | points[2:]) * np.uint64(0x9E3779B97F4A7C15)
    runs ^= runs >> 32
    starts = np.cumsum([0, *map(len, texts[:-1])])
    factors = np.random.default_rng(0).integers(2**64, size=(_BANDS, _ROWS), dtype=np.uint64) | 1
    return np.array([sum(np.minimum.reduceat(runs * factor, starts) for factor in band) for band in factors])
