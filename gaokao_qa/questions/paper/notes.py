"""What is typed around a question and is no part of it: its number, key, explanation and other notes."""

import re
from typing import Any

from gaokao_qa.questions.labels import labels, option_labels
from gaokao_qa.questions.paper.layout import BLANK
from gaokao_qa.questions.paper.parts import PART
from gaokao_qa.questions.values import split_key

_TAGS = {
    "answer": "答案 参考答案 正确答案 标准答案 正确选项 本题答案 试题答案 Answer ANSWER",
    "explanation": "解析 答案解析 试题解析 答案与解析 详解 解答 试题分析 解题思路 Explanation",
    "knowledge_points": "知识点 考点",
    "difficulty": "难度",
    "type": "题型",
    "points": "分值",
    "topic": "章节",
}
_BRACKETED_TAGS = {
    "answer": "原答案",
    "explanation": "分析 点评 点睛 名师点睛 考点定位 命题意图 作答"
    " 思路点拨 精讲精析 易错点 易错警示 解析与答案 解题关键 知识拓展 名师点拨",
    "topic": "专题",
    "source": "来源 原题号",
    "subject": "学科",
    "lesson": "所属课",
    "extra": "其他",
    "id": "编号",
    "options": "选项",
    "set": "题集",
    "gold_pages": "依据条目",
    "multi_select": "是否多选",
    "needs_figure": "需要配图",
    "grade": "年级",
    "minutes": "用时",
    "correct_rate": "正确率 难度系数 得分率",
    "responses": "作答人数",
    "theme": "主题",
    "equation": "算式",
}
_FIELDS = {tag: field for table in (_TAGS, _BRACKETED_TAGS) for field, tags in table.items() for tag in tags.split()}
_BARE = "|".join(" ".join(_TAGS.values()).split())
_TAG = re.compile(
    rf"""[【\[〖][ ]?(?P<bracketed>{"|".join(_FIELDS)})[:：]?[ ]?[】\]〗][:：]? | (?=【小?问?\d+题?详解】)
    | [(（]?(?:[该此]题|故(?=答案为[:：]))?(?P<bare>{_BARE})
      (?:[是为]?[ ]?[:：]|[ \t\u3000是为]*+(?=[A-H]+[。.)）]?[ ]*$))
    | ^(?P<short>答[:：]?|选[:：]?|本题应?选|应选|答案应?选|(?i:key|ans|correct[ ]answer)[:：])
      [ ]?(?=[A-H]+项?[。.]?[ ]*$)
    | ^(?P<said>正确答案|答案)[是为][ ]?(?=[A-H]+[，,。])
    | ^(?P<alone>{_BARE})(?:[ \t\u3000]|$) | ^解[:：] | (?=故本?题?选[:：]?[ ]?[A-H])""",
    re.VERBOSE | re.MULTILINE,
)
_HINT = re.compile(
    r"答案|[答选][:： ]*[A-H]|解[析答题:：]|[【\[〖]|试题分析|(?i:key|ans)"
    r"|[考识]点|难度|题型|分值|章节|详解|正确选项|Explanation"
)
_CONCLUSION = re.compile(
    r"(?:故选择?|答案应?[为是选]|本题应?选|正确选项[为是]|(?:^|(?<=[，。；,\s]))(?:所以|因此|因而|综上)?应?该?选择?)"
    r"[:：\s]*+([A-H](?:[、 ]?[A-H])*+)(?![A-Za-z])(?!项?[的则就会时不错])"
)
# "B正确" is not taken for the key, as the stem may ask for the false option.
_FITTING = re.compile(r"(?<![A-Za-z、])([A-H](?:、?[A-H])*+) ?(?:选?项)?符合题意")
_OPENING_KEY = re.compile(r"([A-H]{1,4})(?:[。\u3000]|$)(?!项|正确|错)")  # "解析：C。因为…"
NUMBER = (
    r"(?:第 ?(?P<named>\d{1,4}) ?小?题[.．、:：]?|[【〖](?:例题?|题|第)? ?(?P<bracketed>\d{1,6}) ?题?[】〗][.．、]?"
    r"|(?P<number>\d{1,6}) {0,4}(?:[.．、﹒)）]|(?=[(（] ?\d+ ?分)|(?<!\d{4})\t))"
)
_NUMBER = re.compile(rf"{NUMBER}(?:(?<!\d[.．、])|(?!\d)|(?=\d{{3,4}} ?年|\d\d? ?世纪))\s*")
_PREFIX = re.compile(
    r"""\s*+(?:[(（]\s*+(?:本小?题)?(?P<points>\d{1,2}(?:\.\d)?)\s*+分\s*+[)）]
    | [(（【\[](?P<type>[单多双]项?选择?题?|不定项(?:选择题?)?|(?:判断|填空|简答|问答|论述)题)
      (?:[,，][ ]?(?P<worth>\d{1,2}(?:\.\d)?)[ ]?分)?[)）】\]]
    | (?P<bare_type>(?:[单多]选|判断|填空)题)(?:[:：]|(?=[\s(（]))
    | [【\[]题[文目干][】\]] | (?:题目|题干|问题)[:：\t])""",
    re.VERBOSE,
)
_FILLED = re.compile(r"[(（](\s*+)([A-HＡ-Ｈ](?:[ ,，、]?[A-HＡ-Ｈ]){0,6})(\s*+)[)）]|(?<!_)_++ ?([A-H]{1,7}) ?_++")
_SQUARED = re.compile(r"[【\[〔{]\s*+([A-H]{1,7})\s*+[】\]〕}](?<!\[H\])(?=[ 。]*+(?:\n|$))")
_TRAILING_KEY = re.compile(r"[(（]\s*+[)）][。．？?]? ?([A-H]{1,4})$")
_TICK = re.compile(
    r"\s*(?:[(（【\[](?:正确(?:答案|选项)?|答案|对|(?i:correct)|[√✓✔])[)）】\]]|[√✓✔✅☑]\ufe0f?|←\s?(?:正确)?答案|(?<=[一-鿿\s])[*★])$"
)
_CROSS = re.compile(r"\s*[(（【\[](?:错误?|不正确)[)）】\]]$")
_TYPE_NOTE = re.compile(r" ?(?:[单多]选|[一-鿿]{0,6}\|)")  # which a site may run on from the last option
_TRUTH = r"[(（]\s*+([√✓✔×✗✘对错]|正确|错误)\s*+[)）]"
_TYPED_TRUTH = re.compile(rf"\A{_TRUTH}|{_TRUTH}(?=[。．.]?\Z)")
_POINTS = re.compile(r"[(（]\s?(?:本小?题)?(?:满分|共)?(\d{1,2}(?:\.\d)?)\s?分\s?[)）]")
_AFTER_POINTS = re.compile(r"[ 。]*+(?:\n|$|[(（]\s*+[)）]|A[.．、])")
# 组卷网 gives each of its five levels as a share of right answers, so that higher is easier.
_ZUJUAN_LEVELS = {"0.94": "容易", "0.85": "较易", "0.65": "适中", "0.4": "较难", "0.15": "困难"}
_STEM_END = re.compile(r"[ 。．.？?：:]*+(?:\n|①|$)")


def first_note(text: str) -> int | None:
    """Where the notes begin. Within a stem's sentence, "答案：" and "解析：" are ordinary words."""
    if not _HINT.search(text):
        return None
    options_start = None
    for tag in _TAG.finditer(text):
        start = tag.start()
        if tag["bare"] == "题型" and _TYPE_NOTE.match(text, tag.end()):
            return start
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
    tags = _parting_tags(text, start)
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(text)], strict=True):
        field, note = _field_of(tag), text[tag.end() : end].strip()
        if field == "options" and note != "无":
            body, note = f"{body}\n{note}", ""
        elif field in ("type", "difficulty"):
            note = note.partition("|")[0]
        if field != "explanation" and (run := option_labels(note)) and run[0].start and not option_labels(body):
            body, note = f"{body}\n{note[run[0].start :]}", note[: run[0].start].strip()
        if note and field == "explanation":
            notes[field] = f"{notes.get(field, '')}\n{note}".lstrip()
        elif note:
            notes.setdefault(field, note)
    if notes.get("difficulty") in _ZUJUAN_LEVELS and "【详解】" in text:
        notes["difficulty"] = _ZUJUAN_LEVELS[notes["difficulty"]]
    if "answer" not in notes and (opening := _OPENING_KEY.match(notes.get("explanation", ""))):
        notes["answer"] = opening[1]
    key, reason = split_key(notes.get("answer", ""))
    if key and "\n" in notes["answer"] and reason:
        notes |= {"answer": key, "explanation": f"{reason}\n{notes.get('explanation', '')}".strip()}
    return body, notes


def _field_of(tag: re.Match[str]) -> str:
    return "answer" if tag["short"] else _FIELDS.get(tag[tag.lastgroup or 0], "explanation")


def _parting_tags(text: str, start: int) -> list[re.Match[str]]:
    """The tags that open a note. An explanation may say "答案：" again, once a note has given the key."""
    tags: list[re.Match[str]] = []
    given = set()
    for tag in _TAG.finditer(text, start):
        if tags and not tag["bracketed"] and _field_of(tags[-1]) == "explanation" and _field_of(tag) in given:
            continue
        if tag.start() == start or _parts_notes(text, tag):
            if tags and _field_of(tags[-1]) != "explanation" and text[tags[-1].end() : tag.start()].strip():
                given.add(_field_of(tags[-1]))
            tags.append(tag)
    return tags


def _parts_notes(text: str, tag: re.Match[str]) -> bool:
    """Inside an explanation, "故选B", "解：" and "所以答案是B" are its own words."""
    before = text[tag.start() - 1]
    if tag[0].startswith("解") and len(tag[0]) == 2 and not tag["alone"]:
        return text[: tag.start()].rstrip().endswith("】")
    return bool(tag[0]) and not (tag["bare"] and not re.search("[:：]", tag[0]) and "一" <= before <= "鿿")


def concluded_key(explanation: str) -> str | None:
    """The key of an explanation that ends in "故选B"."""
    keys = {split_key(found)[0] for found in _CONCLUSION.findall(explanation)}
    keys = keys or {split_key(found)[0] for found in _FITTING.findall(explanation)}
    return keys.pop() if len(keys) == 1 else None


def split_prefixes(stem: str, *, numbered: bool) -> tuple[str, dict[str, Any]]:
    """A stem without its leading "12．（4分）（多选）", and the fields that those fill."""
    notes: dict[str, Any] = {}
    at = number.end() if numbered and (number := _NUMBER.match(stem)) else 0
    while prefix := _PREFIX.match(stem, at):
        at = prefix.end()
        found = {"points": prefix["points"] or prefix["worth"], "type": prefix["type"] or prefix["bare_type"]}
        notes |= {field: value for field, value in found.items() if value}
    return stem[at:].lstrip(), notes


def split_typed_key(stem: str, options: dict[str, str]) -> tuple[str, str | None]:
    """A stem with its answer blank emptied, and the key that was typed there. The A of "腺嘌呤（A）" is no key."""
    if squared := _SQUARED.search(stem):
        blank = "" if BLANK.search(stem) else "（ ）"
        return stem[: squared.start()] + blank + stem[squared.end() :], squared[1]
    if (trailing := _TRAILING_KEY.search(stem[-20:])) and options.keys() >= set(trailing[1]):
        return stem.removesuffix(trailing[1]).rstrip(), trailing[1]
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


def split_typed_truth(stem: str) -> tuple[str, str | None]:
    """A true-or-false statement with its blank emptied, and the √ or × that was typed there."""
    typed = _TYPED_TRUTH.search(stem)
    return (f"{stem[: typed.start()]}（ ）{stem[typed.end() :]}", typed[1] or typed[2]) if typed else (stem, None)


def typed_points(text: str) -> float | None:
    """What a question's "（10分）" says that it is worth; or the sum, where each of its parts has one."""
    marks = list(_POINTS.finditer(text)) if "分" in text else []
    if not marks:
        return None
    parts = [part.start() for part in PART.finditer(text)]
    if not parts:
        ends_stem = _AFTER_POINTS.match(text, marks[0].end())
        return float(marks[0][1]) if len(marks) == 1 and ends_stem else None
    if marks[0].start() < parts[0]:
        return float(marks[0][1])
    return sum(float(mark[1]) for mark in marks) if len(marks) == len(parts) else None


def split_ticks(options: dict[str, str]) -> tuple[dict[str, str], str]:
    """Options without a closing √ or （正确答案）, and the letters of those that had one. √ beside × is content."""
    if not any(text[-1:] in ")）】]√✓✔✅☑\ufe0f案*★" for text in options.values()):
        return options, ""
    bare = {letter: _TICK.sub("", text[-20:]) for letter, text in options.items()}
    ticked = "".join(letter for letter, text in options.items() if bare[letter] != text[-20:])
    are_all_said_right = all("正确答案" in text[-6:] for text in options.values())
    if (
        not ticked
        or (len(ticked) == len(options) and not are_all_said_right)
        or not all(bare.values())
        or any("×" in text[-2:] for text in options.values())
    ):
        return options, ""
    return {letter: text[:-20] + _CROSS.sub("", bare[letter]) for letter, text in options.items()}, ticked
