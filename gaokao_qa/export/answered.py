"""An answered paper for Word, for Excel or as one HTML file."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import jinja2

from gaokao_qa.explain.keycheck import Checked
from gaokao_qa.export import chinese
from gaokao_qa.export.output import printable
from gaokao_qa.export.paper import Section, document_bytes, paper_document
from gaokao_qa.export.table import table_bytes

FormatName = Literal["docx", "xlsx", "html"]
_OFFICE = "application/vnd.openxmlformats-officedocument"


def split_on(text: str, terms: Iterable[str]) -> list[tuple[str, bool]]:
    """A text in pieces, each with whether it is one of the terms. The longest term wins."""
    pattern = "|".join(map(re.escape, sorted(filter(None, terms), key=len, reverse=True)))
    pieces = re.split(f"({pattern})", text) if pattern else [text]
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
    environment.globals |= {"chinese": chinese, "in_app": bool(packages)}
    environment.filters |= {"split_on": split_on, "percent": "{:.0%}".format}
    return environment


class Format(NamedTuple):
    """`write(title, paper)` gives a file's content."""

    write: Callable[[str, Sequence[Checked]], bytes]
    media_type: str


def _docx(title: str, paper: Sequence[Checked]) -> bytes:
    notes = [_notes(number, item) for number, item in enumerate(paper, 1)]
    flagged = "、".join(str(number) for number, item in enumerate(paper, 1) if item.verdict == "flagged")
    subtitle = chinese.summary(paper) + (f"\n建议复核：第 {flagged} 题" if flagged else "")
    document = paper_document(title, [Section("", [item.question for item in paper], notes)], subtitle)
    document.add_heading("说明")
    for line in ("“系统选”是程序自动作答的结果，可能有错。", *chinese.notices(paper)):
        document.add_paragraph(line)
    return document_bytes(document)


def _notes(number: int, item: Checked) -> list[str]:
    question, answer = item.question, item.answer
    lines = [
        ("原题号", question.id if str(question.id) != str(number) else ""),
        ("原答案", question.answer and f"{question.answer}（{chinese.VERDICTS[item.verdict]}）"),
        ("作答", f"{chinese.choice(answer)}。{''.join(chinese.cautions(answer))}{chinese.reasons(answer)}"),
        *((f"依据 {evidence.option}".strip(), chinese.cited(evidence)) for evidence in answer.evidence),
    ]
    return [f"【{name}】{text}" for name, text in lines if text]


def _xlsx(title: str, paper: Sequence[Checked]) -> bytes:
    """答案 stays the paper's own key, so the sheet can be corrected and read again."""
    labels = sorted({label for item in paper for label in item.question.options})
    header = ["题号", "题干", *labels, "答案", "系统作答", "核对结果", *(f"系统评分{label}" for label in labels)]
    notices = "\n".join(chinese.notices(paper))
    rows = [[*_row(item, labels), None if at else notices] for at, item in enumerate(paper)]
    return table_bytes([*header, "系统提示", "系统依据", "全卷说明"], rows)


def _row(item: Checked, labels: Sequence[str]) -> list[object]:
    question, answer = item.question, item.answer
    return [
        question.id,
        question.stem,
        *map(question.options.get, labels),
        question.answer,
        answer.answer,
        chinese.VERDICTS[item.verdict],
        *(round(answer.scores[label], 3) if label in answer.scores else None for label in labels),
        "".join(chinese.cautions(answer)) + chinese.reasons(answer),
        "\n".join(f"{evidence.option} {chinese.cited(evidence)}".strip() for evidence in answer.evidence),
    ]


def _html(title: str, paper: Sequence[Checked]) -> bytes:
    return printable(templates().get_template("saved.html").render(title=title, paper=paper)).encode()


FORMATS: dict[str, Format] = {
    "docx": Format(_docx, f"{_OFFICE}.wordprocessingml.document"),
    "xlsx": Format(_xlsx, f"{_OFFICE}.spreadsheetml.sheet"),
    "html": Format(_html, "text/html"),
}
