"""The names that files give to a question's fields."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

# Where a record has two names of one field, the earlier here wins and the other goes to `extra`.
_NAMES = {
    "id": "id queid qid questionid 题目id 试题id 题目编号 试题编号 编号 题号 序号 index no unnamed:0",
    "stem": "stem 题干 题干内容 题目内容 试题内容 question questiontext 题目 试题 问题 题文 題幹 題目 problem "
    "originaltext text input prompt",
    "passage": "passage scenario material context 材料 题目材料 阅读材料 共用题干 背景材料",
    "options": "options choices answeroptionlist candidates 选项 备选项 备选答案 选项内容 選項",
    "answer": "answer 答案 正确答案 参考答案 标准答案 正确选项 正確答案 correctanswer answervalue answerkey "
    "label golden ans key correct target",
    "explanation": "explanation 解析 答案解析 试题解析 题目解析 详解 解答 分析 analysis answeranalysis solution",
    "subject": "subject 学科 科目 學科",
    "set": "set 题集",
    "type": "type 题型 题目类型 试题类型 类型 題型 qtype questiontype",
    "gold_pages": "goldpages 依据条目",
    "topic": "topic 专题 章节 单元 模块 chapter",
    "lesson": "lesson 所属课 课",
    "knowledge_points": "knowledgepoints knowledgepoint knowledgepointroutes 知识点 考点 知識點 knowledge",
    "difficulty": "difficulty 难度 难易度 难易程度 难度等级 试题难度 難度",
    "needs_figure": "needsfigure 需要配图",
    "multi_select": "multiselect 是否多选",
    "pictures": "pictures",
    "parts": "subquestions questions 小题",
    "extra": "extra 其他",
    # These are kept in `extra`, under the name on the left.
    "grade": "grade 年级",
    "points": "points score marks 分值 分数 满分",
    "minutes": "minutes 用时 时间 时长 答题时间 建议用时 预计用时",
    "correct_rate": "correctrate 正确率 得分率 通过率 答对率 难度系数",
    "responses": "responses 作答人数 答题人数 作答次数 人数",
    "theme": "theme 主题 情境",
    "source": "source 来源 试题来源 题目来源 出处",
    "equation": "equation 算式 方程 列式",
}
_FIELDS = {name: (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())}
# Names that are made up on a pattern. They rank below the listed ones.
LOOSE = 100
_PATTERNS = {
    "stem": r"(?:单选|多选|选择)?(?:题干|题目|试题|问题|考题|题)(?:内容|描述|正文|名称|文本|文字|标题|题干)*"
    r"|内容|标题|正文|(?:question|ques|q|item|problem|stem|topic)?(?:content|title|body|text|desc|description|stem|html)"
    r"|questionname|ques|q|query|timu|tigan",
    "options": r"(?:question|answer)?(?:option|choice|opt|alternative|selection)s?(?:list|texts?|items|array|json)?"
    r"|(?:题目|试题|答案|备选|可选|候选|所有)?(?:选项|选择项)(?:列表|内容)?|候选答案|可选答案",
    "answer": r"(?:correct|right|true|std|standard|ref|reference|gold|final|question)?(?:answer|ans)s?"
    r"(?:keys?|labels?|letters?|text|index|idx)?|(?:correct|right|true)(?:option|choice|key|letter|index|idx)s?"
    r"|(?:本题|试题|题目|正确|参考|标准)+(?:答案|选项|项)(?:选项|字母|内容)?|答案字母|正解|daan",
}
_SIGN = r"([a-j1-9一二三四五六七八九])"
_OPTION_WORD = "选项|選項|备选项|选择项|备选答案|可选项|候选项|选择|option|choice|opt|select|item"
_OPTION = re.compile(
    rf"(?:(?:{_OPTION_WORD}|(?P<keylike>答案|answer|ans))\(?{_SIGN}\)?|([a-j])(?:选项|项|答案|option)?|第{_SIGN}个?选项)"
    r"(?:内容|文本|描述|text|content|(?P<flag>是否正确|是否为?正?确?答案|正确|对错|(?:is)?(?:correct|right)))?"
)
_KEY_PART = re.compile(r"(?:正确答案|参考答案|标准答案)([1-9])")
_SPACING = re.compile(r"[\s_*.、\-]|:$")
_REMARK = re.compile(r"(?s)^[(\[【][^)\]】]*[)\]】](?=.)|(?<=.)[(\[【].*|[()\[\]【】]")


@lru_cache(4096)
def field_of(name: object) -> tuple[str, int] | None:
    """The field that a key or column heading names, and the name's rank.

    An option's field is its letter; "A?" says whether that option is right, and "key 1" holds a part of the key.
    "pictures 001" holds a part of the pictures' data, between two #, as a cell is too small for the whole.
    """
    text = unicodedata.normalize("NFKC", str(name)[:80]).strip().lower()
    whole = _SPACING.sub("", text)
    first = _SPACING.sub("", re.split(r"[\n/]", text)[0])  # above a remark, or before a translation
    spellings = (whole, _REMARK.sub("", whole), _REMARK.sub("", first) if len(first) > 1 else "")
    return next(filter(None, map(_field_named, spellings)), None)


def _field_named(plain: str) -> tuple[str, int] | None:
    if plain in _FIELDS:
        return _FIELDS[plain]
    if option := _OPTION.fullmatch(plain):
        sign = option[2] or option[3] or option[4]
        place = max(signs.find(sign) for signs in ("abcdefghij", "123456789", "一二三四五六七八九"))
        return chr(ord("A") + place) + "?" * bool(option["flag"]), int(bool(option["keylike"]))
    if part := re.fullmatch(r"图片数据(\d{1,3})", plain):
        return f"pictures {part[1]:0>3}", 0
    if part := _KEY_PART.fullmatch(plain):
        return f"key {part[1]}", 0
    return next(((field, LOOSE) for field, pattern in _PATTERNS.items() if re.fullmatch(pattern, plain)), None)


def sort_fields(record: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A record's filled fields under their own names, and the rest as it gave them."""
    fields: dict[str, Any] = {}
    rest = {}
    for name, field in _plan(tuple(record)):
        value = record[name]
        if field is None or field in fields:
            if value is not None:
                rest[name] = value
        elif value is not None and value != "" and value == value:  # pandas writes an empty cell as NaN
            fields[field] = value
    return fields, rest


@lru_cache(256)
def _plan(names: tuple[str, ...]) -> list[tuple[str, str | None]]:
    ranked = sorted(((name, field_of(name) or (None, 0)) for name in names), key=lambda entry: entry[1][1])
    return [(name, field) for name, (field, _) in ranked]
