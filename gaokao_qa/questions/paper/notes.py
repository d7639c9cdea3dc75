"""What is typed around a question and is no part of it: its number, key, explanation and other notes."""

import re
from typing import Any

from gaokao_qa.questions.labels import labels, option_labels
from gaokao_qa.questions.paper.layout import BLANK
from gaokao_qa.questions.values import split_key

_TAGS = {
    "answer": "答案 参考答案 正确答案 标准答案 正确选项 Answer ANSWER",
    "explanation": "解析 答案解析 试题解析 答案与解析 详解 解答 Explanation",
    "knowledge_points": "知识点 考点",
    "difficulty": "难度",
    "type": "题型",
    "points": "分值",
}
_BRACKETED_TAGS = {
    "answer": "原答案",
    "explanation": "分析 点评 点睛 名师点睛 考点定位 命题意图 作答",
    "topic": "专题",
    "source": "来源 原题号",
}
_FIELDS = {tag: field for table in (_TAGS, _BRACKETED_TAGS) for field, tags in table.items() for tag in tags.split()}
_FIELDS_BY_TAG = _FIELDS | dict.fromkeys(["答", "答:", "答：", "选"], "answer")
_BARE = "|".join(" ".join(_TAGS.values()).split())
_TAG = re.compile(
    rf"""[【\[〖][ ]?(?P<bracketed>{"|".join(_FIELDS)})[:：]?[ ]?[】\]〗][:：]? | (?=【小?问?\d+题?详解】)
    | [(（]?(?P<bare>{_BARE})(?:[ ]?[:：]|[ \t\u3000是为]*+(?=[A-H]+[。.)）]?[ ]*$))
    | ^(?P<short>答[:：]?|选)[ ]?(?=[A-H]+[。.]?[ ]*$)
    | ^(?P<alone>{_BARE})(?:[ \t\u3000]|$) | ^解[:：] | (?=故选[:：]?[ ]?[A-H])""",
    re.VERBOSE | re.MULTILINE,
)
_HINT = re.compile(
    r"答案|(?m:^[答选][:： ]*[A-H])|解[析答:：]|[【\[〖]|故选"
    r"|[考识]点|难度|题型|分值|详解|正确选项|Answer|ANSWER|Explanation"
)
_CONCLUSION = re.compile(r"(?:故选|答案[为是选]|本题选)[:：\s]*+([A-H]+)(?![A-Za-z])")
NUMBER = (
    r"(?:第 ?(?P<named>\d{1,4}) ?题[.．、:：]?"
    r"|(?P<number>\d{1,6}) ?(?:[.．、﹒)）]|(?=[(（] ?\d+ ?分)|(?<!\d{4})\t))"
)
_NUMBER = re.compile(rf"{NUMBER}(?:(?<!\d[.．、])|(?!\d)|(?=\d{{3,4}} ?年|\d\d? ?世纪))\s*")
_PREFIX = re.compile(
    r"""\s*+(?:[(（]\s*+(?:本小?题)?(?P<points>\d{1,2}(?:\.\d)?)\s*+分\s*+[)）]
    | [(（【\[](?P<type>[单多双]项?选择?题?|不定项(?:选择题?)?)[)）】\]]
    | [【\[]题[文目干][】\]] | (?:题目|题干|问题)[:：])""",
    re.VERBOSE,
)
_FILLED = re.compile(r"[(（](\s*+)([A-HＡ-Ｈ](?:[ ,，、]?[A-HＡ-Ｈ]){0,6})(\s*+)[)）]|(?<!_)_++ ?([A-H]{1,7}) ?_++")
_TICK = re.compile(r"\s*(?:[(（【\[](?:正确答案|正确选项|[√✓✔])[)）】\]]|[√✓✔])$")
_STEM_END = re.compile(r"[ 。．.？?：:]*+(?:\n|①|$)")


def first_note(text: str) -> int | None:
    """Where the notes begin. Within a stem's sentence, "答案：" and "解析：" are ordinary words."""
    if not _HINT.search(text):
        return None
    options_start = None
    for tag in _TAG.finditer(text):
        start = tag.start()
        if not tag["bare"] or not text[start - 1 : start].strip() or split_key(text[tag.end() : tag.end() + 12])[0]:
            return start
        if options_start is None:
            options_start = next((label.start for label in labels(text) if label.rank and label.style), len(text))
        if start > options_start:
            return start
    return None


def split_notes(text: str) -> tuple[str, dict[str, Any]]:
    """The question itself, and the fields that its notes fill."""
    start = first_note(text)
    if start is None:
        return text, {}
    body, notes = text[:start], dict[str, Any]()
    tags = [tag for tag in _TAG.finditer(text, start) if tag[0] or tag.start() == start]
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(text)], strict=True):
        field, note = _FIELDS_BY_TAG.get(tag[tag.lastgroup or 0], "explanation"), text[tag.end() : end].strip()
        if field != "explanation" and (run := option_labels(note)) and run[0].start and not option_labels(body):
            body, note = f"{body}\n{note[run[0].start :]}", note[: run[0].start].strip()
        if note and field == "explanation":
            notes[field] = f"{notes.get(field, '')}\n{note}".lstrip()
        elif note:
            notes.setdefault(field, note)
    key, reason = split_key(notes.get("answer", ""))
    if key and "\n" in notes["answer"] and reason:
        notes |= {"answer": key, "explanation": f"{reason}\n{notes.get('explanation', '')}".strip()}
    return body, notes


def concluded_key(explanation: str) -> str | None:
    """The key of an explanation that ends in "故选B"."""
    keys = set(_CONCLUSION.findall(explanation))
    return keys.pop() if len(keys) == 1 else None


def split_prefixes(stem: str, *, numbered: bool) -> tuple[str, dict[str, Any]]:
    """A stem without its leading "12．（4分）（多选）", and the fields that those fill."""
    notes: dict[str, Any] = {}
    at = number.end() if numbered and (number := _NUMBER.match(stem)) else 0
    while prefix := _PREFIX.match(stem, at):
        at = prefix.end()
        notes |= {field: value for field, value in prefix.groupdict().items() if value}
    return stem[at:].lstrip(), notes


def split_typed_key(stem: str, options: dict[str, str]) -> tuple[str, str | None]:
    """A stem with its answer blank emptied, and the key that was typed there. The A of "腺嘌呤（A）" is no key."""
    filled = list(_FILLED.finditer(stem))
    if not filled or BLANK.search(stem):
        return stem, None
    last = filled[-1]
    start, end = last.span()
    key = split_key(last[2] or last[4])[0]
    is_blank = last[4] or (last[1] and last[3]) or not start or stem[start - 1] in "是为于在有指了"
    if not options.keys() >= set(key) or not (_STEM_END.match(stem, end) or (is_blank and len(filled) == 1)):
        return stem, None
    return f"{stem[:start]}（ ）{stem[end:]}", key


def split_ticks(options: dict[str, str]) -> tuple[dict[str, str], str]:
    """Options without a closing √ or （正确答案）, and the letters of those that had one. √ beside × is content."""
    bare = {letter: _TICK.sub("", text[-20:]) for letter, text in options.items()}
    ticked = "".join(letter for letter, text in options.items() if bare[letter] != text[-20:])
    if not ticked or not all(bare.values()) or any("×" in text[-2:] for text in options.values()):
        return options, ""
    return {letter: text[:-20] + bare[letter] for letter, text in options.items()}, ticked
