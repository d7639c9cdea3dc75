"""What each line of a paper looks like, taken by itself."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gaokao_qa.questions.labels import labels, option_labels
from gaokao_qa.questions.paper.keys import is_key_line
from gaokao_qa.questions.paper.notes import NUMBER, first_note
from gaokao_qa.questions.passages import cue_in
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS

_TYPES = (
    "非?选择|[单多双]项?选择?|不定项选择?|客观|主观|填空|判断|[简问解]答|论述|材料(?:解析|分析)?"
    "|综合|计算|应用|探究|辨析|实验|[选必][考做]"
)
_KINDS = {
    "page number": r"[-—\s]*第\s?\d+\s?页.{0,12}$|.{0,20}第\s?\d+\s?页\s?[(（，,/]?\s?共\s?\d+\s?页[)）]?$"
    r"|[-—] ?\d+ ?[-—]$|[-=*—]{3,}$|[-|: ]{5,}$",
    "key heading": r"[^，。\d]{0,2}(?:[^，。：:？]{0,40}(?:参考答案|答案[与及和]解析|试[题卷]答案)|答案)"
    r"(?:[与及和].{2,6}|解析|部分|速查)?[:：]?$|(?i:answers|answer key):?$",
    "section": rf"(?:[一二三四五六七八九十ⅠⅡⅢ]+\s?[、.．]|[(（][一二三四五][)）]|第.{{1,2}}部分)\s?.{{0,8}}(?:{_TYPES})"
    rf"|(?:{_TYPES})题(?:$|[\s(（:：])|第\s?[ⅠⅡI一二12]+\s?卷|[一二三四五六七八九十]+、[^，。]{{2,12}}(?:$|[(（:：])",
    "notice": r"注意事项|考生(?:须知|注意)|答题(?:须知|要求)",
    "instruction": r".{0,60}(?:答题[卡纸]|准考证号|2B ?铅笔|本试?卷(?:共|分|满分)|考试结束后)(?!.*[(（]\s*[)）])",
    "title": r"[^，。？“]{0,50}(?:试[卷题]|[测考]试|练习题?|测验|检测|作业|题库|[拟考元末中]卷|训练)"
    r"[^，。？的是]{0,16}$|绝密|.{0,30}(?:姓名|班级|考试时间|满分)\s?[:：_\d]"
    r"|(?:[高初][中一二三])?(?:历\s*史|地\s*理|政\s*治|生\s*物)(?:周[练测]|月考|期[中末]|小测|联考)?$",
}
_KIND = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_NUMBER = re.compile(rf"(?P<key>[(（]\s*+[A-H]*+\s*+[)）])?\s?{NUMBER}\s*+")
_SURELY_NUMBER = re.compile(r"\D|$|\d{3,4} ?(?:年|[-~～—])|\d\d? ?世纪")
_RUN_ON = re.compile(
    rf"(?<=[^\da-zA-Z.])(?<![A-H][.．、]\s)(?<![A-H\d][．、])\d{{1,3}}[.．、](?={_SURELY_NUMBER.pattern})"
)
_POINTS = re.compile(r"\s?[(（]\s?\d+\s?分")
_VERDICT = re.compile(r"[A-H]项?(?:错误?|正确|不符合)|(?:错误|正确|符合题意|排除)[；;。]|故选")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\xad")) | {0xA0: " ", 0x0B: "\n", 0x2028: "\n"}


@dataclass(slots=True)
class Line:
    """A line of a paper, and the signs that it carries."""

    at: int
    text: str
    kind: str = ""
    number: int | None = None
    rest: str = ""  # what follows the number
    may_be_decimal: bool = False  # or otherwise no question number: "3.5万人", or a cell of a table
    has_label: bool = False
    first_label: int = -1  # where option A starts
    holds_options: bool = False  # both A and B are on it
    has_note: bool = False
    has_verdict: bool = False  # "A错误", as in an explanation that goes through the options
    options_follow: bool = False  # option A comes before the next number

    @property
    def opens_options(self) -> bool:
        """Whether option A is on it."""
        return self.first_label >= 0


def classify(texts: Iterable[str]) -> list[Line]:
    """The lines of a paper, less page numbers and instructions. Questions run together get a line each."""
    lines = [
        _read(at, piece.strip())
        for at, text in enumerate(texts, 1)
        for part in text.translate(_INVISIBLE).split("\n")
        for piece in _pieces(part)
    ]
    options_follow = options_next = False
    for line in reversed(lines):
        line.options_follow = options_follow = options_follow or (line.opens_options and not line.has_verdict)
        if (line.kind == "title" and options_next) or (line.kind == "instruction" and options_follow):
            line.kind = ""  # it is a stem after all
        if line.number is not None and not line.may_be_decimal:
            options_follow = False
        options_next = line.first_label == 0 or (options_next and not line.text)
    return [line for line in lines if line.kind not in ("page number", "instruction")]


def _pieces(text: str) -> Iterator[str]:
    """A line, cut before each number that follows options or a passage's "据此完成1～3题"."""
    start = seen = 0
    is_due = False
    for number in _RUN_ON.finditer(text):
        before, seen = text[seen : number.start()], number.start()
        if first_note(before) is not None:
            break
        is_due = is_due or bool(cue_in(before)) or any(it.rank > 1 and it.weight > 2 for it in labels(before))
        if _POINTS.match(text, number.end()) or (is_due and _opens_question(text, number)):
            yield text[start:seen]
            start, is_due = seen, False
    yield text[start:]


def _opens_question(text: str, number: re.Match[str]) -> bool:
    after = text[number.end() : number.end() + 200]
    label = next((label for label in labels(after) if label.weight > 2), None)
    return (
        label.rank == 0 and label.start > 2 if label else len(after) > 5 and text[number.start() - 1] in " \t\u3000。．"
    )


def _read(at: int, text: str) -> Line:
    line = Line(at, text)
    if not text:
        return line
    head = text[:MAX_QUESTION_CHARACTERS]
    if number := _NUMBER.match(head):
        line.may_be_decimal = (number[0].strip().isdigit() and "\t" in number[0]) or (
            number[0][-1] in ".．、" and not _SURELY_NUMBER.match(head, number.end())
        )
        if not (number["key"] and line.may_be_decimal):
            line.number, line.rest = (
                int(number["named"] or number["number"]),
                (number["key"] or "") + text[number.end() :],
            )
    if is_key_line(head):
        line.kind = "keys"
        return line
    note = first_note(head)
    found = labels(head[:note])
    line.has_note, line.has_verdict = note is not None, bool(_VERDICT.search(head[:note]))
    run = option_labels(head[:note]) if len(found) > 1 else []
    line.holds_options = bool(run)
    for label in run or found:
        leads = label.start == 0 and label.weight > 2 and bool(label.style or head[1:2].isspace() or len(head) < 24)
        if leads or run or (label.is_sure and label.style not in ("()", "、")):
            line.has_label = True
            if label.rank == 0 and line.first_label < 0:
                line.first_label = label.start
    line.kind = next((kind for kind, pattern in _KIND.items() if pattern.match(head[:200])), "")
    if line.kind == "section" and not line.holds_options:
        line.has_label, line.first_label = False, -1
    elif line.has_label or (line.kind in ("title", "key heading") and line.number and not line.may_be_decimal):
        line.kind = ""
    return line
