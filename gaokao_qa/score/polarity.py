"""What turns a statement round: a denial, a mark that calls it wrong, or the opposite word. All text is folded."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_MARK_END = r"[\d一二三四五六七八九]?[:】\]]"
_WRONG = ("错误(?:说法|观点|认识|表述)", "常见(?:错误|误区)", "认识误区", "误区")
_MARKS = (*(name + _MARK_END for name in _WRONG), "【误】")
IN_EVERY_MARK = "误"
WRONG_CLAIM = re.compile(rf"[\W\d]{{0,4}}(?:{'|'.join(_MARKS)})")  # at the start of a sentence
# A denial says that something was not so. A negation is any 不, 无 or 未 that is not part of a word such as 不断.
_DENIALS = ("尚未", "并未", "未能", "没有", "并非", "不是", "并不", "不能", "不等于", "尚无", "从未", "谈不上")
# `re` scans much faster for a flat list of branches that each begin with a fixed character.
DENIED = re.compile("|".join([*(rf"{it}[^。\n]*" for it in _MARKS), *(rf"{it}[^,。;\n]*" for it in _DENIALS)]))
NEGATED = re.compile(
    r"(?:没有|并非|而非|不(?![断同仅但少久过平足列得管论利])|未(?![来央成])"
    r"|无(?![产论数锡氧机性丝籽子形私偿为神政]))[^,。;\n]*"
)

# In each row, the words before the slash are opposite to those after it.
_OPPOSITES = """
    增加 增多 增大 增长 上升 升高 提高 上涨 扩大 加大 变大 / 减少 减小 下降 降低 下跌 缩小 萎缩 变小
    偏高 较高 越高 越大 越多 较大 较多 / 偏低 较低 越低 越小 越少 较小 较少
    加强 增强 强化 巩固 / 削弱 减弱 弱化 动摇
    促进 推动 有利于 加快 加速 / 抑制 阻碍 不利于 减慢 减缓 延缓
    加剧 激化 加重 恶化 / 缓和 缓解 减轻 改善
    繁荣 兴盛 兴起 / 衰落 衰退 没落
    高于 大于 多于 / 低于 小于 少于
    升值 / 贬值
    顺差 出超 / 逆差 入超
    吸收 吸水 / 释放 失水
    合成 / 分解 水解
    收缩 / 舒张
    内流 / 外流
    主动 / 被动
    有氧 / 无氧
    显性 / 隐性
    原核 / 真核
    暖流 / 寒流
    高压 / 低压
    迎风坡 / 背风坡
    湿润 多雨 / 干旱 干燥 少雨
    夏季 / 冬季
    侵蚀 / 堆积 沉积
    迁入 / 迁出
    唯物 / 唯心
    量变 / 质变
    直接 / 间接
    集权 / 分权
    开放 / 封闭 闭关
"""
_SIDES = {
    word: (row, side)
    for row, line in enumerate(_OPPOSITES.strip().splitlines())
    for side, words in enumerate(line.split("/"))
    for word in words.split()
}
_DIRECTION = re.compile("|".join(sorted(_SIDES, key=len, reverse=True)))
_PAIRS = len(_OPPOSITES.strip().splitlines())
QUANTITY = 0  # the row of more against less


def directions(text: str, starts: Sequence[int] | NDArray[np.int64] = (0,)) -> NDArray[np.int8]:
    """The parts of a text that begin at `starts`, by pairs of opposites.

    1 if the part has only the first of the pair, -1 if only the second, else 0.
    """
    has_side = np.zeros((2, len(starts), _PAIRS), np.int8)
    if found := [(word.start(), *_SIDES[word[0]]) for word in _DIRECTION.finditer(text)]:
        places, pairs, sides = np.array(found).T
        has_side[sides, np.searchsorted(starts, places, "right") - 1, pairs] = 1
    return np.asarray(has_side[0] - has_side[1])


def edges(stretch: re.Pattern[str], text: str) -> list[int]:
    """Where each stretch of a text that is DENIED, or NEGATED, starts and ends."""
    return [edge for found in stretch.finditer(text) for edge in found.span()]
