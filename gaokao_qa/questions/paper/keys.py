"""Lists and tables of keys: "1.A 2.B", "1-5 ABCDA", and a row of numbers above a row of letters."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from gaokao_qa.errors import InputError

_HEADING = r"(?:[【\[]?(?:选择题|参考|标准)?答案[】\]]?|(?:[一二三][、.])?[单多]?项?选择?题)?[:\s]*+"
_RUN = re.compile(
    r"[第(【\[]?(\d{1,6}) ?(?:[-~—–至到]{1,2} ?(\d{1,6})题?[\s.:、)】\]]*+([A-H](?:[ ,、]*+[A-H])*+)"
    r"|题?[\s|.:、)】\]\-—=]*+\(?([A-H](?:[,、]?[A-H])*+)\)?)"
)
# Python's re can crash on a capturing group inside a possessive repeat.
_UNCAPTURED_RUN = re.sub(r"\((?=\\d|\[A-H)", "(?:", _RUN.pattern)
_LIST = re.compile(rf"{_HEADING}\|?\s*+(?:{_UNCAPTURED_RUN}[\s,;。.、|/]*+)++")
BARE_KEYS = re.compile(r"[A-H]++(?:[\s,，、;；]++[A-H]++)*+[。.]?")  # in the questions' order, without numbers
_SMALL_LETTERS = re.compile(r"(?:\d{1,3}[.、] ?[a-d]{1,4}(?:\s++|$)){2,}+|(?:\d{1,3}[-~]\d{1,3}[ :]*+[a-d]{3,}+\s*+)++")
_MAY_BE_KEYS = re.compile(r"[\W\da-dA-HＡ-Ｈ_一二三单多项选择题参考标准答案第至到号目次序]++")
_NUMBERS = re.compile(
    r"[|\s]*+(?:题\s?[号目次]|序号)[:|\s]*+(?:\d{1,6}+(?!\d)[|\s]*+)++|[|\s]*+(?:\d{1,3}(?:[|\s]++|$)){5,}+"
)
_LETTERS = re.compile(
    r"[|\s]*+(?:(?:答\s?案|选项)[:|\s]*+(?:[A-H](?:[,、]?[A-H])*+(?:[|\s]++|$)){2,}+|答\s?案[|\t][|\s]*+|(?:[A-H]++(?:[|\s]++|$)){5,}+)"
)


def _plain(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text)
    return plain.upper() if _SMALL_LETTERS.fullmatch(plain) else plain


def is_key_line(text: str) -> bool:
    """Whether a line holds nothing but keys, or is a row of a table of keys."""
    if not _MAY_BE_KEYS.fullmatch(text):
        return False
    plain = _plain(text)
    if re.match(r"(?:【答案】|答案:)\s*\(1\)|\(\d\)\W*[A-H]+\W*$", plain):
        return False  # the keys to the parts of one question
    if _NUMBERS.fullmatch(plain):
        return "题" in plain or "序" in plain or _counts_up(re.findall(r"\d+", plain))
    return bool(_LIST.fullmatch(plain) or _LETTERS.fullmatch(plain))


def _counts_up(numbers: list[str]) -> bool:
    return all(int(number) == int(numbers[0]) + step for step, number in enumerate(numbers))


def listed_keys(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, dict[int, str] | list[str] | InputError]]:
    """The keys on each key line, by question number; or, where it gives no numbers, its runs of letters."""
    heads: list[int] = []
    for at, text in lines:
        plain = _plain(text)
        if _NUMBERS.fullmatch(plain):
            heads = [int(head) for head in re.findall(r"\d+", plain)]
        elif not re.search(r"\d", plain):
            if keys := re.findall("[A-H]+", plain):
                yield at, _under(heads, plain, keys) if heads else keys
            heads = []
        else:
            for first, last, run, key in _RUN.findall(plain):
                numbers = range(int(first), int(last or first) + 1)
                keys = re.findall("[A-H]+", run) if run else [re.sub(r"\W", "", key)]
                yield at, _pair(numbers, keys if len(keys) == len(numbers) else list("".join(keys)))


def _under(heads: list[int], row: str, keys: list[str]) -> dict[int, str] | InputError:
    """A table's row, in which a cell may be empty or hold "A,C"."""
    cells = ["".join(re.findall("[A-H]", cell)) for cell in re.split(r"[\t|]", row.strip("| "))]
    cells = cells[not row.strip("| ")[:1].isascii() :]
    if len(cells) == len(heads):
        return {head: cell for head, cell in zip(heads, cells, strict=True) if cell}
    return _pair(heads, keys)


def _pair(numbers: list[int] | range, keys: list[str]) -> dict[int, str] | InputError:
    return dict(zip(numbers, keys, strict=True)) if len(numbers) == len(keys) else miscounted(len(keys), len(numbers))


def miscounted(keys: int, questions: int) -> InputError:
    """The error of a list that would shift the keys."""
    return InputError(f"{keys} keys are listed for {questions} questions", "key_count", keys=keys, questions=questions)
