"""Reads a class list, as it is typed or pasted."""

import re
import unicodedata

from gaokao_qa.errors import InputError
from gaokao_qa.exam.sheet import Student, is_remark, student_in
from gaokao_qa.exam.sheet_headings import HEADER_WITHIN, block_starts, columns_named
from gaokao_qa.text import fold

_STUDENT_NUMBER = re.compile(r"(?<![A-Za-z\d])[A-Za-z]{0,4}\d[A-Za-z\d-]*")
_COUNT = re.compile(r"(?<!\S)\d{1,3}[.、)](?=\s*\S)")  # as in 1. 张三
_PADDED_NAME = re.compile(r"(?<![一-鿿])([一-鿿]) {1,4}([一-鿿])(?![一-鿿])")  # 张　三, as wide as three characters
_NAMES = re.compile(r"[一-鿿·]{2,}+(?:[ ,、;]++[一-鿿·]{2,}+){2,}+")


def read_class_list(text: str) -> list[Student]:
    """A student a line, as typed or pasted from a spreadsheet. More columns than a number and a name need headings."""
    text = _PADDED_NAME.sub(_unpadded, unicodedata.normalize("NFKC", text).replace('"', ""))
    lines = [(at, line) for at, line in enumerate(text.splitlines(), 1) if re.search(r"\w|·", line)]
    separator = "\t" if "\t" in text else "[,、;]"
    students = _headed_list([line for _, line in lines], separator)
    if students is None:
        listed = [(at, line) for at, line in lines if not is_remark(line)]
        students = [student for at, line in listed for student in _students_on(at, line, separator)]
    return students


def _unpadded(name: re.Match[str]) -> str:
    return name[0] if name[2] in "男女" else name[1] + name[2]


def _headed_list(lines: list[str], separator: str) -> list[Student] | None:
    """The students under a list's headings, which may stand twice or more, side by side."""
    for at, line in enumerate(lines[:HEADER_WITHIN]):
        for parting in (separator, r"\s+"):
            headings = [fold(heading) for heading in re.split(parting, line)]
            columns = columns_named(headings, ())
            is_lone_id = columns.id is not None and len(headings) == 1
            if (columns.name is None and not is_lone_id) or _STUDENT_NUMBER.search(line):
                continue
            last = len(headings) - 1  # a space in the last column is part of the name
            table = [re.split(parting, row, maxsplit=last) if last else [row] for row in lines[at + 1 :]]
            starts = block_starts(headings, columns)
            students = (student_in(cells[start:], columns) for start in starts for cells in table)
            return [student for student in students if any(student) and not any(map(is_remark, student))]
    return None


def _students_on(at: int, line: str, separator: str) -> list[Student]:
    if _NAMES.fullmatch(line.strip()):
        return [Student("", name) for name in re.findall("[一-鿿·]+", line)]
    parts = _COUNT.split(line)[1:] if _COUNT.match(line.lstrip()) else [line]
    return [_student_on(at, part, separator) for part in parts]


def _student_on(at: int, line: str, separator: str) -> Student:
    line = re.sub(r"(?<=[一-鿿])[\s,][男女](?=[\s,]|$)", "", line)
    numbers = _STUDENT_NUMBER.findall(line)
    names = [cell.strip() for cell in re.split(separator, _STUDENT_NUMBER.sub("", line)) if cell.strip()]
    if len(numbers) > 1 or len(names) > 1:
        advice = f"名单第 {at} 行分不清学号和姓名。每行请只写一名学生；有多列时，请连同“学号”“姓名”表头一起粘贴。"
        raise InputError(f"line {at}: more than one number and one name, and no headings", "bad_list", advice=advice)
    return Student("".join(numbers), "".join(names))
