"""Tables, one sentence a row."""

import re

from index_build.wikitext.marks import LINE_BREAK, TABLE_END, TABLE_START

_START = re.compile(r"\n[ \t:]*+\{\|")
_END = re.compile(r"\n[ \t]*+\|\}(?=\}\}|[^}]|$)")  # but not the "|}}" that ends a template
_INNERMOST = re.compile(f"{TABLE_START}[^\n{TABLE_START}{TABLE_END}]*+([^{TABLE_START}{TABLE_END}]*+){TABLE_END}")
_ROW = re.compile(r"\n[ \t]*+\|-[^\n]*+")
_CELL = re.compile(r"\n[ \t]*+[|!]\+?|\|\||!!")
_CAPTION = re.compile(r"\n[ \t]*+\|\+([^\n]*+)")
_ROWSPAN = re.compile(r"rowspan\s*=\s*[\"']?(\d{1,3})")
_MAX_DEPTH = 4
_MAX_REPEATED = 30  # characters of a header or a spanning cell that are repeated in each row


def mark_tables(text: str) -> str:
    """Swap the table delimiters for marks, so that their braces are not taken for a template's."""
    if "{|" not in text:
        return text
    return _END.sub("\n" + TABLE_END, _START.sub("\n" + TABLE_START, text))


def flatten_tables(text: str) -> str:
    """Each row of a marked table becomes "header：cell，header：cell。"."""
    if TABLE_START in text:
        text += TABLE_END * _MAX_DEPTH  # a template often closes the last table
        for _ in range(_MAX_DEPTH):
            text = _INNERMOST.sub(_table, text)
    return text.replace(TABLE_START, "").replace(TABLE_END, "")


def _table(match: re.Match[str]) -> str:
    body, heading, after = match[1].partition("\n==")  # an unclosed table ends with its section
    lines = [caption.rpartition("|")[2] for caption in _CAPTION.findall(body)]
    header: list[str] = []
    spanning: list[tuple[int, int, str]] = []  # column, last row, text
    for number, row in enumerate(_ROW.split(_CAPTION.sub("", body))):
        before, *written = _CELL.split(row)
        cells = [" ".join(cell.rpartition("|")[2].replace(LINE_BREAK, " ").split()) for cell in written]
        if spanning or "rowspan" in row:
            spanning = [span for span in spanning if span[1] >= number]
            for column, _, cell in sorted(spanning):
                cells.insert(column, cell)
                written.insert(column, "")
            for column, cell in enumerate(written[:_MAX_REPEATED]):
                if rows := _ROWSPAN.search(cell):
                    spanning.append((column, number + int(rows[1]) - 1, cells[column][:_MAX_REPEATED]))
        if len(cells) > 1 and "\n|" not in row:
            header = [cell[:_MAX_REPEATED] for cell in cells]
        elif len(cells) == len(header):
            cells = [f"{name}：{cell}" if name and cell else cell for name, cell in zip(header, cells, strict=True)]
        line = "，".join(filter(None, cells))
        lines += [before, line + "。" if line and line[-1] != "。" else line]
    return "\n".join(lines) + heading + after
