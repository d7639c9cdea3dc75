"""Which capitals in a text are option labels."""

import re
from dataclasses import dataclass
from functools import lru_cache

LABEL = re.compile(
    r"""(?=[(（\[【A-JＡ-Ｊa-h])(?: [(（\[【][ ]?(?P<bracketed>[A-JＡ-Ｊa-h])[ ]?[)）\]】][.．、]?
    | (?P<marked>[A-JＡ-Ｊ]|(?<!\S)[a-h])[ \u3000]{0,2}(?P<mark>[.．、:：)）,，。﹒])
    | (?<!\S)(?P<bare>[A-JＡ-Ｊ])(?![A-Za-z\n]) | (?P<glued>[A-DＡ-Ｄ])(?!$) )""",
    re.VERBOSE,
)
ENUMERATION = re.compile(r"A(?= ?[、，,] ?B ?[、，,和或与] ?C(?![A-Za-z]))(?: ?[、，,和或与] ?[B-J])++")
_AFTER_BLANK = re.compile(r"[(（]\s*+[)）]\s*+$")
_STYLES = {"．": ".", "﹒": ".", "。": ".", "：": ":", "）": ")", "，": ","}
# A label's weight is that of its punctuation, plus that of what stands before it.
_STYLE_WEIGHTS = {"": 0.25, ",": 0.25, "、": 1.5}
_OTHER_STYLE, _LOWER_CASE = 2, 0.25
_AT_LINE_START, _AFTER_SPACE, _AFTER_STEM, _WITHIN_TEXT = 2, 1.5, 1, 0.5
_IN_LATIN_WORD = -1.25
_BARE_AT_LINE_START = _AT_LINE_START + _STYLE_WEIGHTS[""]
_STEM_ENDS = ")）]】？?。："
_LIKELY, _SURE = 2, 3  # weights


@dataclass(slots=True)
class Label:
    """A possible option label. `weight` says how much it looks like one, from its punctuation and its place."""

    rank: int  # 0 for A
    start: int
    end: int
    style: str  # its punctuation, "" for none
    weight: float
    is_apart: bool  # it follows a space, a line break or the end of the stem

    @property
    def is_likely(self) -> bool:
        """Whether it has a label's punctuation, or else stands at the start of a line."""
        return self.weight > _LIKELY

    @property
    def is_sure(self) -> bool:
        """Whether it is punctuated as a label and stands apart from the text before it."""
        return self.weight >= _SURE


def rank_of(letter: str) -> int:
    """The place in the alphabet, from 0, of a letter of either case and width."""
    return (ord(letter) & 31) - 1


@lru_cache(2)  # a question's text is looked at several times in a row
def labels(text: str) -> list[Label]:
    """Every possible label, in order. The letters of "A、B、C三地" are none."""
    found = []
    for match in LABEL.finditer(ENUMERATION.sub(lambda letters: "_" * len(letters[0]), text)):
        (start, end), letter = match.span(), match["marked"] or match[match.lastgroup or 0]
        style = "()" if match["bracketed"] else _STYLES.get(match["mark"], match["mark"] or "")
        before = text[start - 1] if start else "\n"
        weight = _weight_after(before) + (_LOWER_CASE if letter.islower() else _STYLE_WEIGHTS.get(style, _OTHER_STYLE))
        if (style != "()" and _is_latin(before)) or (match["glued"] and _is_latin(text[end])):
            weight += _IN_LATIN_WORD
        is_apart = before.isspace() or before in f"{_STEM_ENDS}．" or text.startswith(("①", "②"), end)
        found.append(Label(rank_of(letter), start, end, style + "a" * letter.islower(), weight, is_apart))
    return found


def _weight_after(before: str) -> float:
    if before.isspace():
        return _AT_LINE_START if before == "\n" else _AFTER_SPACE
    return _AFTER_STEM if before in _STEM_ENDS else _WITHIN_TEXT


def _is_latin(char: str) -> bool:
    return char.isascii() and char.isalpha()


def option_labels(text: str) -> list[Label]:
    """The likeliest run of labels A, B, C, ...: the heaviest, best in one style and after the blank."""
    runs: dict[int, dict[str, tuple[float, list[Label]]]] = {-1: {"": (0.0, [])}}
    found = labels(text)
    if len(found) > 2 and all(
        it.rank == at and it.is_sure and it.style == found[0].style for at, it in enumerate(found)
    ):
        return found  # there is nothing to choose between
    for label in found:
        for score, run in runs.get(label.rank - 1, {}).values():
            if _may_follow(run, label):
                score += label.weight + _bonus(text, run, label)
                best = runs.setdefault(label.rank, {})
                if label.style not in best or score >= best[label.style][0]:
                    best[label.style] = (score, [*run, label])
    whole = [entry for styles in runs.values() for entry in styles.values() if _is_credible(entry[1])]
    return max(whole, key=lambda entry: entry[0])[1] if whole else []


def _bonus(text: str, run: list[Label], label: Label) -> float:
    if run:
        return 1 if run[-1].style == label.style else -1
    return 2 if _AFTER_BLANK.search(text, max(label.start - 16, 0), label.start) else 0


def _may_follow(run: list[Label], label: Label) -> bool:
    if not run:
        return label.is_apart or label.style not in ("", ",")
    if run[-1].end == label.start and run[-1].style in ("", "、", ","):
        return False
    may_be_a_slip = label.rank < 4 and label.weight > 1.5
    return label.style == run[0].style or label.is_sure or may_be_a_slip


def _is_credible(run: list[Label]) -> bool:
    if len(run) < 2 or (len(run) != 4 and run[-1].style != run[0].style and not run[-1].is_sure):
        return False
    if len(run) == 2:
        return all(map(_is_enough_in_a_pair, run))
    return len(run) > 3 or sum(label.weight for label in run) > 5


def _is_enough_in_a_pair(label: Label) -> bool:
    return label.is_sure or (label.style == "." and label.is_likely) or label.weight == _BARE_AT_LINE_START
