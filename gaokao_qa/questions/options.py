"""Option labels in running text: which capitals are labels, and what lies between them."""

import re
from dataclasses import dataclass
from itertools import pairwise

from gaokao_qa.questions.layout import tidy, unwrap

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_LABEL = re.compile(
    r"""[(（\[【][ ]?(?P<bracketed>[A-JＡ-Ｊa-h])[ ]?[)）\]】][.．、]?
    | (?P<marked>[A-JＡ-Ｊ]|(?<!\S)[a-h])[ \u3000]{0,2}(?P<mark>[.．、:：)）,，。﹒])
    | (?<!\S)(?P<bare>[A-JＡ-Ｊ])(?![A-Za-z\n])""",
    re.VERBOSE,
)
_STYLES = {".": ".", "．": ".", "﹒": ".", "、": "、", ":": ":", "：": ":", ")": ")", "）": ")", "。": "."}
_ENUMERATION = re.compile(r"(?=A ?[、，,] ?B ?[、，,和或与] ?C(?![A-Za-z]))A(?: ?[、，,和或与] ?[B-J])++")
_SURE = 3


@dataclass(slots=True)
class Label:
    """A possible option label. `weight` says how much it looks like one."""

    rank: int  # 0 for A
    start: int
    end: int
    style: str
    weight: float

    @property
    def is_sure(self) -> bool:
        """Whether it is punctuated as a label and stands apart from the text before it."""
        return self.weight >= _SURE


def labels(text: str) -> list[Label]:
    """Every possible label, in order. The letters of "A、B、C三地" are none."""
    found = []
    for match in _LABEL.finditer(_ENUMERATION.sub(lambda letters: "_" * len(letters[0]), text)):
        letter, start = match["bracketed"] or match["marked"] or match["bare"], match.start()
        style = "()" if match["bracketed"] else _STYLES.get(match["mark"], ",") if match["mark"] else ""
        before = text[start - 1] if start else "\n"
        place = 2 if before == "\n" else 1.5 if before.isspace() else 1 if before in ")）？?。" else 0.5
        if before.isascii() and before.isalpha() and style != "()":
            place = -0.5
        weight = place + (0.25 if style in ("", ",") or letter.islower() else 1.5 if style == "、" else 2)
        found.append(Label((ord(letter) & 31) - 1, start, match.end(), style + "a" * letter.islower(), weight))
    return found


def option_labels(text: str) -> list[Label]:
    """The likeliest run of labels A, B, C, ...: the heaviest, with a bonus for keeping to one style."""
    runs: dict[int, dict[str, tuple[float, list[Label]]]] = {-1: {"": (0.0, [])}}
    for label in labels(text):
        for score, run in list(runs.get(label.rank - 1, {}).values()):
            if run and run[-1].style != label.style and not (label.style and run[-1].style) and not _fills_gap(label):
                continue
            score += label.weight + (0 if not run else 1 if run[-1].style == label.style else -1)
            best = runs.setdefault(label.rank, {})
            if label.style not in best or score >= best[label.style][0]:
                best[label.style] = (score, [*run, label])
    whole = [entry for styles in runs.values() for entry in styles.values() if _is_credible(entry[1])]
    return max(whole, key=lambda entry: entry[0])[1] if whole else []


def _fills_gap(label: Label) -> bool:
    """A label whose full stop was forgotten can be one of the first four."""
    return label.rank < 4


def _is_credible(run: list[Label]) -> bool:
    if len(run) < 2 or any(one.end == two.start and one.style in ("、", ",") for one, two in pairwise(run)):
        return False
    if run[-1].style != run[0].style and not run[-1].is_sure and len(run) != 4:
        return False
    if len(run) == 2:
        return all(label.is_sure or (label.style == "." and label.weight > 2) or label.weight == 2.25 for label in run)
    return len(run) > 3 or sum(label.weight for label in run) > 6


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """The stem and the options of one question. Text without options is all stem."""
    run = option_labels(text)
    ends = [*(label.start for label in run), len(text)]
    options = {
        LETTERS[label.rank]: tidy(unwrap(text[label.end : end], always=True)).rstrip(";；")
        for label, end in zip(run, ends[1:], strict=True)
    }
    return tidy(unwrap(text[: ends[0]])), options


def stray_label(text: str) -> str | None:
    """The letter of a label that the run of options cannot account for, as in A B D or A B B D."""
    run = option_labels(text)
    for label in labels(text) if run else ():
        if label.start > run[0].start and label.is_sure and label.style == run[0].style and label not in run:
            follows_label = any(not text[other.end : label.start].strip() for other in run if other.end <= label.start)
            if not follows_label:
                return LETTERS[label.rank]
    return None


def without_labels(options: list[str]) -> list[str]:
    """Listed options without the "A." or "(A)" that they begin with."""
    matches = [_LABEL.match(option) for option in options]
    letters = [match and (match["bracketed"] or match["marked"]) for match in matches]
    own = [bool(letter) and (ord(letter or "") & 31) == place for place, letter in enumerate(letters, 1)]
    rests = [option[match.end() :].strip() if match else option for option, match in zip(options, matches, strict=True)]
    if sum(own) * 2 <= len(options) or not all(rests) or _ENUMERATION.match(options[0]):
        return options
    return [rest if is_own else option for option, rest, is_own in zip(options, rests, own, strict=True)]
