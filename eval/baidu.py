"""Converts the scraped bank of Abner1zhou/Mark_the_KN."""

import csv
import re
from pathlib import Path

from gaokao_qa.questions import Question
from gaokao_qa.questions.leakage import groups

_ITEM = re.compile(
    r"\[题目\](?P<text>.*)题型: (?:单选题)?\|难度: (?P<level>\w*)\|.*?答案：(?P<key>[A-D])解析：(?P<why>.*)"
    r"知识点：\s*\[知识点：\](?P<points>.*)",
    re.S,
)
_LAYOUTS = [re.compile("(.+)" + "".join(f"{letter}{mark}(.+?)" for letter in "ABCD"), re.S) for mark in (r"\. ", "")]
_LEVELS = {"简单": 1.0, "一般": 2.0, "困难": 3.0}


def baidu_questions(data_folder: Path) -> list[Question]:
    """Every keyed single-choice question, with repeats."""
    found = []
    for path in sorted((data_folder / "banks/baidu").glob("*/*.csv")):
        with open(path, encoding="utf-8-sig", newline="") as file:
            items = [_ITEM.match(row["item"]) for row in csv.DictReader(file)]
        for row, item in enumerate(items, 1):
            parts = item and next(filter(None, (layout.fullmatch(item["text"]) for layout in _LAYOUTS)), None)
            if item and parts and all(texts := [" ".join(part.split()) for part in parts.groups()]):
                question = Question(
                    texts[0],
                    dict(zip("ABCD", texts[1:], strict=True)),
                    id=f"{path.stem}-{row}",
                    answer=item["key"],
                    subject=path.parent.name,
                    explanation=item["why"].strip().removesuffix("无") or None,
                    topic=path.stem,
                    knowledge_points=tuple(filter(None, map(str.strip, item["points"].split(",")))),
                    difficulty=_LEVELS.get(item["level"]),
                )
                found.append(question)
    return found


def distinct(questions: list[Question]) -> list[Question]:
    """One of each group of near-duplicates."""
    return list(dict(zip(groups(questions).tolist(), questions, strict=True)).values())
