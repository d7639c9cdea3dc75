"""Which column of a sheet of students holds what, by its headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from gaokao_qa.errors import InputError
from gaokao_qa.exam.marking import kind_of
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.columns import Row
from gaokao_qa.text import fold, squeeze

HEADER_WITHIN = 10  # rows
_LONGEST_HEADING = 2000  # characters that are read; 问卷星 gives the whole stem
_ASKED = r"(?:\d++[、.]\s*)?(?:请(?:输入|填写))?(?:[您你]的)?"  # as 问卷星 words a field
_ID = re.compile(
    rf"{_ASKED}(?:学生|考生)?(?:学号|学籍号|考号|准考证号|座位?号|(?<=生)(?:编?号|id)|(?:student[ _]?)?id)\W*是?\W*"
)
_WEAK_ID = re.compile(r"编号|序号|no\.?")
_NAME = re.compile(rf"{_ASKED}(?:(?:学生|考生)?(?:姓名|名字)|学生|考生|(?:student[ _]?)?name|student)\W*是?\W*")
_GROUP = re.compile(rf"{_ASKED}(?:班级?|行政班|class)\W*")
_STRING = re.compile(r"(?:学生|考生|选择题|客观题)?(?:答案|作答|答题|答卷|选项)(?:情况|结果|串)?|answers?|responses?")
_NUMBERED = re.compile(
    r"(?:第|题目?|(?:[单多]选|选择|判断|填空)题?|[一二三四五][、.]|q|t|item|question|no\.?)?[ _]?(\d{1,3})"
    r"(?:题(?:答案|作答)?|答案|作答|选项|得分|[、.:)\s(]|$)(.*)",
    re.S,
)
_SUBHEADING = re.compile("得分|作答|答案|选项")
_STEM_SHOWN = 8  # characters of a stem that a heading must show to be known by them


@dataclass
class Columns:
    """Where each thing stands in a row."""

    id: int | None
    name: int | None
    string: int | None
    questions: dict[int, int]  # the column of each question, by its place in the paper
    group: int | None = None  # 班级
    flags: dict[int, range] = field(default_factory=dict)  # for a question that has a column for each option
    hold_points: bool = False  # the headings say so


def cell_at(cells: Sequence[str], column: int | None) -> str:
    """A cell's text, or "" if there is none. A whole number loses the ".0" that some programs write."""
    text = cells[column].strip() if column is not None and column < len(cells) else ""
    return text.removesuffix(".0") if text[:-2].isdecimal() else text


def find_headings(rows: list[Row], name: str, questions: Sequence[Question]) -> tuple[Columns, int] | None:
    """The columns that the first row of headings names, with the rows beside it; and where the students start."""
    texts = [[fold(cell[:_LONGEST_HEADING]).strip() for cell in cells] for _, cells in rows]
    for at, headings in enumerate(texts[:HEADER_WITHIN]):
        columns, start = columns_named(headings, questions), at + 1
        if len(columns.questions) < min(2, len(questions)) and (columns.string is None or columns.id == columns.name):
            continue
        below = texts[start] if start < len(texts) else []
        if columns.questions and all(_SUBHEADING.fullmatch(cell_at(below, it)) for it in columns.questions.values()):
            headings, start = _with_subheadings(headings, below), start + 1
        elif at and columns.id is None and columns.name is None:
            headings = [own or above for own, above in zip_longest(headings, texts[at - 1], fillvalue="")]
        columns = columns_named(headings, questions)
        if fault := _fault_in(headings, columns, questions):
            raise InputError.at(name, rows[at][0], fault)
        return columns, start
    return None


def _with_subheadings(headings: list[str], below: list[str]) -> list[str]:
    """A question's number spans the cells that say 得分 and 作答."""
    joined, spanning = [], ""
    for heading, part in zip_longest(headings, below, fillvalue=""):
        spanning = heading or spanning
        joined.append(f"{spanning} {part}" if _SUBHEADING.fullmatch(part) else heading or part)
    return joined


def _fault_in(headings: list[str], columns: Columns, questions: Sequence[Question]) -> InputError | None:
    needed = [str(it.id) for place, it in enumerate(questions) if it.options and place not in columns.questions]
    if columns.questions and needed:
        numbers = ", ".join(needed[:10])
        advice = f"表里找不到第 {numbers} 题的一列。请让表头的题号与试卷一致。"
        return InputError(f"no column for question {numbers}", "no_column", advice=advice)
    starts, first = block_starts(headings, columns), min(columns.questions.values(), default=columns.string or 0)
    if len(starts) > 1 and cell_at(headings, first + starts[1]) == headings[first]:
        advice = "一行里并排写了几名学生。请把右边的表移到左边的表下面。"
        return InputError("students stand side by side; give each a row", "side_by_side", advice=advice)
    return None


def columns_named(headings: list[str], questions: Sequence[Question]) -> Columns:
    """The columns that folded headings name."""
    spaceless = [re.sub(r"\s|(?<=.)\(.*", "", heading) for heading in headings]

    def first(*patterns: re.Pattern[str]) -> int | None:
        return next((at for it in patterns for at, heading in enumerate(spaceless) if it.fullmatch(heading)), None)

    columns = Columns(first(_ID, _WEAK_ID), first(_NAME), first(_STRING), {}, first(_GROUP))
    free = {at: it for at, it in enumerate(headings) if at not in (columns.id, columns.name, columns.group)}
    columns.flags = _flag_columns(headings, questions)
    for place, flags in columns.flags.items():
        free = {at: it for at, it in free.items() if at not in flags[1:]}
        number = re.match(r"\d*", headings[flags[0]])
        free[flags[0]] = f"{number[0] if number else ''}、{fold(questions[place].stem)}"
    responses = {at: it for at, it in free.items() if "得分" not in it[-4:]}
    columns.questions = _by_stem(responses, questions) or _by_number(responses, questions)
    if not columns.questions and columns.string is None:
        columns.questions, columns.hold_points = _by_number(free, questions), True
    return columns


def block_starts(headings: list[str], columns: Columns) -> list[int]:
    """How far right of the first each set of columns stands."""
    if columns.name is None:
        return [0]
    return [at - columns.name for at, heading in enumerate(headings) if heading == headings[columns.name]]


def _flag_columns(headings: list[str], questions: Sequence[Question]) -> dict[int, range]:
    """问卷星 may give a multi-select question a column of 0 and 1 for each option, which its heading ends with."""
    ends = [squeeze(heading) if heading.endswith(")") else "" for heading in headings]
    found: dict[int, range] = {}
    start = 0
    for place, question in enumerate(questions):
        options = [squeeze(fold(text)) for text in question.options.values()]
        if kind_of(question) != "multi" or not all(options):
            continue
        for at in range(start, len(ends) - len(options) + 1):
            if all(map(str.endswith, ends[at : at + len(options)], options)):
                found[place], start = range(at, at + len(options)), at + len(options)
                break
    return found


def _by_stem(headings: dict[int, str], questions: Sequence[Question]) -> dict[int, int]:
    """问卷星 heads a column with the stem, under a number that also counts its name and class fields."""
    shown = {at: squeeze(found[2] if (found := _NUMBERED.match(it)) else it) for at, it in headings.items()}
    found_at: dict[int, int] = {}
    for place, question in enumerate(questions):
        stem = squeeze(fold(question.stem))
        for at, text in shown.items():
            is_start = len(text) >= _STEM_SHOWN and stem.startswith(text)
            if at not in found_at.values() and (is_start or (len(stem) > 1 and stem in text)):
                found_at[place] = at
                break
    return found_at if 2 * len(found_at) > len(questions) else {}


def _by_number(headings: dict[int, str], questions: Sequence[Question]) -> dict[int, int]:
    """By the paper's own ids if the headings use them, else by counting its questions from 1."""
    named = [(_number_in(heading), at) for at, heading in headings.items()]
    column_of, ids = dict(reversed(named)), [fold(str(question.id)) for question in questions]
    counted = [str(place) for place in range(1, len(ids) + 1)]
    ways = [ids, counted] if len(set(ids)) == len(ids) else [counted]
    return max(({place: column_of[it] for place, it in enumerate(way) if it in column_of} for way in ways), key=len)


def _number_in(heading: str) -> str:
    """The question's number, which in 问卷星's "4、第1题" is the second; or else the heading."""
    found = _NUMBERED.match(heading)
    if found and (inner := re.fullmatch(r"第(\d{1,3})题", found[2].strip())):
        found = inner
    return found[1].lstrip("0") if found else heading
