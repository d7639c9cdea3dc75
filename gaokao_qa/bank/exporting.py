"""A bank as a file that reads back equal, or for Word with its layout tidied."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from gaokao_qa.common.subjects import SUBJECT_NAMES
from gaokao_qa.errors import InputError
from gaokao_qa.export import Section, document_bytes, paper_document, table_bytes
from gaokao_qa.export.table import Share
from gaokao_qa.questions import Question, split_options, to_record
from gaokao_qa.questions.fields import field_of
from gaokao_qa.questions.records import LIST_SEPARATORS, NO_OPTIONS
from gaokao_qa.questions.values import items_of
from gaokao_qa.syllabus import lesson_named

SUFFIXES = (".xlsx", ".csv", ".jsonl")
EXPORT_SUFFIXES = (*SUFFIXES, ".docx")
Fills = Mapping[str, object]  # values by column heading

_BEFORE_OPTIONS = {"id": "编号", "subject": "学科", "type": "题型", "passage": "材料", "stem": "题干"}
_AFTER_OPTIONS = {
    "options": "选项",
    "answer": "答案",
    "explanation": "解析",
    "topic": "专题",
    "lesson": "所属课",
    "knowledge_points": "知识点",
    "difficulty": "难度",
    "multi_select": "是否多选",
    "needs_figure": "需要配图",
    "set": "题集",
    "gold_pages": "依据条目",
}
_EXTRAS = {
    "points": "分值",
    "grade": "年级",
    "minutes": "用时",
    "correct_rate": "正确率",
    "responses": "作答人数",
    "theme": "主题",
    "equation": "算式",
    "source": "来源",
}
_HEADINGS = _BEFORE_OPTIONS | _AFTER_OPTIONS | _EXTRAS | {"extra": "其他"}
_CELL = 32_000  # characters; Excel cuts off a longer text
_MOST_PICTURE_CELLS = 120


def check_suffix(path: Path, suffixes: Sequence[str] = SUFFIXES) -> str:
    """The format that a file's name asks for."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}")
    return path.suffix.lower()


def meaning(heading: str) -> str:
    """The field that a column heading names, or else the heading."""
    return (field_of(heading) or [heading.strip()])[0]


def bank_bytes(questions: Sequence[Question], suffix: str, fills: Sequence[Fills] = ()) -> bytes:
    """One record a question, with any further values for each; or, for ".docx", a paper with each record's notes."""
    if suffix == ".docx":
        notes = [_notes(question, number) for number, question in enumerate(questions, 1)]
        return document_bytes(paper_document("题库", [Section("", questions, notes)]))
    filled = [{meaning(heading): value for heading, value in own.items()} for own in fills] or [{}] * len(questions)
    if suffix == ".jsonl":
        records = [_flat_record(question) | own for question, own in zip(questions, filled, strict=True)]
        return b"".join(orjson.dumps(record) + b"\n" for record in records)
    rows = [_row(question) | own for question, own in zip(questions, filled, strict=True)]
    used = dict.fromkeys(name for row in rows for name in row)
    letters = sorted({letter for question in questions for letter in question.options})
    pictures = [name for name in used if name.startswith("图片数据")]
    known = [*_BEFORE_OPTIONS, *letters, *_AFTER_OPTIONS, *_EXTRAS]
    others = [name for name in used if name not in (*known, "extra", *pictures)]
    names = [name for name in (*known, *others, "extra", *pictures) if name in used or name == "stem"]
    header = [_HEADINGS.get(name, name) for name in names]
    return table_bytes(header, ([row.get(name) for name in names] for row in rows), suffix)


def _flat_record(question: Question) -> dict[str, Any]:
    record = to_record(question)
    extra = record.pop("extra", {})
    clashing = {name: value for name, value in extra.items() if field_of(name) and name not in _EXTRAS}
    plain = {name: value for name, value in extra.items() if name not in clashing}
    return plain | record | ({"extra": clashing} if clashing else {})


def _cells(question: Question, *, has_columns: bool) -> dict[str, Any]:
    """A question's fields as a teacher writes them. What a cell cannot hold as it is goes, as JSON, under "extra"."""
    record, rest = to_record(question), {}
    for name, value in record.pop("extra", {}).items():
        is_text = isinstance(value, str) and value and value == value.strip()
        if (name in _EXTRAS and (is_text or type(value) in (int, float))) or (
            has_columns and is_text and not field_of(name)
        ):
            record[name] = value
        else:
            rest[name] = value
    if rest:
        record["extra"] = _json(rest)
    for name, separators in LIST_SEPARATORS.items():
        if items := record.get(name):
            text = "；".join(items)
            record[name] = text if list(items_of(text, separators)) == items else _json(items)
    if question.subject:
        record["subject"] = SUBJECT_NAMES.get(question.subject, question.subject)
    if question.lesson and (lesson := lesson_named(question.lesson)):
        record["lesson"] = lesson.path
    return record | {
        name: "是" if record[name] else "否" for name in ("multi_select", "needs_figure") if name in record
    }


def _json(value: object) -> str:
    return orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS).decode()


def _row(question: Question) -> dict[str, Any]:
    row: dict[str, Any] = _cells(question, has_columns=True) | {"stem": question.own_stem}
    row |= row.pop("options")
    if not question.options and (question.own_stem[:1].isdigit() or split_options(question.own_stem)[1]):
        row["options"] = NO_OPTIONS  # or the stem would be read as a numbered question with options
    if isinstance(row.get("correct_rate"), float):
        row["correct_rate"] = Share(row["correct_rate"])
    data = " ".join(row.pop("pictures", ()))
    if len(data) > _CELL * _MOST_PICTURE_CELLS:
        message = f"question {question.id}: its pictures are too large for a table; export to .docx or .jsonl"
        raise InputError(message, "too_large", advice=f"第 {question.id} 题的图片太大，表格放不下。请导出为 Word。")
    chunks = (data[at : at + _CELL] for at in range(0, len(data), _CELL))
    return row | {f"图片数据{place}": f"#{chunk}#" for place, chunk in enumerate(chunks, 1)}


def _notes(question: Question, number: int) -> list[str]:
    cells = _cells(question, has_columns=False)
    cells |= {"options": NO_OPTIONS}
    printed = ("stem", "passage", "options" if question.options else "", "id" if question.id == number else "")
    labels = [name for name in _HEADINGS if name not in (*printed, "answer", "explanation")]
    names = ["answer", *labels, "explanation"]
    return [f"【{_HEADINGS[name]}】{cells[name]}" for name in names if name in cells] + [""]  # parts it from a passage
