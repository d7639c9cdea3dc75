"""Reads a sheet with a row for each student: a column for each question, or one string of letters; or a class list."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gaokao_qa.errors import InputError
from gaokao_qa.exam.marking import Script, kind_of, points_of
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.columns import Row
from gaokao_qa.questions.formats.workbook import tables_in
from gaokao_qa.text import fold, squeeze

MAX_STUDENTS = 100_000
_HEADER_WITHIN = 10  # rows
_ASKED = r"(?:\d+[、.]\s*)?(?:请(?:输入|填写))?(?:[您你]的)?"  # as 问卷星 words a field
_ID = re.compile(
    rf"{_ASKED}(?:学生|考生)?(?:学号|学籍号|考号|准考证号|座位?号|(?<=生)(?:编?号|id)|(?:student[ _]?)?id)\W*是?\W*"
)
_WEAK_ID = re.compile(r"编号|序号|no\.?")
_NAME = re.compile(rf"{_ASKED}(?:(?:学生|考生)?(?:姓名|名字)|学生|考生|(?:student[ _]?)?name|student)\W*是?\W*")
_STRING = re.compile(r"(?:学生|考生|选择题|客观题)?(?:答案|作答|答题|答卷|选项)(?:情况|结果|串)?|answers?|responses?")
_NUMBERED = re.compile(
    r"(?:第|题目?|q|t|item|question|no\.?)?[ _]?(\d{1,3})(?:题(?:答案|作答)?|[、.:)\s(]|$)(.*)", re.S
)
_NO_STUDENT = re.compile(r"(?:标准|正确|参考)?答案|平均分?|均分|合计|总计|正确率|得分率|满分|分值|key")
_BLANK = re.compile(r"[-_—–*?/\\.·]*|\(?(?:空|空白|跳过|未答|未作答|未选|缺)\)?|-[23]|n/?a")
_LETTERS = re.compile(r"\(?[a-j](?:[\s,、;/|┋]*[a-j])*[).。]?")
_LABELLED = re.compile(r"([a-j])[.、:)].+", re.S)
_IN_STRING = re.compile(r"[(\[{]([a-j, ]+)[)\]}]|(.)")
_STUDENT_NUMBER = re.compile(r"(?<![A-Za-z\d])[A-Za-z]{0,4}\d[A-Za-z\d-]*")
_STEM_SHOWN = 8  # characters of a stem that a heading must show to be known by them

Cells = Literal["choices", "numbers", "marks"]  # letters or texts; options' numbers from 1; or 1 for right, 0 for wrong


@dataclass
class Sheet:
    """The scripts that were read, and an error for each row or cell that was not. Such a cell earns nothing."""

    scripts: list[Script] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # the students marked 缺考


class Student(NamedTuple):
    """A line of a class list. Either part may be empty."""

    number: str
    name: str


@dataclass
class _Columns:
    id: int | None
    name: int | None
    string: int | None
    questions: dict[int, int]  # the column of each question, by its place in the paper


def read_sheet(data: bytes, name: str, questions: Sequence[Question]) -> Sheet:
    """Every sheet of the file that has headings for these questions, as one class."""
    sheet, on_other_sheets = Sheet(), dict[Student, int]()
    tables = [found for rows in tables_in(data, name) if (found := _headed(rows, name, questions))]
    if not tables:
        message = f"{name}: no row of headings such as 学号, 姓名, 1, 2, 3 or 学号, 姓名, 答案"
        raise InputError(
            message, "no_headings", advice="没有找到表头。第一行请写：学号、姓名、1、2、3……，或：学号、姓名、答案。"
        )
    if sum(len(rows) for _, rows in tables) > MAX_STUDENTS:
        message = f"{name}: more than the limit of {MAX_STUDENTS:,} students"
        raise InputError(message, "too_many", advice=f"一次最多 {MAX_STUDENTS} 名学生。")
    for columns, rows in tables:
        cells_hold, on_this_sheet = _what_cells_hold(rows, columns, questions), dict[str, int]()
        for line, cells in rows:
            problems = list(_read_row(sheet, cells, columns, questions, cells_hold))
            student = Student(_cell(cells, columns.id), _cell(cells, columns.name))
            if student.number and on_this_sheet.setdefault(student.number, line) != line:
                problems.append(_twice(student, f"line {on_this_sheet[student.number]}"))
            elif student.number and student in on_other_sheets:  # each class may number its students from 1
                problems.append(_twice(student, f"line {on_other_sheets[student]} of another sheet"))
            on_other_sheets.setdefault(student, line)
            sheet.errors += [InputError.at(name, line, problem) for problem in problems]
    if not sheet.scripts:
        nobody = InputError(f"{name}: no student's row", "no_students", advice="表里没有学生的作答。")
        raise InputError.listing(sheet.errors or [nobody])
    return sheet


def _twice(student: Student, where: str) -> InputError:
    message = f"student {student.number} is also on {where}; both rows were marked"
    return InputError(message, "twice", advice=f"学号 {student.number} 出现了两次，两行都已计分。")


def read_class_list(text: str) -> list[Student]:
    """A student a line, as typed or pasted from a spreadsheet. More columns than a number and a name need headings."""
    lines = [(at, line) for at, line in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1) if line.strip()]
    separator = "\t" if "\t" in text else "[,、;]"
    for at, (_, line) in enumerate(lines[:_HEADER_WITHIN]):
        for parting in (separator, r"\s+"):
            columns = _columns([fold(heading) for heading in re.split(parting, line)], ())
            if columns.name is not None and not _STUDENT_NUMBER.search(line):
                last = len(re.findall(parting, line))  # a space in the last column is part of the name
                table = [re.split(parting, row, maxsplit=last) if last else [row] for _, row in lines[at + 1 :]]
                students = (Student(_cell(cells, columns.id), _cell(cells, columns.name)) for cells in table)
                return [student for student in students if any(student)]
    return [_student_on(at, line, separator) for at, line in lines]


def _student_on(at: int, line: str, separator: str) -> Student:
    line = re.sub(r"^\s*\d{1,3}[.、)](?=\s*\S)", "", line)  # a count, as in 1. 张三
    numbers = _STUDENT_NUMBER.findall(line)
    names = [cell.strip() for cell in re.split(separator, _STUDENT_NUMBER.sub("", line)) if cell.strip()]
    if len(numbers) > 1 or len(names) > 1:
        advice = f"名单第 {at} 行分不清学号和姓名。每行请只写一名学生；有多列时，请连同“学号”“姓名”表头一起粘贴。"
        raise InputError(f"line {at}: more than one number and one name, and no headings", "bad_list", advice=advice)
    return Student("".join(numbers), "".join(names))


def _cell(cells: Sequence[str], column: int | None) -> str:
    return cells[column].strip() if column is not None and column < len(cells) else ""


def _headed(rows: list[Row], name: str, questions: Sequence[Question]) -> tuple[_Columns, list[Row]] | None:
    """The columns that the first row of headings names, and the students' rows below it."""
    rows = [(line, cells) for line, cells in rows if any(map(str.strip, cells))]
    for at, (line, headings) in enumerate(rows[:_HEADER_WITHIN]):
        columns = _columns([fold(heading).strip() for heading in headings], questions)
        if len(columns.questions) < min(2, len(questions)) and (columns.string is None or columns.id == columns.name):
            continue
        needed = [place for place, it in enumerate(questions) if it.options and place not in columns.questions]
        if columns.questions and needed:
            numbers = ", ".join(str(questions[place].id) for place in needed[:10])
            advice = f"表里找不到第 {numbers} 题的一列。请让表头的题号与试卷一致。"
            raise InputError.at(name, line, InputError(f"no column for question {numbers}", "no_column", advice=advice))
        return columns, [row for row in rows[at + 1 :] if row[1] != headings and _is_student(row[1], columns)]
    return None


def _is_student(cells: Sequence[str], columns: _Columns) -> bool:
    """A key, a total and a note below the table, such as 制表人：…, are not."""
    filled = [fold(cell) for cell in cells if cell.strip()]
    if len(filled) == 1 and (":" in filled[0] or not squeeze(filled[0])):
        return False
    return not any(_NO_STUDENT.fullmatch(fold(_cell(cells, at))) for at in (columns.id, columns.name))


def _columns(headings: list[str], questions: Sequence[Question]) -> _Columns:
    def first(*patterns: re.Pattern[str]) -> int | None:
        spaceless = [re.sub(r"\s|(?<=.)\(.*", "", heading) for heading in headings]
        return next((at for it in patterns for at, heading in enumerate(spaceless) if it.fullmatch(heading)), None)

    columns = _Columns(first(_ID, _WEAK_ID), first(_NAME), first(_STRING), {})
    free = {at: it for at, it in enumerate(headings) if at not in (columns.id, columns.name) and "得分" not in it[-4:]}
    columns.questions = _by_stem(free, questions) or _by_number(free, questions)
    return columns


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
    named = [(found[1].lstrip("0") if (found := _NUMBERED.match(it)) else it, at) for at, it in headings.items()]
    column_of, ids = dict(reversed(named)), [fold(str(question.id)) for question in questions]
    counted = [str(place) for place in range(1, len(ids) + 1)]
    ways = [ids, counted] if len(set(ids)) == len(ids) else [counted]
    return max(({place: column_of[it] for place, it in enumerate(way) if it in column_of} for way in ways), key=len)


def _what_cells_hold(rows: list[Row], columns: _Columns, questions: Sequence[Question]) -> Cells:
    """Decided for the whole sheet, since a 2 may be the second option or an option's own text."""
    choices = [at for place, at in columns.questions.items() if questions[place].options]
    texts = {fold(_cell(cells, at)) for _, cells in rows for at in choices}
    if not choices:
        texts = {mark for _, cells in rows for mark in fold(_cell(cells, columns.string)) if mark.isalnum()}
    filled = {text for text in texts if not _BLANK.fullmatch(text) and text != "缺考"}
    if filled == {"0", "1"}:
        return "marks"
    are_digits = filled and all(re.fullmatch(r"\d(?:[,、;|┋ ]\d)*", text) for text in filled)
    are_texts = filled <= {fold(text) for question in questions for text in question.options.values()}
    all_numeric = all(text.isdigit() for question in questions for text in question.options.values())
    return "numbers" if are_digits and not (are_texts and all_numeric) else "choices"


def _read_row(
    sheet: Sheet, cells: Sequence[str], columns: _Columns, questions: Sequence[Question], cells_hold: Cells
) -> Iterator[InputError]:
    """Add a row's script to the sheet, and give what was wrong with it."""
    name, count = _cell(cells, columns.name), len(sheet.scripts) + len(sheet.absent)
    script = Script(_cell(cells, columns.id) or str(count + 1), name, responses := [""] * len(questions))
    if "缺考" in map(str.strip, cells):
        sheet.absent.append(name or script.id)
        return
    try:
        written = {place: _cell(cells, at) for place, at in columns.questions.items()}
        written = written or _split(_cell(cells, columns.string), questions)
    except InputError as error:
        yield error
        return
    for place, text in written.items():
        question = questions[place]
        try:
            if _BLANK.fullmatch(fold(text)) and (question.options or not re.search(r"\d|[a-z]", text)):
                continue
            if cells_hold == "marks" and text in ("0", "1"):
                script.awarded[place] = int(text) * points_of(question)
            elif question.options:
                responses[place] = _choice(text, question, cells_hold)
            elif kind_of(question) == "essay" and re.fullmatch(r"\d+(\.\d+)?", text):
                script.awarded[place] = _awarded(float(text), question)
            else:
                responses[place] = text
        except InputError as error:
            yield error
    sheet.scripts.append(script)


def _awarded(points: float, question: Question) -> float:
    if points > points_of(question):
        message = (
            f"question {question.id} is worth {points_of(question):g}, not {points:g}; state its points in the paper"
        )
        raise InputError(message, "too_many_points", advice=f"第 {question.id} 题的得分超过了试卷上的分值。")
    return points


def _split(string: str, questions: Sequence[Question]) -> dict[int, str]:
    """One string as a response to each choice question. A string of another length could only be guessed at."""
    places, plain = [place for place, it in enumerate(questions) if it.options], fold(string)
    plain = re.sub(r"\d+\s*[-—~]\s*\d+\s*[:.]?", " ", plain).strip()  # as in 1-5 ABCDA

    def letters(text: str) -> list[str]:
        return [several or one for several, one in _IN_STRING.findall(text)]

    ways = [re.split(r"\s*[,、;|]\s*", plain), plain.split(), letters(re.sub(r"[\s,、;|]", "", plain)), letters(plain)]
    if (found := next((way for way in ways if len(way) == len(places)), None)) or not plain:
        return dict(zip(places, found or (), strict=False))
    message = f"{len(ways[2])} answers for {len(places)} questions, so this row was not marked; write - for a blank"
    advice = (
        f"有 {len(ways[2])} 个答案，而试卷有 {len(places)} 道选择题，此行没有计分。未答的题请写 -，多选题写成 (AC)。"
    )
    raise InputError(message, "wrong_length", advice=advice)


def _choice(text: str, question: Question, cells_hold: Cells) -> str:
    """The letters of a cell, in order. A number that is no option's, such as 0 or 9, is a code for a blank."""
    labels, plain = list(question.options), fold(text).strip()
    if cells_hold == "numbers":
        return "".join(label for number, label in enumerate(labels, 1) if str(number) in plain)
    by_text = {option.strip(): label for label, option in question.options.items()}
    chosen = set(re.findall("[A-J]", plain.upper())) if _LETTERS.fullmatch(plain) else set()
    if not chosen or (len(plain) > 1 and text in by_text and not question.multi_select):
        chosen = {_label_of(part, by_text) for part in text.split("┋")}
    if not chosen <= set(labels):
        advice = f"第 {question.id} 题的作答“{text[:20]}”不是它的选项，按未得分计。"
        raise InputError(f"{text[:40]!r} is no option of question {question.id}", "no_such_option", advice=advice)
    return "".join(sorted(chosen))


def _label_of(text: str, by_text: dict[str, str]) -> str:
    """The letter of an option that is given by its text, with or without that letter; else ""."""
    if text.strip() in by_text:
        return by_text[text.strip()]
    if labelled := _LABELLED.fullmatch(fold(text).strip()):
        return labelled[1].upper()
    alike = [label for option, label in by_text.items() if squeeze(fold(option)) == squeeze(fold(text))]
    return alike[0] if len(alike) == 1 else ""
