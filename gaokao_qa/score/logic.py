"""What a question asks: the true option, the false one, a set of numbered statements, or an order."""

import re
from dataclasses import dataclass
from typing import Literal

from gaokao_qa.questions import Question
from gaokao_qa.text import fold

_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩"
_OTHER_NUMBERS = re.compile(r"[(（]([1-9])[)）]|[⑴-⑼]")
_ONLY_NUMBERS = re.compile(rf"(?:[{_CIRCLED}][\W_和与及]*)+")
_STEP = re.compile(r"\s*(?:[-—–]*[→>＞]|[-—–]+|[、，,]|\s)\s*")
_QUOTED = re.compile(r"“[^“”]*”|《[^《》]*》|\([^()]*\)")
_CLAUSE_END = re.compile(r"[,。;:?!\n]")
_NEGATIVE = re.compile(
    r"(?:不正确|不准确|不恰当|不确切|不合理|不科学|不妥当?|不当|不对|不实|不成立|不符|不相符|不一致|不匹配|不可信|不可行|不相关"
    r"|错误|有误|无关|相悖|相违背|没有(?:直接)?(?:关系|关联|联系))的?(?:一[项个组种]|选项|说法|表述|叙述|地方|做法|理解)?(?:是|有|为|在于)"
    r"(?:哪.{0,3})?$(?<!的错误是)(?<!主要错误是)(?<!的错误在于)"
    r"|(?:不属于|不符合|不能|不可能|不可以|不会|不应|不宜|不适[合宜用]|不需要|不具[有备]|不是|无法|未能|没有(?:体现|反映|涉及|出现|包)"
    r"|未(?:体现|反映|涉及)|有悖于?|违背了?史实).*的(?:一[项个组种]|选项|说法|表述|叙述|信息|结论|史实|现象|场景|情景|内容)?(?:是|有|为)$"
    r"|(?:不包[括含]|不涉及|不(?:可能|会|应该?|可以|能)(?:包[括含]|是|有|看到|见到|出现|涉及)|并非|不是|不在于"
    r"|(?:不能|无法|未能|没有)(?:用来|用于|据此)?(?:说明|反映|体现|表明|得出|证明|推断|看出))[出了]?.{0,4}$"
    r"|哪.{0,8}(?:不正确|错误|不属于|不符合|不是|不能|无关)|(?:不正确|错误|有误)的?$"
)
_ASKS_WHY = re.compile(r"(?:原因|因素|理由|目的|根源|背景|关键)(?:主要)?(?:是|有|为|在于)$")
_BACKWARDS = re.compile(r"[由从](?:晚|近|后|今)[到至及](?:早|远|前|先|古)|倒序")


@dataclass(frozen=True)
class Logic:
    """The claims to be judged, and for each option the claims that it makes, in its order."""

    kind: Literal["plain", "negative", "combination", "ordering"]
    stem: str
    claims: list[str]
    options: list[list[int]]
    sign: int  # -1 if the question wants what is false, or the latest first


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
    clauses = [re.sub(r"[\W_]", "", clause) for clause in _CLAUSE_END.split(_QUOTED.sub("", fold(stem)))]
    last = next((clause for clause in reversed(clauses) if clause), "")[-80:]
    match = _NEGATIVE.search(last)
    return bool(match) and not (_ASKS_WHY.search(last) and match and match.end() < len(last))


def _circle(text: str) -> str:
    return _OTHER_NUMBERS.sub(lambda mark: _CIRCLED[int(mark[1]) - 1 if mark[1] else ord(mark[0]) - ord("⑴")], text)


def _numbered(stem: str, options: list[str]) -> tuple[str, list[str], list[list[int]]] | None:
    """The stem without its statements, the statements, and each option's numbers."""
    options = [_circle(option).strip().removeprefix("只有").removeprefix("仅") for option in options]
    if not all(map(_ONLY_NUMBERS.fullmatch, options)):
        return None
    members = [[_CIRCLED.index(char) for char in option if char in _CIRCLED] for option in options]
    stem, starts = _circle(stem), [len(stem)]
    for mark in reversed(_CIRCLED[: max(map(max, members)) + 1]):
        if (at := stem.rfind(mark, 0, starts[0])) < 0:
            return None
        starts.insert(0, at)
    claims = [stem[start + 1 : end].strip() for start, end in zip(starts, starts[1:], strict=False)]
    # The question itself may follow the last statement.
    claims[-1], *after = re.split(rf"[{_CIRCLED}]|(?<=[。\n])\s*(?=\S)", claims[-1], maxsplit=1)
    return stem[: starts[0]] + "".join(after), claims, members


def _stepped(stem: str, options: list[str]) -> tuple[str, list[str], list[list[int]]]:
    """Options such as 甲→乙→丙 that all list the same things; otherwise each option is one claim."""
    steps = [list(filter(None, _STEP.split(option))) for option in options]
    if len(set(steps[0])) == len(steps[0]) > 2 and all(sorted(some) == sorted(steps[0]) for some in steps):
        return stem, steps[0], [[steps[0].index(step) for step in some] for some in steps]
    return stem, options, [[at] for at in range(len(options))]
