"""Each line of a paper in the light of its neighbours, and of the paper's own line width."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from gaokao_qa.questions.paper.layout import NARROWEST, is_broken, joined, may_continue, width_of
from gaokao_qa.questions.paper.lines import Line, is_typed_section, lines_in, read_line
from gaokao_qa.questions.paper.numbering import keep_lone_decimal, with_hidden_numbers
from gaokao_qa.questions.paper.spelling import with_form_labels
from gaokao_qa.questions.passages import cue_in

_EXPLANATION = ("【详解", "【解答", "【分析", "【解析")
_GRID_ROW = re.compile(r"[|\s]*(?:答\s?案|选\s?项)[:：|\s]*")
_TO_CANDIDATES = re.compile("考生|本试?卷|可能用到")
_NUMBER_CELLS = re.compile(r"\d{1,3}(?:\t\d{1,3})++")
_KEY_CELLS = re.compile(r"[A-H]++(?:\t[A-H]++)++")
_KEY_CELL = re.compile("[A-H]{1,6}")
_NEXT_KEY = re.compile(r"(?<=[\s。；;√×对错])(\d{1,3})[.．、](?!\d)")
_TYPED_STEM = re.compile(r"[【\[](?:单选|多选|判断|填空|简答)题[】\]](?!\s*[(（]?[共本每\d]|.{0,8}[各小]题).{4}")
_GROUP_EXPLANATION = re.compile(r"(【(?:解析|详解)】)\s*(\d{1,3}[.．、])(.*)")
_NEAR_EDGE = 0.88


def classify(texts: Iterable[str]) -> tuple[list[Line], float]:
    """The lines of a paper, less page numbers and instructions; and the width from which a line was wrapped, or 0."""
    numbered = enumerate(with_form_labels(texts), 1)
    lines = [line for at, text in numbered for line in lines_in(at, text) if line.kind != "furniture"]
    lines = list(_with_keys_apart(_with_key_rows(_with_typed_numbered(lines))))
    for above, line in pairwise(lines):
        if _KEY_CELLS.fullmatch(line.text) and _NUMBER_CELLS.fullmatch(above.text):
            above.text, line.text = f"题号\t{above.text}", f"答案\t{line.text}"
            above.kind, above.number, line.kind, line.has_label, line.first_label = "keys", None, "keys", False, -1
        elif above.kind == "keys" and _GRID_ROW.fullmatch(line.text):
            line.kind = "keys"  # the empty row of an answer grid, and no heading
    verdict_follows = False
    for line in reversed(lines):
        line.comments = line.has_verdict or (verdict_follows and not line.holds_options and line.text[1:2] == "、")
        verdict_follows = line.is_plain and (line.has_verdict or verdict_follows)
    keep_lone_decimal(lines)
    lines = list(with_hidden_numbers(lines))
    _look_ahead(lines)
    lines = [line for line in lines if line.kind != "instruction"]
    edge = _edge(lines)
    return list(_unwrapped(lines, edge)) if edge else lines, edge


def _with_typed_numbered(lines: list[Line]) -> list[Line]:
    """A stem that opens with its type, as in 【判断题】…, starts a question, under any bare number above it."""
    kept: list[Line] = []
    number, in_stem, is_untyped = 0, False, False
    for line in lines:
        is_typed = _TYPED_STEM.match(line.text)
        if is_typed and in_stem and is_untyped:  # its number stands above it
            line.kind = ""
        elif is_typed:
            number = int(kept.pop().text) if kept and re.fullmatch(r"\d{1,3}", kept[-1].text) else number + 1
            line = read_line(line.at, f"{number}. {line.text}")
        if line.number is not None:
            number, is_untyped = line.number, not _TYPED_STEM.match(line.rest)
        in_stem = (in_stem or line.number is not None) and not (line.has_label or line.has_note)
        kept.append(line)
    return kept


def _with_key_rows(lines: list[Line]) -> Iterator[Line]:
    """A table of keys that was pasted with each cell on a line of its own gets its rows back."""
    row: list[Line] = []
    for line in [*lines, Line(0, "end")]:
        cell = line.text.replace(" ", "")
        head = row[0].text if row else ""
        if row and (not cell or (cell.isdecimal() if head == "题号" else _KEY_CELL.fullmatch(cell))):
            row += [line] if cell else []
            continue
        if len(row) > 2:
            yield Line(row[0].at, "\t".join(it.text.replace(" ", "") for it in row), "keys")
        else:
            yield from row
        follows_numbers = head == "题号" and len(row) > 2
        row = [line] if cell == "题号" or (follows_numbers and (cell == "答案" or _KEY_CELL.fullmatch(cell))) else []
        if not row and line.at:
            yield line


def _with_keys_apart(lines: Iterable[Line]) -> Iterator[Line]:
    """Under 参考答案, a line that runs on through the next numbers, as "5.行省 6.郡县" does, gives a line to each."""
    in_keys, keys_above = False, ""
    for line in lines:
        explained = _GROUP_EXPLANATION.match(line.text) if keys_above else None
        if explained and in_keys and keys_above.startswith(explained[2]):  # 组卷网 tags a group's first only
            line = read_line(line.at, explained.expand(r"\2\1\3"))
        if line.text:
            keys_above = line.text if line.kind == "keys" else ""
        in_keys = in_keys or line.kind == "key heading"
        if not in_keys or line.kind or line.number is None:
            yield line
            continue
        starts = [0]
        for number in _NEXT_KEY.finditer(line.text):
            if int(number[1]) == line.number + len(starts):
                starts.append(number.start())
        pieces = (line.text[start:end].strip() for start, end in pairwise([*starts, None]))
        yield from (read_line(line.at, piece) for piece in pieces) if len(starts) > 1 else [line]


def _look_ahead(lines: list[Line]) -> None:
    options_follow = options_next = cue_follows = False
    starts_part, next_choice, below = True, None, ""
    for line in reversed(lines):
        opens_options = line.opens_options and not line.comments
        line.options_follow = options_follow = opens_options or (
            options_follow and not line.text.startswith(_EXPLANATION)
        )
        line.cue_follows = cue_follows = cue_follows or (line.number is None and bool(cue_in(line.text + below[:8])))
        line.starts_part, line.next_choice = starts_part, next_choice
        is_stem = options_next or (options_follow and line.number is not None)
        is_stem = is_stem or (line.kind == "instruction" and options_follow and not _TO_CANDIDATES.search(line.text))
        if is_stem and line.kind in ("title", "heading", "instruction", "rubric"):
            line.kind = ""
        is_numbered = line.number is not None and not line.may_be_decimal
        if is_numbered:
            next_choice = line.number if options_follow else next_choice
            options_follow = cue_follows = False
        elif is_typed_section(line) or (line.kind in ("section", "key heading") and not options_follow):
            next_choice, options_follow, cue_follows = None, False, False
        if line.text:
            options_next, starts_part = line.first_label == 0, line.number is not None or bool(line.kind)
            below = line.text if line.number is None else ""


def _edge(lines: list[Line]) -> float:
    """Text from a PDF has sentences broken at one width, which is that of its longest lines."""
    broken = [
        width
        for line, below in pairwise(lines)
        if below.is_plain and not line.has_label and not line.kind and is_broken(line.text)
        if may_continue(below.text) and (width := width_of(line.text)) >= NARROWEST
    ]
    if not broken:
        return 0
    widths = sorted(width_of(line.text) for line in lines if line.text)
    usual = median(broken)
    is_wrapped = usual >= 0.75 * widths[len(widths) * 95 // 100] and len(broken) * 50 > len(widths)
    return usual * _NEAR_EDGE if is_wrapped else 0


def _unwrapped(lines: list[Line], edge: float) -> Iterator[Line]:
    """An option's lines are left apart, as the next passage may follow a full one."""
    above, last_text = lines[0], lines[0].text
    for line in lines[1:]:
        is_open = above.kind in ("", "section", "rubric") and not above.has_label and is_broken(last_text)
        is_rest = line.is_plain or (line.kind == "rubric" and above.kind)
        if is_open and is_rest and width_of(last_text) >= edge and may_continue(line.text) and len(above.text) < 2000:
            above.text, above.rest = joined(above.text, line.text), joined(above.rest, line.text)
            above.has_verdict = above.has_verdict or line.has_verdict
        else:
            yield above
            above = line
        last_text = line.text
    yield above
