"""What a question asks: the true option, the false one, a set of numbered statements, or an order."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from gaokao_qa.common.probability import Floats
from gaokao_qa.questions.question import Question
from gaokao_qa.text import fold

_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩"
_OTHER_NUMBERS = re.compile(r"[(（]([1-9])[)）]|[⑴-⑼]")
_ONLY_NUMBERS = re.compile(rf"(?:[{_CIRCLED}][\W_和与及]*)+")
_STEP = re.compile(r"\s*(?:[-—–]*[→>＞]|[-—–]+|[、，,]|\s)\s*")
_QUOTED = re.compile(r"“[^“”]*”|《[^《》]*》|\([^()]*\)")
_CLAUSE_END = re.compile(r"[,。;:?!\n]")
_FALSE = "不(?:正确|准确|恰当|确切|合理|科学|妥当?|当|对|实|成立|相?符|一致|匹配|可信|可行|相关)"
_FALSE += "|(?<![的要了])错误|有误|无关|相悖|相违背"
_FAILS_TO = (
    "不(?:属于|符合|能|可能|可以|会|应|宜|适[合宜用]|需要|具[有备]|是|再|受|包[括含])|无法|[未没]能|有悖|违背了?史实"
)
_SHOW = "说明|反映|体现|表明|得出|证明|推断|看出|涉及"
_UNRELATED = "没有(?:直接)?(?:关系|关联|联系)|(?:关系|影响)不大"
_WHICH = "(?:(?:下列|以下)?哪.{0,5})?"
_NEGATIVE = re.compile(
    rf"(?:{_FALSE}|{_UNRELATED}|为非)(?:的?[^的]{{0,4}}(?:是|有|为|在于){_WHICH}|的?)$"
    rf"|(?:{_FAILS_TO}|没有|不在|未(?![来央必])|不曾).*(?:是|的有|的为){_WHICH}$"
    rf"|(?:不(?:包[括含]|涉及|是|在于)|并非|不(?:可能|会|应该?|可以|能)(?:包[括含]|是|有|看到|见到|出现)"
    rf"|(?:不能|无法|未能|没有)(?:用来|用于|据此)?(?:{_SHOW}))[出了]?.{{0,4}}$"
    rf"|(?:没有|未曾|不曾|尚未|并未).{{0,2}}$|^(?:下列|以下).{{0,6}}不(?:属于|符合|是)|除了?.{{0,2}}哪.{{0,4}}外|除外$"
    rf"|哪.{{0,8}}(?:{_FALSE}|{_FAILS_TO}|没有)|下列.*(?:不会|不可能).*哪|不(?:会|可能).*下列哪"
)
# In "太平天国不能取胜的原因是" the negation is part of the story.
_POSITIVE = re.compile(
    r"(?!.*(?:不属于|(?<!而)不是|无关)).*(?:原因|因素|理由|目的|根源|背景|关键|因为)(?:主要|最?可能)?(?:是|有|为|在于)$"
    r"|.*(?:说法|叙述|表述|对应|理解)正确的是$"
)
_ALL_OR_NONE = re.compile(r"(?:以上|上述)?(?:说法|各项|选项)?(?:全部?|都|均|皆)+(不|错)?(?:是|对|正确|包括|误)?。?")
_BACKWARDS = re.compile(r"[由从](?:晚|近|后|今)[到至及](?:早|远|前|先|古)|倒序")


@dataclass(frozen=True)
class Logic:
    """The claims to be judged, and for each option the claims that it makes, in its order."""

    kind: Literal["plain", "negative", "combination", "ordering"]
    stem: str
    claims: list[str]
    options: list[list[int]]
    sign: int  # -1 if the question wants what is false, or the latest first

    @property
    def texts(self) -> list[str]:
        """The stem, and then the claims."""
        return [self.stem, *self.claims]

    @cached_property
    def membership(self) -> Floats:
        """Options by claims: 1 where the option makes the claim."""
        return np.array([[at in some for at in range(len(self.claims))] for some in self.options], float)

    def by_option(self, by_claim: Floats) -> Floats:
        """For each option, the sum of how far its claims stand out, negated if the question asks for what is false."""
        return np.asarray(self.sign * self.membership @ (by_claim - by_claim.mean(0)))


def analyse(question: Question) -> Logic:
    """Take a question apart."""
    options = list(question.options.values())
    stem, claims, members = _numbered(question.stem, options) or _stepped(question.stem, options)
    if len(members[0]) > 1 and all(sorted(some) == sorted(members[0]) for some in members):
        return Logic("ordering", stem, claims, members, -1 if _BACKWARDS.search(fold(stem)) else 1)
    sign = -1 if asks_for_false(stem) else 1
    kind: Literal["plain", "negative"] = "plain" if sign > 0 else "negative"
    return Logic(kind if claims == options else "combination", stem, claims, members, sign)


def asks_for_false(stem: str) -> bool:
    """Whether the stem's last clause asks for the false option. A 不 in a quotation or in the story does not count."""
    last = last_clause(stem)
    return bool(_NEGATIVE.search(last)) and not _POSITIVE.match(last)


def last_clause(stem: str) -> str:
    """The words that put the question, folded, without quotations and punctuation."""
    clauses = [re.sub(r"[\W_]", "", clause) for clause in _CLAUSE_END.split(_QUOTED.sub("", fold(stem)))]
    return next((clause for clause in reversed(clauses) if clause), "")[-80:]


def _circle(text: str) -> str:
    return _OTHER_NUMBERS.sub(lambda mark: _CIRCLED[int(mark[1]) - 1 if mark[1] else ord(mark[0]) - ord("⑴")], text)


def _numbered(stem: str, options: list[str]) -> tuple[str, list[str], list[list[int]]] | None:
    """The stem without its statements, the statements, and each option's numbers."""
    options = [_circle(option).strip().removeprefix("只有").removeprefix("仅") for option in options]
    members = [[_CIRCLED.index(char) for char in option if char in _CIRCLED] for option in options]
    if not any(members) or not all(_ONLY_NUMBERS.fullmatch(it) or _ALL_OR_NONE.fullmatch(it) for it in options):
        return None
    stem = _circle(stem)
    count = 1 + max(at for some in members for at in some)
    while not all(members) and _CIRCLED[count : count + 1] and _CIRCLED[count] in stem:
        count += 1
    for some, option in zip(members, options, strict=True):
        some += range(count) if (whole := _ALL_OR_NONE.fullmatch(option)) and not whole[1] else []
    starts = [len(stem)]
    for mark in reversed(_CIRCLED[:count]):
        if (at := stem.rfind(mark, 0, starts[0])) < 0:
            return None
        starts.insert(0, at)
    claims = [stem[start + 1 : end].strip() for start, end in pairwise(starts)]
    # The question itself may follow the last statement.
    claims[-1], *after = re.split(rf"[{_CIRCLED}]|(?<=[。\n])\s*(?=\S)", claims[-1], maxsplit=1)
    return stem[: starts[0]] + "".join(after), claims, members


def _stepped(stem: str, options: list[str]) -> tuple[str, list[str], list[list[int]]]:
    """Options such as 甲→乙→丙 that all list the same things; otherwise each option is one claim."""
    steps = [list(filter(None, _STEP.split(option))) for option in options]
    if len(set(steps[0])) == len(steps[0]) > 2 and all(sorted(some) == sorted(steps[0]) for some in steps):
        return stem, steps[0], [[steps[0].index(step) for step in some] for some in steps]
    return stem, options, [[at] for at in range(len(options))]
