"""Lists and tables of keys: "1.A 2.B", "1-5 ABCDA", and a row of numbers above a row of letters."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from gaokao_qa.errors import InputError

_HEADING = r"(?:[【\[]?(?:选择题|参考|标准)?答案[】\]]?|(?:[一二三][、.])?[单多]?项?选择?题)?[:\s]*+"
_RUN = re.compile(
    r"(\d{1,6}) ?(?:[-~—–至]{1,2} ?(\d{1,6})题?[\s.:、]*+([A-H](?:[ ,、]*+[A-H])*+)|题?[\s.:、)]*+\(?([A-H]++)\)?)"
)
_LIST = re.compile(rf"{_HEADING}(?:{_RUN.pattern}[\s,;。.、|]*+)++")
_NUMBERS = re.compile(r"[|\s]*+(?:题\s?[号目次]|序号)[:|\s]*+(?:\d{1,6}[|\s]*+)++|[|\s]*+(?:\d{1,3}(?:[|\s]++|$)){5,}+")
_LETTERS = re.compile(
    r"[|\s]*+(?:(?:答\s?案|选项)[:|\s]*+(?:[A-H]++(?:[|\s]++|$)){2,}+|答\s?案[|\t][|\s]*+|(?:[A-H]++(?:[|\s]++|$)){5,}+)"
)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def is_key_line(text: str) -> bool:
    """Whether a line holds nothing but keys, or is a row of a table of keys."""
    plain = _plain(text)
    if _NUMBERS.fullmatch(plain):
        return "题" in plain or "序" in plain or _counts_up(re.findall(r"\d+", plain))
    return bool(_LIST.fullmatch(plain) or _LETTERS.fullmatch(plain))


def _counts_up(numbers: list[str]) -> bool:
    return all(int(number) == int(numbers[0]) + step for step, number in enumerate(numbers))


def listed_keys(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, dict[int, str] | InputError]]:
    """The keys on each key line, by question number."""
    heads: list[str] = []
    for at, text in lines:
        plain = _plain(text)
        if _NUMBERS.fullmatch(plain):
            heads = re.findall(r"\d+", plain)
        elif _LETTERS.fullmatch(plain):
            if keys := re.findall("[A-H]+", plain):
                yield at, _pair([int(head) for head in heads], keys)
        else:
            for first, last, run, key in _RUN.findall(plain):
                numbers, keys = range(int(first), int(last or first) + 1), re.findall("[A-H]+", run or key)
                yield at, _pair(numbers, keys if len(keys) == len(numbers) else list("".join(keys)))


def _pair(numbers: list[int] | range, keys: list[str]) -> dict[int, str] | InputError:
    if len(numbers) != len(keys):
        return InputError(
            f"{len(keys)} keys are listed for {len(numbers)} questions",
            "key_count",
            keys=len(keys),
            questions=len(numbers),
        )
    return dict(zip(numbers, keys, strict=True))
