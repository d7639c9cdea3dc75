"""Lays questions out as papers, each in a way of its own drawn from a seed."""

import html
import random
import re
from dataclasses import dataclass

NUMBERS = ["{}.", "{}. ", "{}．", "{}、", "{}．（2分）", "{})", "第{}题 ", "【{}】", "（{}）", "例{} ", "{}："]
LABELS = ["{}.", "{}. ", "{}．", "{}、", "({})", "（{}）", "{}) "]
INLINE_KEYS = ["【答案】{}", "答案：{}", "正确答案: {}", "（参考答案：{}）", "答案 {}", "本题选{}", "[答案]{}"]
EXPLAINED_KEYS = [
    "【答案】{}\n【解析】\n【分析】1、先看时间。\n2、再看地点。\n3、最后看人物。\n【详解】其余三项与材料无关。",
    "解析：其余三项与材料无关，选{}。",
    "试题分析：材料只说到这一点，故选{}。",
    "{}　[其余三项都与材料无关。]",
    "答案：{}\n解析：1.先看时间。\n2.再看地点。",
]
LISTED_KEYS = ["pairs", "ranges", "table", "cells", "bare", "explained"]
TITLES = ["", "2025年高一历史期中试卷", "第三单元检测", "青河中学周末自测"]
OPENINGS = [
    "",
    "一、选择题",
    "一、单项选择题（每小题2分）",
    "注意事项：\n1．请写好姓名。\n2．请保持卷面整洁。\n一、选择题",
]
HEADINGS = [
    "B组　能力提升",
    "第二单元　近代社会",
    "【能力提升】",
    "考点二　商路与集镇",
    "--- 商路 ---",
    "青河中学历史组",
]
FOOTERS = ["第 2 页 共 4 页", "试卷第1页，共3页", "某某教育（北京）股份有限公司", "- 3 -"]
ESSAY = "二、非选择题\n{}阅读材料，回答下列问题。\n（1）概括特点。\n"
ESSAY += "（2）适合的方法是____。\nA.访谈 B.航拍 C.钻探 D.化验"


@dataclass
class Layout:
    number: str
    label: str
    across: int
    gap: str
    keys: str
    width: int  # of a printed line; 0 where paragraphs are whole
    blank_lines: bool
    is_html: bool


def lay_out(questions, seed):
    """The text of a paper of single-choice questions, and how it was laid out."""
    draw = random.Random(seed)
    layout = Layout(
        number=draw.choice(NUMBERS),
        label=draw.choice(LABELS),
        across=draw.choice([1, 1, 2, 4]),
        gap=draw.choice([" ", "\t", "\u3000", "    "]),
        keys=draw.choice(draw.choice([INLINE_KEYS, EXPLAINED_KEYS, LISTED_KEYS])),
        width=draw.choice([0, 0, 0, 22, 38]),
        blank_lines=draw.random() < 0.3,
        is_html=draw.random() < 0.15,
    )
    lines = [draw.choice(TITLES), *draw.choice(OPENINGS).split("\n")]
    if draw.random() < 0.2:
        lines += ["\t".join(["题号", *map(str, range(1, len(questions) + 1))]), "答案" + "\t" * len(questions)]
    for number, question in enumerate(questions, 1):
        if number > 1 and draw.random() < 0.15:
            lines.append(draw.choice(HEADINGS))
        own = _question_lines(question, number, layout)
        if draw.random() < 0.15:
            own.insert(draw.randint(1, len(own)), draw.choice(FOOTERS))
        lines += own + [""] * layout.blank_lines
    if draw.random() < 0.3:
        lines += ESSAY.format(f"{len(questions) + 1}．").split("\n")
    if layout.keys in LISTED_KEYS:
        lines += ["参考答案", *_key_lines([question.answer for question in questions], layout.keys)]
    if layout.is_html:
        return "<html><body>" + "".join(f"<p>{html.escape(line)}</p>" for line in lines), layout
    return "\n".join(lines), layout


def _question_lines(question, number, layout):
    options = [layout.label.format(letter) + text for letter, text in question.options.items()]
    rows = [layout.gap.join(options[at : at + layout.across]) for at in range(0, len(options), layout.across)]
    if layout.width and any(len(row) > layout.width for row in rows):
        rows = options
    paragraphs = [*(layout.number.format(number) + question.stem).split("\n"), *rows]
    lines = [line for paragraph in paragraphs for line in _wrapped(paragraph, layout.width)]
    return lines + (layout.keys.format(question.answer).split("\n") if "{}" in layout.keys else [])


def _wrapped(text, width):
    """As a word processor wraps: never inside a number or a Latin word, nor before closing punctuation."""
    if not width:
        return [text]
    lines = [""]
    for word in re.findall(r"[“（《]*(?:[!-~]+|.)[，。、；：？”）》]*", text):
        if len((lines[-1] + word).encode("gb18030")) > 2 * width + 2:
            lines.append("")
        lines[-1] += word
    return lines


def _key_lines(keys, style):
    numbered = list(enumerate(keys, 1))
    fives = [numbered[at : at + 5] for at in range(0, len(keys), 5)]
    table = [["题号", *(str(number) for number, _ in numbered)], ["答案", *keys]]
    return {
        "pairs": [" ".join(f"{number}.{key}" for number, key in five) for five in fives],
        "ranges": ["  ".join(f"{five[0][0]}-{five[-1][0]} {''.join(key for _, key in five)}" for five in fives)],
        "table": ["\t".join(row) for row in table],
        "cells": [cell for row in table for cell in row],
        "bare": [" ".join("".join(key for _, key in five) for five in fives)],
        "explained": [f"{number}．{key}【解析】其余三项与材料无关。" for number, key in numbered],
    }[style]


def essence(question):
    """What must survive: the words, without the spaces and line breaks that a layout adds."""
    words = [
        "".join(text.split()).replace("()", "（）").rstrip("；;")
        for text in (question.stem, *question.options.values())
    ]
    return words, question.answer
