"""The options of a question, cut from its text or cleared of their labels."""

import re
from string import ascii_uppercase as LETTERS

from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.questions.labels import ENUMERATION, LABEL, Label, labels, option_labels, rank_of
from gaokao_qa.questions.paper.layout import tidy, unwrap

_PLAIN_LABEL = re.compile(
    r"[A-J][.．]\s*+(?![A-Za-z])|(?:[A-J]、|[(（][A-J][)）])\s*+[一-鿿]"
)  # not "B.C. 221" or "A、B两地"
_WRONG_LETTER = re.compile(  # A N C D
    r"(?<!\S)A([.．])[^.．]{1,80}\s(?P<second>[BI-Z])\1[^.．]{1,80}\s(?P<third>[CI-Z])\1[^.．]{1,80}\sD\1"
)
_SEPARATOR = re.compile(r"(?:[,，、/｜]|\$[;|]\$|[#@&]{1,4})$")
_GLUED_OPTIONS = re.compile(r"(?<=[^A-Za-z])(?=A[^A-D]++B[^A-D]++C[^A-D]++D[^A-D]++\Z)")
_ONLY_LETTERS = re.compile(r"(?<![A-Za-z])A\s*+B\s*+C\s*+D\s*+\Z")  # of options that were pictures
_EMPTY_LABELS = re.compile(r"(?<![A-Za-z])A[.．、]\s*+B[.．、]\s*+C[.．、]\s*+D[.．、](?=\s|$)")


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """The stem and the options of one question. Text without options is all stem."""
    return cut_options(text)[:2]


def cut_options(text: str) -> tuple[str, dict[str, str], str]:
    """The stem, the options, and the labels as typed if one of them is unaccounted for, as in A B D."""
    if (empty := _EMPTY_LABELS.search(text)) and option_labels(rest := text[: empty.start()] + text[empty.end() :]):
        text = rest  # left behind where a site has moved the options
    run = option_labels(text)
    if len(run) < 4 and (slip := _WRONG_LETTER.search(text)):
        place = slip.start("second") if slip["second"] != "B" else slip.start("third")
        text = text[:place] + ("B" if slip["second"] != "B" else "C") + text[place + 1 :]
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
    if len(texts) > 2 and all(map(_SEPARATOR.search, texts[:-1])):
        texts = [_SEPARATOR.sub("", it).rstrip() for it in texts]
    options = dict(sorted(zip(order, texts if any(texts) else [FIGURE] * len(run), strict=True)))
    return tidy(unwrap(text[: ends[0]])), options, letters if len(typed) > len(run) else ""


def with_first_label_apart(text: str) -> str:
    """A line break before the A of "…的是A泰国B英国C印度D巴西". Only a key can show that such letters are labels."""
    return _GLUED_OPTIONS.sub("\n", _ONLY_LETTERS.sub("\nA. B. C. D.", text), count=1)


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
    if not any(map(LABEL.match, options)) or ENUMERATION.match(options[0]):
        return options
    bare = [_without_label(option, rank) for rank, option in enumerate(options)]
    if sum(map(str.__ne__, bare, options)) * 2 > len(options):
        return bare
    return [own if _PLAIN_LABEL.match(option) else option for own, option in zip(bare, options, strict=True)]


def _without_label(option: str, rank: int) -> str:
    label = LABEL.match(option)
    if label and (letter := label["bracketed"] or label["marked"]) and rank_of(letter) == rank:
        return option[label.end() :].strip() or option
    return option
