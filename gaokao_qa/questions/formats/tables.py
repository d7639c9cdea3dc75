"""Records in rows and columns: CSV, pasted cells, Markdown tables and the sheets of a workbook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from string import ascii_uppercase as LETTERS
from typing import Any

from gaokao_qa.common.files import MAX_FILE_BYTES, from_csv_text
from gaokao_qa.errors import InputError
from gaokao_qa.questions.cues import is_open_type
from gaokao_qa.questions.fields import LOOSE, field_of
from gaokao_qa.questions.formats.columns import OPTION_A, Row
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS
from gaokao_qa.questions.reading import Entry

_HEADER_WITHIN = 30
_LONGEST_SUBHEADING = 20
_UNHEADED = ["question", "A", "B", "C", "D", "answer"]  # MMLU's columns
_FLAG = re.compile(r"是否正确|是否为?(?:正确)?答案|(?i:(?:is_?)?correct)")
_TOTAL = re.compile(r"(?:合计|总计|小计|平均值?|(?i:total|sum))[:：]?")
_FOOTNOTE = re.compile(r"(?:备注|说明|注|制表人?|合计|(?i:notes?|source))[:：]|共计?\s?\d+\s?道?题$|#")
_SUBHEADING = re.compile(r"[一二三四五六七八九十]+、|第.{1,3}(?:[章节课]|单元|部分)\s")
_OPTION_LINE = re.compile(r"^[AＡ][.．、](?![B-D])|[(（]\s*+[)）]$")
_LATER_OPTION = re.compile(r"\s*[(（]?[B-H]\s?[.．、)）]")
_NUMBERED_KEY = re.compile(r"(?:选项)?[1-9](?:[,，、;；|┋ ](?:选项)?[1-9])*")
_WHOLE_NUMBER = re.compile(r"(0|[1-9]\d{0,14})(?:\.0)?")


def delimited_rows(text: str) -> Iterator[Row] | None:
    """The rows of a text, if some separator gives it a header."""
    for separator in ",\t;|，":
        if has_header(separated_rows(text[:50_000], separator)):
            return separated_rows(text, separator)
    return None


def separated_rows(text: str, separator: str) -> Iterator[Row]:
    """The cells of each record of a CSV or the like, with the line on which it starts."""
    csv.field_size_limit(MAX_FILE_BYTES)
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    for cells in reader:
        yield line, list(map(from_csv_text, cells))
        line = reader.line_num + 1


def has_header(rows: Iterable[Row]) -> bool:
    """Whether a table starts, perhaps below a title, with the names of its columns."""
    filled = [cells for _, cells in islice((row for row in rows if any(row[1])), 3 * _HEADER_WITHIN)]
    top = filled[:_HEADER_WITHIN]
    if top and len(top[0]) == 1 and _names(top[0]) == {"stem"} and all(len(cells) == 1 for cells in top):
        return True
    above_options = takewhile(lambda cells: not _OPTION_LINE.search("".join(cells)) or _is_header(cells), top)
    header = next(filter(_is_header, above_options), None)
    if header is None:
        return bool(top) and all(map(_is_unheaded, top))
    is_in_a_stem = any(OPTION_A.match(next(filter(None, cells))) for cells in filled[filled.index(header) + 1 :])
    return not is_in_a_stem or bool(_names(header) & {"A", "options"})


def _names(cells: list[str], worst: int = LOOSE - 1) -> set[str]:
    return {field[0] for cell in cells if len(cell) < 200 and (field := field_of(cell)) and field[1] <= worst}


def _is_header(cells: list[str]) -> bool:
    names = _names(cells, LOOSE)
    if "stem" in names and (names >= {"A", "B"} or "options" in names or names >= {"answer", "type"}):
        return True
    lacks_stem = names >= {"A", "B", "answer"} and "answer" not in _names([*filter(None, cells)][:1])  # no row of keys
    return ("stem" in names and len(names) > 1 and "stem" in _names(cells)) or lacks_stem


def _is_unheaded(cells: list[str]) -> bool:
    return len(cells) == len(_UNHEADED) and cells[-1].strip() in ("A", "B", "C", "D")


def table_entries(rows: Iterable[Row]) -> Iterator[Entry]:
    """A record for each row below a header. The rows above it are the title."""
    header: list[str] = []
    column: dict[str, int] = {}
    title = shown_title = ""
    for line, raw in _with_options_joined(rows):
        cells = [cell.strip() for cell in raw]
        filled = len(cells) - cells.count("")
        if not filled:
            continue
        stem = cells[column["stem"]] if column.get("stem", len(cells)) < len(cells) else ""
        if (not header or field_of(stem[:80]) or not stem or _names(cells) >= {"stem", "A"}) and (
            _is_header(cells) or (not header and filled == len(cells) and _names(cells) == {"stem"})
        ):
            header, column = _read_header(cells, header)
            continue
        if not header and _is_unheaded(cells):
            (header, column), stem = _read_header(_UNHEADED, []), cells[0]
        if not header:
            title += " ".join(cells)
            shown_title = shown_title or _title_in([cell for cell in cells if cell])
        elif not stem and "A" not in column and [cell for cell in cells if cell][:2] == ["A", "B"]:
            header, column = _read_header(cells, header)
        elif not _is_remark(cells, filled, stem):
            entry = _entry(line, header, cells, column, title)
            entry.shown_title = shown_title
            yield entry
        elif filled == 1 and len(text := "".join(cells)) > _LONGEST_SUBHEADING and not _FOOTNOTE.match(text):
            yield Entry.left_out(line, text)


def _with_options_joined(rows: Iterable[Row]) -> Iterator[Row]:
    """A row that only adds the next option, below the cell that holds the others, joins the row above."""
    held: Row | None = None
    for line, cells in rows:
        if held and (place := _next_option_in(cells, held[1])) is not None:
            held[1][place] += f"\n{cells[place]}"
            continue
        if held:
            yield held
        held = line, list(cells)
    if held:
        yield held


def _next_option_in(cells: list[str], above: list[str]) -> int | None:
    changed = (at for at, (cell, upper) in enumerate(zip(cells, above, strict=False)) if cell and cell != upper)
    place = next(changed, None)
    if place is None or not OPTION_A.match(above[place]) or next(changed, None) is not None or any(cells[len(above) :]):
        return None
    return place if _LATER_OPTION.match(cells[place]) and len(above[place]) < MAX_QUESTION_CHARACTERS else None


def _title_in(cells: list[str]) -> str:
    if len(cells) == 2 and cells[0] in ("标题", "试卷名称"):
        return cells[1]
    return cells[0] if len(cells) == 1 and len(cells[0]) < 50 and not re.search("[。：:\n]|说明", cells[0]) else ""


def _read_header(cells: list[str], above: list[str]) -> tuple[list[str], dict[str, int]]:
    """The columns' names, of which a header's second row may give only some, and the place of each field."""
    inherited = above if above and "stem" not in _names(cells, LOOSE) else []
    header = [cell or "".join(inherited[place : place + 1]) for place, cell in enumerate(cells)] + inherited[
        len(cells) :
    ]
    if not header[0] and "id" not in _names(header):
        header[0] = "index"
    has_options = any(field_of(name) in (("A", 0), ("options", 0)) for name in header)
    for place, name in enumerate(header):
        field, before = field_of(name), field_of(header[place - 1])
        if has_options and field and len(field[0]) == 1 and field[1] and name[-1].isdigit():
            header[place] = f"正确答案{name[-1]}"  # 答案1 is an option only where nothing else is
        elif before and len(before[0]) == 1 and _FLAG.fullmatch(name) and cells.count(name) > 1:
            header[place] = f"{before[0]}是否正确"
    seen = {""}
    for place, name in enumerate(header):
        header[place] = f"column {place + 1}" if name in seen else name
        seen.add(header[place])
    ranked = sorted(((field, place) for place, name in enumerate(header) if (field := field_of(name))), reverse=True)
    return header, {field: place for (field, _), place in ranked}


def _is_remark(cells: list[str], filled: int, stem: str) -> bool:
    """Whether a row is a total, a footnote, a subheading or a numbered but unused line."""
    first = next(filter(None, cells))
    if not first.strip("-: "):  # the rule under a Markdown header
        return not "".join(cells).strip("-: ")
    if _TOTAL.fullmatch(first) and stem in ("", first):
        return True
    is_subheading = filled == 1 and _SUBHEADING.match(first)
    return filled < 3 and bool((not stem and filled == 1) or is_subheading or _FOOTNOTE.match(first))


def _entry(line: int, header: list[str], cells: list[str], column: dict[str, int], title: str) -> Entry:
    if any(cells[len(header) :]):
        reason = f"{len(cells)} cells under {len(header)} headings; put quotes around a cell that holds the separator"
        return Entry(line, InputError(reason, "extra_cells", advice="这一行的单元格比表头多。含逗号的内容请加上引号。"))
    record: dict[str, Any] = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
    given = {
        field: record.get(header[column[field]], "") for field in ("id", "type", "A", "options") if field in column
    }
    if "stem" in column:  # a column with a looser name does not stand in for an empty stem
        record.setdefault(header[column["stem"]], " ")
    if number := _WHOLE_NUMBER.fullmatch(given.get("id", "")):
        record[header[column["id"]]] = int(number[1])
    has_options = given.get("A") or given.get("options")
    if has_options and "A" in column and "answer" in column:
        key_name, names = header[column["answer"]], [header[column[it]] for it in LETTERS if it in column]
        if "填空" in given.get("type", "") and key_name not in record:  # 考试宝 has each blank's key under an option
            record[key_name], has_options = "；".join(record.pop(name) for name in names if name in record), False
        elif "1" in names[0] and key_name in record and record[key_name] not in map(record.get, names):
            record[key_name] = _lettered(record[key_name])
    return Entry(line, record, title, is_open=not has_options and is_open_type(given.get("type", "")))


def _lettered(key: str) -> str:
    """A key such as 2 or 1,3 as letters, for options that are headed 选项1, 选项2, ..."""
    if not _NUMBERED_KEY.fullmatch(key):
        return key
    return "".join(LETTERS[int(digit) - 1] for digit in re.findall("[1-9]", key))
