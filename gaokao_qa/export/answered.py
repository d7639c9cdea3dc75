"""An answered paper for Word, for Excel or as one HTML file."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

import jinja2
from openpyxl import Workbook

from gaokao_qa.answer import Answer
from gaokao_qa.export import chinese
from gaokao_qa.export.edition import Edition, Item
from gaokao_qa.export.figures import illustrated
from gaokao_qa.export.output import printable
from gaokao_qa.export.paper import Section, document_bytes, paper_document
from gaokao_qa.export.table import Share, fill_sheet, workbook_bytes
from gaokao_qa.text import fold

FormatName = Literal["docx", "xlsx", "html"]
_OFFICE = "application/vnd.openxmlformats-officedocument"


_WIDEST_COLUMN, _WIDEST_NOTE = 48, 120  # half-width characters


def split_on(text: str, terms: Iterable[str]) -> list[tuple[str, bool]]:
    """A text in pieces, each with whether it is one of the terms, in either script. The longest term wins."""
    pattern = "|".join(re.escape(fold(term)) for term in sorted(filter(None, terms), key=len, reverse=True))
    edges = [edge for found in re.finditer(pattern, fold(text)) for edge in found.span()] if pattern else []
    pieces = [text[start:end] for start, end in pairwise([0, *edges, len(text)])]
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]


def templates(*packages: str) -> jinja2.Environment:
    """This package's templates, and those of others that build on them."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (*packages, "gaokao_qa.export")]),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals |= {"chinese": chinese, "illustrated": illustrated, "in_app": bool(packages)}
    environment.filters |= {"split_on": split_on, "percent": "{:.0%}".format}
    return environment


class Format(NamedTuple):
    """`write(edition)` gives a file's content."""

    write: Callable[[Edition], bytes]
    media_type: str


def _docx(edition: Edition) -> bytes:
    notes = [_notes(item, edition.for_students) for item in edition.items]
    section = Section("", [item.question for item in edition.items], notes, keeps_numbers=True)
    document = paper_document(edition.title, [section], "\n".join([*edition.summary, *edition.unread]))
    if edition.notices:
        document.add_heading("说明")
    for line in edition.notices:
        document.add_paragraph(line)
    return document_bytes(document)


def _notes(item: Item, for_students: bool) -> list[str]:
    question, answer, explained = item.question, item.checked.answer, item.explained
    verdict = "" if for_students else f"（{chinese.VERDICTS[item.checked.verdict]}）"
    lines = [
        ("答案", question.answer and question.answer + verdict),
        ("系统作答", "" if for_students else f"{chinese.choice(answer)}。{item.cautions}"),
        ("考点", item.knowledge_point),
        ("解析", question.explanation),
        ("补充解析" if question.explanation else "解析", _analysis(explained)),
        ("资料", _sources(explained)),
        ("系统的理由", _dissent(item)),
    ]
    return [f"【{name}】{text}" for name, text in lines if text]


def _analysis(answer: Answer) -> str:
    return "\n".join(filter(None, [chinese.reasons(answer), *(answer.analysis.lines() if answer.analysis else [])]))


def _sources(answer: Answer) -> str:
    numbered = enumerate(answer.evidence, 1)
    return "\n".join(f"[{number}] {chinese.bearing(it)}：{chinese.cited(it)}" for number, it in numbered)


def _dissent(item: Item) -> str:
    cited = (f"{chinese.bearing(it)}：{chinese.cited(it)}" for it in item.dissent)
    return "\n".join(filter(None, [item.dissent_in_words, *cited]))


def _xlsx(edition: Edition) -> bytes:
    """答案 and 解析 stay the paper's own, so the sheet can be corrected and read again."""
    labels = sorted({label for item in edition.items for label in item.question.options})
    rows = [_row(item, labels, edition.for_students) for item in edition.items]
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    fill_sheet(sheet, [list(rows[0]), *(list(row.values()) for row in rows)], _WIDEST_COLUMN)
    sheet.title, sheet.freeze_panes = "试题", "C2"
    notes = [edition.title, *edition.summary, *edition.unread, *edition.notices]
    fill_sheet(workbook.create_sheet("说明"), [[note] for note in notes], _WIDEST_NOTE)
    return workbook_bytes(workbook)


def _row(item: Item, labels: list[str], for_students: bool) -> dict[str, object]:
    """By column. What a teacher looks at first comes first."""
    question, answer = item.question, item.checked.answer
    verdicts = {
        "系统作答": answer.answer,
        "系统把握": Share(round(answer.confidence, 3)) if answer.scores else None,
        "核对结果": chinese.VERDICTS[item.checked.verdict],
    }
    scores = {f"系统评分{it}": Share(round(answer.scores[it], 3)) if it in answer.scores else None for it in labels}
    details = {"系统提示": item.cautions, "系统的理由": _dissent(item), **scores}
    return {
        "题号": question.id,
        "答案": question.answer,
        **({} if for_students else verdicts),
        "题干": question.stem,
        **{label: question.options.get(label) for label in labels},
        "解析": question.explanation,
        "所考内容": item.knowledge_point,
        "逐项说明": _analysis(item.explained),
        "所引资料": _sources(item.explained),
        **({} if for_students else details),
    }


def _html(edition: Edition) -> bytes:
    return printable(templates().get_template("saved.html").render(edition=edition)).encode()


FORMATS: dict[str, Format] = {
    "docx": Format(_docx, f"{_OFFICE}.wordprocessingml.document"),
    "xlsx": Format(_xlsx, f"{_OFFICE}.spreadsheetml.sheet"),
    "html": Format(_html, "text/html"),
}
