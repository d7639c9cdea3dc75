"""The syllabus as a tree with the bank's counts, and what the pages call a question's labels."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from gaokao_qa.bank.traits import difficulty_of
from gaokao_qa.common.subjects import SUBJECT_NAMES
from gaokao_qa.questions import Question
from gaokao_qa.syllabus import Lesson, lessons

UNLABELLED = "-"  # in a query, where "" means any
_MOST_CHOICES = 300
LEVELS = {"易": (0, 0.3999), "中": (0.4, 0.6), "难": (0.6001, 1)}


@dataclass
class Node:
    """A subject, book, unit or lesson. `key` names it in a query."""

    key: str
    title: str
    lessons: list[str]
    count: int
    children: list["Node"] = field(default_factory=list)

    def find(self, key: str) -> "Node | None":
        """This node or one below it."""
        return self if key == self.key else next(filter(None, (it.find(key) for it in self.children)), None)


def outline(counts: Counter[str]) -> Node:
    """Every lesson of the syllabus, then the bank's other lessons, then the questions that have none."""
    branches = _branches(list(lessons().values()), ("subject", "book", "unit"), counts)
    if own := [Node(f"own:{it}", it, [it], counts[it]) for it in sorted(counts.keys() - {"", *lessons()})]:
        branches.append(_parent("own", "自定义", own))
    if counts[""]:
        branches.append(Node(UNLABELLED, "未归入课", [""], counts[""]))
    return _parent("", "全部", branches)


def _branches(own: list[Lesson], levels: tuple[str, ...], counts: Counter[str]) -> list[Node]:
    if not levels:
        return [Node(lesson.id, lesson.title, [lesson.id], counts[lesson.id]) for lesson in own]
    runs = ((title, list(run)) for title, run in groupby(own, lambda lesson: str(getattr(lesson, levels[0]))))
    return [
        _parent(f"{levels[0]}:{run[0].id}", subject_name(title), _branches(run, levels[1:], counts))
        for title, run in runs
    ]


def _parent(key: str, title: str, children: list[Node]) -> Node:
    return Node(
        key, title, [it for node in children for it in node.lessons], sum(it.count for it in children), children
    )


def label_choices(counts: Counter[str], chosen: str = "") -> list[tuple[str, str]]:
    """The commonest values of a label, and the chosen one, each with its name."""
    values = dict.fromkeys([*(value or UNLABELLED for value, _ in counts.most_common(_MOST_CHOICES)), chosen])
    return [(value, "未标注" if value == UNLABELLED else subject_name(value)) for value in values if value]


def subject_name(subject: str) -> str:
    """In Chinese."""
    return SUBJECT_NAMES.get(subject, subject)


def lesson_name(lesson: str) -> str:
    """A lesson's title, from its id."""
    return lessons()[lesson].title if lesson in lessons() else lesson


def level_name(question: Question) -> str:
    """Its difficulty in a word, or as a number if the bank has a scale of its own."""
    if (level := difficulty_of(question)) is None:
        return ""
    return next((name for name, (least, most) in LEVELS.items() if least <= level <= most), f"难度 {level:g}")
