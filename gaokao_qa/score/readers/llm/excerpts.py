"""A model's words made fit to show: short, printable, and citing only evidence that it was given."""

import re
from collections.abc import Sequence

from gaokao_qa.answer import Evidence

_LONGEST_EXPLANATION = 600
_RANGE = r"(\d{1,3})(?: ?[-–~至] ?(\d{1,3}))?"
_ITEM = rf"(?:证据|资料)? ?{_RANGE}"
_BRACKETED = rf"[\[【［]\^?{_ITEM}(?: ?[,，、;；和]{_ITEM})* ?[\]】］]"
_CITATION = re.compile(rf"{_BRACKETED}|(?<=证据) ?\d{{1,2}}(?:[、和]\d{{1,2}})*+(?![\d年世])")


def excerpt(text: str, length: int = 300) -> str:
    """The start of a text, on one line and without control characters."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= length else line[:length] + "…"


def check_citations(explanation: str, given: Sequence[Evidence]) -> tuple[str, list[Evidence]]:
    """The explanation and the evidence it cites, renumbered so that [1] is the first of that list."""
    cited: dict[int, int] = {}
    invalid: dict[str, None] = {}

    def renumber(citation: re.Match[str]) -> str:
        numbers: list[int] = []
        for span in re.finditer(_RANGE, citation[0]):
            first, last = int(span[1]), int(span[2] or span[1])
            numbers += range(max(first, 1), min(last, len(given)) + 1)
            if not 1 <= first <= last <= len(given):
                invalid[span[0]] = None
        return "".join(f"[{cited.setdefault(number, len(cited) + 1)}]" for number in dict.fromkeys(numbers))

    text = _CITATION.sub(renumber, excerpt(explanation, _LONGEST_EXPLANATION))
    if invalid:
        text += f" (Dropped citations of evidence that was not given: {', '.join(invalid)}.)"
    return text.strip(), [given[number - 1] for number in cited]
