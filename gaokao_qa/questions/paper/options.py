"""The options of a question, cut from its text or cleared of their labels."""

from string import ascii_uppercase as LETTERS

from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.questions.paper.labels import ENUMERATION, LABEL, Label, labels, option_labels, rank_of
from gaokao_qa.questions.paper.layout import tidy, unwrap


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """The stem and the options of one question. Text without options is all stem."""
    return cut_options(text)[:2]


def cut_options(text: str) -> tuple[str, dict[str, str], str]:
    """The stem, the options, and the labels as typed if one of them is unaccounted for, as in A B D."""
    run = option_labels(text)
    typed = _typed_labels(text, run)
    letters = "".join(LETTERS[label.rank] for label in typed)
    order = LETTERS[: len(run)]
    if len(typed) == 4 and sorted(letters) == list("ABCD"):  # two columns, read downwards
        run, order = typed, letters
    elif len(typed) == 4 and sum(map(str.__ne__, letters, "ABCD")) == 1 and set(letters[1:]) < set("BCD"):
        run, order = typed, "ABCD"  # one letter typed twice
    ends = [*(label.start for label in run), len(text)]
    texts = [_option(text[label.end : end]) for label, end in zip(run, ends[1:], strict=True)]
    options = dict(sorted(zip(order, texts if any(texts) else [FIGURE] * len(run), strict=True)))
    return tidy(unwrap(text[: ends[0]])), options, letters if len(typed) > len(run) else ""


def _option(text: str) -> str:
    return tidy(unwrap(text, always=True)).rstrip(";；|").strip()


def _typed_labels(text: str, run: list[Label]) -> list[Label]:
    """The run, with the sure labels in its style that lie within its options."""
    typed = run[:1]
    for label in labels(text) if run else ():
        is_stray = label.is_sure and label.style == run[0].style and text[typed[-1].end : label.start].strip()
        if label.start > run[0].start and (is_stray or label in run):
            typed.append(label)
    return typed


def without_labels(options: list[str]) -> list[str]:
    """Listed options without the "A." or "(A)" that they begin with."""
    if not any(option[:1] in "(（[【AＡBＢ" for option in options[:2]) or ENUMERATION.match(options[0]):
        return options
    bare = [_without_label(option, rank) for rank, option in enumerate(options)]
    return bare if sum(map(str.__ne__, bare, options)) * 2 > len(options) else options


def _without_label(option: str, rank: int) -> str:
    label = LABEL.match(option)
    if label and (letter := label["bracketed"] or label["marked"]) and rank_of(letter) == rank:
        return option[label.end() :].strip() or option
    return option
