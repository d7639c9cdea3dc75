"""An analysis for the teacher, in Chinese: tables, plots, a page and a workbook."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from statistics import mean, median, pstdev

import jinja2
import numpy as np
import orjson
from matplotlib.axes import Axes
from openpyxl import Workbook

from gaokao_qa.common.plotting import label_dots, svg_plot
from gaokao_qa.exam.analysis import Analysis, ItemResult
from gaokao_qa.export.output import printable
from gaokao_qa.export.table import Share, fill_sheet, workbook_bytes
from gaokao_qa.syllabus import lessons

Table = list[list[object]]  # the first row is the headings
FILES = ("report.html", "results.xlsx", "results.json")
KINDS = {"single": "单选", "multi": "多选", "true_false": "判断", "fill_in": "填空", "essay": "主观题"}
_WEAK_DISCRIMINATION = 0.2
_BLUE, _RED = "#3b6ea5", "#c0392b"
_BARS = 20  # about, in the histogram
_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("gaokao_qa.exam"), autoescape=True)


class Percentage(Share):
    """A share that a page, too, shows as a percentage."""

    def __str__(self) -> str:
        return f"{self:.0%}"


def tables(analysis: Analysis) -> dict[str, Table]:
    """Each table that has rows, by its Chinese name."""
    found = {
        "概况": _summary(analysis),
        "待复核的答案": _suspects(analysis.items),
        "成绩": _scores(analysis),
        "试题分析": _items(analysis),
        "选项分析": _options(analysis.items),
        "各课掌握": _mastery(analysis),
    }
    return {name: table for name, table in found.items() if len(table) > 1}


def _share(value: float | None) -> Percentage | None:
    return None if value is None else Percentage(value)


def _two_places(value: float | None) -> float | None:
    return None if value is None else round(value, 2)


def _lesson_title(lesson: str | None) -> str | None:
    return f"{lessons()[lesson].book} {lessons()[lesson].title}" if lesson in lessons() else lesson


def _summary(analysis: Analysis) -> Table:
    headings: list[object] = [
        "人数",
        "满分",
        "平均分",
        "中位数",
        "最高分",
        "最低分",
        "标准差",
        "信度（KR-20）",
        "待批份数",
    ]
    if not (scores := [student.score for student in analysis.students]):
        return [headings]
    figures = (analysis.full_marks, mean(scores), median(scores), max(scores), min(scores), pstdev(scores))
    waiting = sum(None in student.points for student in analysis.students)
    return [headings, [len(scores), *map(_two_places, (*figures, analysis.reliability)), waiting]]


def _suspects(items: Sequence[ItemResult]) -> Table:
    table: Table = [["题号", "原答案", "高分组选原答案", "更可能的答案", "高分组选此项", "系统的选择", "系统的把握"]]
    for it in items:
        if it.suspect_key and it.key:
            key, suspect = ([label, Percentage(it.options[label].top)] for label in (it.key, it.suspect_key))
            table.append([it.id, *key, *suspect, it.engine_answer, _share(it.engine_confidence)])
    return table


def _scores(analysis: Analysis) -> Table:
    ability = ["能力值"] if analysis.model else []
    table: Table = [["名次", "学号", "姓名", "总分", *ability, *(f"第{item.id}题" for item in analysis.items)]]
    for it in sorted(analysis.students, key=lambda student: student.rank):
        points = ["待批" if own is None else _two_places(own) for own in it.points]
        own_ability = [_two_places(it.ability)] if analysis.model else []
        table.append([it.rank, it.id, it.name, _two_places(it.score), *own_ability, *points])
    return table


def _items(analysis: Analysis) -> Table:
    model = [f"{analysis.model.upper()} {name}" for name in ("斜率", "难度")] if analysis.model else []
    headings = ["题号", "题型", "分值", "答案", "正确率", "得分率", "未答", "区分度", "用时（秒）", "所属课", *model]
    table: Table = [[*headings]]
    for it in analysis.items:
        rates = map(_share, (it.shown_correct_rate, it.score_rate, it.blank_rate))
        hardness = -it.intercept / it.slope if it.slope and it.intercept is not None else None
        row = [it.id, KINDS[it.kind], it.points, None if it.kind == "essay" else it.key, *rates]
        row += [_two_places(it.discrimination), it.seconds, _lesson_title(it.lesson)]
        row += [_two_places(it.slope), _two_places(hardness)] if analysis.model else []
        table.append([*row])
    return table


def _options(items: Sequence[ItemResult]) -> Table:
    table: Table = [["题号", "选项", "是答案", "全体", "高分组", "低分组"]]
    for it in items:
        for label, shares in it.options.items():
            table.append([it.id, label, "✓" * (label in (it.key or "")), *map(Percentage, vars(shares).values())])
    return table


def _mastery(analysis: Analysis) -> Table:
    table: Table = [["学号", "姓名", *map(_lesson_title, analysis.mastery)]]
    rows = [("", "全体", analysis.mastery), *((it.id, it.name, it.mastery) for it in analysis.students)]
    for number, name, own in rows if analysis.mastery else ():
        table.append([number, name, *(_share(own.get(lesson)) for lesson in analysis.mastery)])
    return table


def plot(analysis: Analysis, caption: str) -> bytes:
    """One of DRAWINGS, as SVG."""
    return svg_plot(DRAWINGS[caption], analysis)


def _draw_scores(axes: Axes, analysis: Analysis) -> None:
    step = max(round(analysis.full_marks / _BARS), 1)
    edges = np.arange(-0.5, analysis.full_marks + step, step)
    axes.hist([student.score for student in analysis.students], edges.tolist(), color=_BLUE, rwidth=0.9)
    axes.locator_params(integer=True)


def _draw_items(axes: Axes, analysis: Analysis) -> None:
    """Suspect keys are labelled first, so they are never crowded out. An id in Chinese gives way to its place."""
    labels, colours = [], []
    for number, it in sorted(enumerate(analysis.items, 1), key=lambda pair: not pair[1].suspect_key):
        if it.score_rate is not None and it.discrimination is not None:
            labels.append((str(it.id if str(it.id).isascii() else number), (it.score_rate, it.discrimination)))
            colours.append(_RED if it.suspect_key else _BLUE)
    rates, discriminations = np.reshape([place for _, place in labels], (-1, 2)).T
    axes.scatter(rates[::-1], discriminations[::-1], s=18, c=colours[::-1])  # the last is on top
    axes.axhline(_WEAK_DISCRIMINATION, color="grey", linestyle="--", linewidth=0.8)
    axes.set_xlim(0, 1.02)
    axes.margins(y=0.1)
    label_dots(axes, labels)


# By their captions, which hold their Chinese, since Matplotlib has no font for it.
DRAWINGS = {
    "分数分布（横轴为总分，纵轴为人数）": _draw_scores,
    "各题的得分率（横轴）与区分度（纵轴）。虚线以下的题区分不出学生，红色的题答案待复核": _draw_items,
}


def workbook(named: Mapping[str, Table]) -> bytes:
    """A sheet for each table. Names and ids stay text."""
    book = Workbook()
    for name, table in named.items():
        fill_sheet(book.create_sheet(name), table)
    if len(book.worksheets) > 1:
        book.remove(book.worksheets[0])
    return workbook_bytes(book)


def report_files(analysis: Analysis, title: str) -> dict[str, bytes]:
    """Each of FILES, by its name."""
    drawn = {caption: b64encode(plot(analysis, caption)).decode() for caption in DRAWINGS if analysis.students}
    page = _TEMPLATES.get_template("report.html").render(title=title, tables=tables(analysis), plots=drawn)
    figures = orjson.dumps(analysis.to_json(), option=orjson.OPT_INDENT_2)
    return dict(zip(FILES, (printable(page).encode(), workbook(tables(analysis)), figures), strict=True))
