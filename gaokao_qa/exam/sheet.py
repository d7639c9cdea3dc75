"""Reads a sheet with a row for each student: a column for each question, or one string of letters."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gaokao_qa.errors import InputError
from gaokao_qa.exam.marking import Script, kind_of, points_of
from gaokao_qa.exam.sheet_headings import HEADER_WITHIN, Columns, cell_at, find_headings
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.columns import Row
from gaokao_qa.questions.formats.workbook import tables_in
from gaokao_qa.questions.values import spelt_out, truth_of
from gaokao_qa.text import fold, squeeze

MAX_STUDENTS = 100_000
_NO_STUDENT = re.compile(
    r"(?:(?:标准|正确|参考)?答案|(?:[班年]级)?(?:平均[分值]?|均分)|合计|总计|最[高低]分|满分|分值|key|难度|区分度"
    r"|(?:正确|错误|得分|答对|答错)(?:率|人数))(?::.*)?"
)
_CLASS = re.compile(
    r"(?:[高初][一二三]|.年级)?[(\d一二三四五六七八九十) ]{1,6}班(?:学生)?(?:名单)?|.{0,30}(?:名单|名册)"
)
_ABSENT = re.compile(r"缺考|请假|[病事]假")
_ROUNDED = re.compile(r"\d(?:\.\d+)?[Ee]\+\d\d")  # a long id, after a spreadsheet has saved it as a number
_POINTS = re.compile(r"\d{1,3}(?:\.\d{1,2})?")
_OPTION_NUMBERS = re.compile(r"\d(?:[,、;|┋ ]\d)*|(?=\d\d)1?2?3?4?5?6?")
_TICKS = {"√": "1", "✓": "1", "✔": "1", "对": "1", "×": "0", "✗": "0", "✘": "0", "错": "0"}
_MARKED = re.compile(r"(?<=[a-j])\s?(?:\(\d{1,2}(?:\.\d)?分?\)|[√✓✔×✗✘])$")  # as in B(2分)
_BEFORE_LABEL = re.compile(r"[,，;；、]\s?(?=[A-J][.．、])")
_BLANK = re.compile(r"[-_—–*?/\\.·]*|\(?(?:空|空白|跳过|未答|未作答|未选|缺)\)?|-[23]|n/?a")
_LETTERS = re.compile(r"\(?[a-j](?:[\s,、;/|┋]*[a-j])*[).。]?")
_LABELLED = re.compile(r"([a-j])[.、:)].+", re.S)
_IN_STRING = re.compile(r"[(\[{]([a-j, ]+)[)\]}]|(.)")

# Letters or texts; options' numbers from 1; 1 or √ for right and 0 or × for wrong; or the points earned.
Cells = Literal["choices", "numbers", "marks", "points"]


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


def read_sheet(data: bytes, name: str, questions: Sequence[Question]) -> Sheet:
    """Every sheet of the file that has headings for these questions, as one class."""
    sheet, on_other_sheets = Sheet(), dict[Student, int]()
    for columns, rows in _tables_of_file(data, name, questions):
        try:
            cells_hold = _what_cells_hold(rows, columns, questions)
        except InputError as error:
            raise InputError.at(name, rows[0][0], error) from None
        on_this_sheet: dict[tuple[str, str], int] = {}
        are_named = any(any(student_in(cells, columns)) for _, cells in rows)
        for line, cells in rows:
            problems = list(_read_row(sheet, cells, columns, questions, cells_hold))
            student = student_in(cells, columns)
            first_line = on_this_sheet.setdefault((cell_at(cells, columns.group), student.number), line)
            if _ROUNDED.fullmatch(student.number):
                problems.append(_rounded(student))
            elif are_named and not any(student):
                problems.append(_nameless())
            elif student.number and first_line != line:
                problems.append(_twice(student, f"line {first_line}"))
            elif student.number and student in on_other_sheets:  # each class may number its students from 1
                problems.append(_twice(student, f"line {on_other_sheets[student]} of another sheet"))
            on_other_sheets.setdefault(student, line)
            sheet.errors += [InputError.at(name, line, problem) for problem in problems]
    if not sheet.scripts:
        nobody = InputError(f"{name}: no student's row", "no_students", advice="表里没有学生的作答。")
        raise InputError.listing(sheet.errors or [nobody])
    return sheet


def _tables_of_file(data: bytes, name: str, questions: Sequence[Question]) -> list[tuple[Columns, list[Row]]]:
    tables = [table for rows in tables_in(data, name) for table in _tables(rows, name, questions)]
    tables = [table for table in tables if not table[0].hold_points] or tables  # points may only repeat the responses
    if not tables:
        message = f"{name}: no row of headings such as 学号, 姓名, 1, 2, 3 or 学号, 姓名, 答案"
        raise InputError(
            message, "no_headings", advice="没有找到表头。第一行请写：学号、姓名、1、2、3……，或：学号、姓名、答案。"
        )
    if sum(len(rows) for _, rows in tables) > MAX_STUDENTS:
        message = f"{name}: more than the limit of {MAX_STUDENTS:,} students"
        raise InputError(message, "too_many", advice=f"一次最多 {MAX_STUDENTS} 名学生。")
    return tables


def _nameless() -> InputError:
    message = "no id or name, but the row was marked; if it holds the keys, name it 答案"
    advice = "这一行没有学号和姓名，已按一名学生计分。如果是标准答案，请在姓名一栏写“答案”。"
    return InputError(message, "nameless", advice=advice)


def _twice(student: Student, where: str) -> InputError:
    message = f"student {student.number} is also on {where}; both rows were marked"
    return InputError(message, "twice", advice=f"学号 {student.number} 出现了两次，两行都已计分。")


def _rounded(student: Student) -> InputError:
    message = f"the id {student.number} has lost its last digits; format that column as text, and enter the ids again"
    advice = f"学号 {student.number} 被表格软件截短了。请把这一列设为文本后重新输入。"
    return InputError(message, "rounded_id", advice=advice)


def is_remark(text: str) -> bool:
    """Whether a line or a cell names the class or a total, and not a student."""
    plain = fold(text[:80]).strip()
    return bool(_NO_STUDENT.fullmatch(plain) or _CLASS.fullmatch(plain))


def student_in(cells: Sequence[str], columns: Columns) -> Student:
    """Whose a row is."""
    return Student(cell_at(cells, columns.id), cell_at(cells, columns.name))


def _tables(rows: list[Row], name: str, questions: Sequence[Question]) -> Iterator[tuple[Columns, list[Row]]]:
    """The columns that each row of headings names, and the students' rows below it. Each class may have its own."""
    rows = [(line, cells) for line, cells in rows if any(map(str.strip, cells))]
    found = find_headings(rows[: HEADER_WITHIN + 1], name, questions)
    if not found:
        return
    columns, start = found
    names, headings = {"姓名", "学号", "考号"}, [cells for _, cells in rows[:start]]
    table: list[Row] = []
    for line, cells in rows[start:]:
        if cells in headings:
            continue
        if not names.isdisjoint(cells) and (found := find_headings([(line, cells)], name, questions)):
            yield columns, table
            columns, table = found[0], []
        elif _is_student(cells, columns):
            table.append((line, cells))
    yield columns, table


def _is_student(cells: Sequence[str], columns: Columns) -> bool:
    """A key, a total, a class's name and a note below the table, such as 制表人：…, are not."""
    filled = [fold(cell) for cell in cells if cell.strip()]
    if len(filled) == 1 and (":" in filled[0] or not squeeze(filled[0]) or is_remark(filled[0])):
        return False
    if columns.name is not None and len(filled) == 1 and filled[0].isdecimal() and not cell_at(cells, columns.name):
        return False  # a row that was numbered, and not used
    return not any(_NO_STUDENT.fullmatch(fold(cell_at(cells, at))) for at in {0, columns.id, columns.name})


def _what_cells_hold(rows: list[Row], columns: Columns, questions: Sequence[Question]) -> Cells:
    """Decided for the whole sheet, since a 2 may be the second option, an option's own text or 2 points."""
    choices = {
        place: _filled(cell_at(cells, at) for _, cells in rows)
        for place, at in columns.questions.items()
        if questions[place].options and place not in columns.flags
    }
    filled = set().union(*choices.values())
    if not columns.questions:
        strings = _filled(cell_at(cells, columns.string) for _, cells in rows)
        filled = {mark for string in strings for mark in string if mark.isalnum()}
    are_texts = filled <= {fold(text) for question in questions for text in question.options.values()}
    has_truths = any(truth_of(text) is not None for place in choices for text in questions[place].options.values())
    if filled == {"0", "1"} or (filled and filled <= _TICKS.keys() and not has_truths):
        return "marks"
    if columns.hold_points or (not are_texts and _are_points(choices, questions)):
        _check_points(choices, questions)
        return "points"
    are_digits = filled and all(map(_OPTION_NUMBERS.fullmatch, filled))
    all_numeric = all(text.isdigit() for question in questions for text in question.options.values())
    return "numbers" if are_digits and not (are_texts and all_numeric) else "choices"


def _filled(texts: Iterable[str]) -> set[str]:
    return {text for text in map(fold, set(texts)) if not (_BLANK.fullmatch(text) or _ABSENT.fullmatch(text))}


def _are_points(choices: dict[int, set[str]], questions: Sequence[Question]) -> bool:
    """Points include 0, and a single choice has only one other value."""
    if not all(_POINTS.fullmatch(text) for texts in choices.values() for text in texts):
        return False
    singles = [texts for place, texts in choices.items() if kind_of(questions[place]) == "single"]
    return any("0" in texts for texts in choices.values()) and all(len(texts - {"0"}) < 2 for texts in singles)


def _check_points(choices: dict[int, set[str]], questions: Sequence[Question]) -> None:
    """A right answer must earn in the sheet what it does in the paper, or it would count as wrong."""
    for place, texts in choices.items():
        question = questions[place]
        most = max((float(text) for text in texts if _POINTS.fullmatch(text)), default=0)
        if most > points_of(question) or (kind_of(question) == "single" and 0 < most < points_of(question)):
            raise _other_points(most, question)


def _read_row(
    sheet: Sheet, cells: Sequence[str], columns: Columns, questions: Sequence[Question], cells_hold: Cells
) -> Iterator[InputError]:
    """Add a row's script to the sheet, and give what was wrong with it."""
    name, count = cell_at(cells, columns.name), len(sheet.scripts) + len(sheet.absent)
    script = Script(cell_at(cells, columns.id) or str(count + 1), name, responses := [""] * len(questions))
    if "缺考" in name or any(_ABSENT.fullmatch(cell.strip()) for cell in cells):
        sheet.absent.append(name or script.id)
        return
    try:
        written = {place: cell_at(cells, at) for place, at in columns.questions.items()}
        written = written or _split(cell_at(cells, columns.string), questions)
    except InputError as error:
        yield error
        return
    for place, text in written.items():
        question = questions[place]
        try:
            if place in columns.flags:
                flags = zip(question.options, columns.flags[place], strict=True)
                responses[place] = "".join(label for label, at in flags if _is_ticked(cell_at(cells, at)))
            elif _BLANK.fullmatch(fold(text)) and (question.options or not re.search(r"\d|[a-z]", text)):
                continue
            elif cells_hold == "marks" and (mark := _TICKS.get(text, text)) in ("0", "1"):
                script.awarded[place] = int(mark) * points_of(question)
            elif (cells_hold == "points" or kind_of(question) == "essay") and re.fullmatch(r"\d+(\.\d+)?", text):
                script.awarded[place] = _awarded(float(text), question)
            elif question.options:
                responses[place] = _choice(text, question, cells_hold)
            else:
                responses[place] = text
        except InputError as error:
            yield error
    sheet.scripts.append(script)


def _is_ticked(text: str) -> bool:
    return text != "0" and not _BLANK.fullmatch(fold(text))


def _awarded(points: float, question: Question) -> float:
    if points > points_of(question):
        raise _other_points(points, question)
    return points


def _other_points(points: float, question: Question) -> InputError:
    message = f"question {question.id} is worth {points_of(question):g}, not {points:g}; state its points in the paper"
    advice = f"第 {question.id} 题在表里得 {points:g} 分，与试卷上的分值不符。请在试卷上写明分值。"
    return InputError(message, "too_many_points", advice=advice)


def _split(string: str, questions: Sequence[Question]) -> dict[int, str]:
    """One string as a response to each choice question. A string of another length could only be guessed at."""
    places, plain = [place for place, it in enumerate(questions) if it.options], fold(string)
    plain = re.sub(r"(?<!\d)\d++\s*+[-—~]\s*\d+\s*[:.]?", " ", plain).strip()  # as in 1-5 ABCDA

    def letters(text: str) -> list[str]:
        return [several or one for several, one in _IN_STRING.findall(text)]

    ways = [
        [it.strip() for it in re.split("[,、;|]", plain)],
        plain.split(),
        letters(re.sub(r"[\s,、;|]", "", plain)),
        letters(plain),
    ]
    if (found := next((way for way in ways if len(way) == len(places)), None)) or not plain:
        return dict(zip(places, found or (), strict=False))
    message = f"{len(ways[2])} answers for {len(places)} questions, so this row was not marked; write - for a blank"
    advice = (
        f"有 {len(ways[2])} 个答案，而试卷有 {len(places)} 道选择题，此行没有计分。未答的题请写 -，多选题写成 (AC)。"
    )
    raise InputError(message, "wrong_length", advice=advice)


def _choice(text: str, question: Question, cells_hold: Cells) -> str:
    """The letters of a cell, in order. A number that is no option's, such as 0 or 9, is a code for a blank."""
    labels, plain = list(question.options), _MARKED.sub("", fold(text).strip())
    if cells_hold == "numbers":
        return "".join(label for number, label in enumerate(labels, 1) if str(number) in plain)
    by_text = {option.strip(): label for label, option in question.options.items()}
    chosen = set(re.findall("[A-J]", plain.upper())) if _LETTERS.fullmatch(plain) else set()
    if not chosen or (len(plain) > 1 and text in by_text and not question.multi_select):
        chosen = _labels_of(text, question.options)
    if not chosen <= set(labels):
        advice = f"第 {question.id} 题的作答“{text[:20]}”不是它的选项，按未得分计。"
        raise InputError(f"{text[:40]!r} is no option of question {question.id}", "no_such_option", advice=advice)
    return "".join(sorted(chosen))


def _labels_of(text: str, options: dict[str, str]) -> set[str]:
    """The letters of the options whose texts a cell lists, or says 对 for; "" stands for one that is none."""
    by_text = {option.strip(): label for label, option in options.items()}
    if text not in by_text and (spelt := spelt_out(text, options)):
        return set(spelt)
    parts = [text] if text in by_text else [it for part in text.split("┋") for it in _BEFORE_LABEL.split(part)]
    return {_label_of(part, by_text) for part in parts}


def _label_of(text: str, by_text: dict[str, str]) -> str:
    """The letter of an option that is given by its text, with or without that letter; else ""."""
    if text.strip() in by_text:
        return by_text[text.strip()]
    if labelled := _LABELLED.fullmatch(fold(text).strip()):
        return labelled[1].upper()
    alike = [label for option, label in by_text.items() if squeeze(fold(option)) == squeeze(fold(text))]
    return alike[0] if len(alike) == 1 else ""
