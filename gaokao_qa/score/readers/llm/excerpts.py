"""A model's words made fit to show: short, printable, and citing only evidence that it was given and used."""

import re
from collections.abc import Sequence

from gaokao_qa.answer import Evidence
from gaokao_qa.common.files import plain_markdown
from gaokao_qa.score.readers.llm.prompt import pairs_in

_LONGEST_EXPLANATION = 600
_LEAST_PAIRS, _LEAST_SHARE = 2, 0.2  # of the shorter text's pairs of characters, that the two must have in common
_BORROWED = 0.6  # of a given sentence's pairs
_HEADING = re.compile(r"\A\s*(?:(?:正确)?答案[:：][^\n]*\n\s*)?(?:解析[:：])?")
_SENTENCE_END = re.compile(r"[。！？；]|\Z")
_OF_THE_TASK = pairs_in("选项 正确 错误 答案 资料 证据 材料 根据 因此 所以 符合题意")
_RANGE = r"(\d{1,3})(?: ?[-–~至] ?(\d{1,3}))?"
_ITEM = rf"(?:证据|资料)? ?{_RANGE}"
_BRACKETED = rf"[\[【［]\^?{_ITEM}(?: ?[,，、;；和]{_ITEM})* ?[\]】］]"
_CITATION = re.compile(rf"{_BRACKETED}|(?<=证据|资料) ?\d{{1,2}}(?:[、和]\d{{1,2}})*+(?![\d年世])")


def excerpt(text: str, length: int = 300) -> str:
    """The start of a text, on one line and without control characters."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= length else line[:length] + "…"


def whole_sentences(text: str) -> str:
    """A reply without its Markdown marks, its heading, or a last sentence that the token limit cut short."""
    plain = _HEADING.sub("", plain_markdown(text)).strip()
    whole = re.match(rf"(?s).*[。！？]”?(?: ?{_BRACKETED})*", plain)
    return whole[0] if whole else plain


def with_sources(prose: str, given: Sequence[Evidence]) -> str:
    """Cites the evidence that a sentence all but repeats, since a small model seldom does so itself."""

    def cited(sentence: re.Match[str]) -> str:
        said, sources = pairs_in(sentence[1]), enumerate((pairs_in(it.text) for it in given), 1)
        numbers = [number for number, pairs in sources if len(pairs & said) > _BORROWED * len(pairs)]
        return sentence[1] + "".join(f"[{number}]" for number in numbers) + sentence[2]

    return prose if _CITATION.search(prose) else re.sub(r"([^。！？]+)([。！？]|\Z)", cited, prose)


def bears_on(evidence: str, claim: str) -> bool:
    """Whether a sentence has enough of a claim's wording to be about the same thing. It need not prove it."""
    given, claimed = pairs_in(evidence), pairs_in(claim) - _OF_THE_TASK
    return len(given & claimed) >= max(_LEAST_PAIRS, _LEAST_SHARE * min(len(given), len(claimed)))


def _claim_at(citation: re.Match[str]) -> str:
    """The sentence that a citation is in, or straight after."""
    before = _CITATION.sub("", citation.string[: citation.start()]).rstrip()
    after = citation.string[citation.end() :]
    if before.endswith(tuple("。！？")) and citation.string[citation.start() - 1] != " ":
        return _SENTENCE_END.split(before[:-1])[-2]
    return _SENTENCE_END.split(before)[-2] + " " + _SENTENCE_END.split(after)[0]


def check_citations(explanation: str, given: Sequence[Evidence]) -> tuple[str, list[Evidence]]:
    """The explanation and the evidence that it rightly cites, renumbered so that [1] is the first of that list."""
    cited: dict[int, int] = {}

    def renumber(citation: re.Match[str]) -> str:
        numbers: list[int] = []
        for span in re.finditer(_RANGE, citation[0]):
            first, last = int(span[1]), int(span[2] or span[1])
            numbers += range(max(first, 1), min(last, len(given)) + 1)
        numbers = [number for number in numbers if bears_on(given[number - 1].text, _claim_at(citation))]
        return "".join(f"[{cited.setdefault(number, len(cited) + 1)}]" for number in dict.fromkeys(numbers))

    text = _CITATION.sub(renumber, excerpt(explanation, _LONGEST_EXPLANATION))
    return text.strip(), [given[number - 1] for number in cited]
