"""A paper for the students, their answer sheet, and the key and 细目表 for the teacher."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from docx.document import Document

from gaokao_qa.bank.assemble import Paper
from gaokao_qa.bank.blueprint import Blueprint
from gaokao_qa.bank.papers import Composed, PaperSection, Placed
from gaokao_qa.bank.traits import difficulty_of, unit_of
from gaokao_qa.common.outputs import Output
from gaokao_qa.export import Section, add_table, document_bytes, paper_document
from gaokao_qa.questions import Question
from gaokao_qa.questions.formats.document import FIGURE
from gaokao_qa.syllabus import lessons

_NUMERALS = "一二三四五六七八九十"
_BAR = 20  # blocks in the chart's longest bar
_NAME_LINE = "班级：__________　　姓名：__________　　得分：__________"
_POINTS_OF_A_BLANK, _MOST_LINES = 4, 12  # a question worth more than a blank gets a line for each point
_GOALS = {"difficulty": "平均难度", "minutes": "用时（分钟）", "theme": "主题分值占比（至少）"}


def write_papers(papers: Sequence[Paper], blueprint: Blueprint, folder: Path | Output) -> dict[str, list[Path]]:
    """Writes paper-A.docx, key-A.docx and so on, in place of any earlier papers. Returns the paths by letter."""
    output, files = Output.of(folder, "bank assemble"), {}
    for paper in papers:
        composed = as_composed(paper, blueprint, len(papers) > 1)
        files[f"paper-{paper.letter}.docx"] = document_bytes(students_document(composed))
        files[f"key-{paper.letter}.docx"] = document_bytes(_key_with_goals(composed, paper, blueprint))
    output.write_folder(files, also_replacing=["paper-[A-Z].docx", "key-[A-Z].docx"])
    return {it.letter: [output.path / f"{name}-{it.letter}.docx" for name in ("paper", "key")] for it in papers}


def as_composed(paper: Paper, blueprint: Blueprint, is_one_of_several: bool) -> Composed:
    """An assembled paper with its title, headings and points."""
    sections = [
        PaperSection(part.type or "试题", [Placed(question, part.points) for question in questions])
        for part, questions in zip(blueprint.sections, paper.sections, strict=True)
    ]
    title = blueprint.title + (f"（{paper.letter}卷）" if is_one_of_several else "")
    return Composed(title, sections, blueprint.minutes)


def students_document(paper: Composed) -> Document:
    """The questions, with room to write."""
    sections = [
        Section(heading, [item.question for item in items], answer_lines=_lines_for(max(it.points for it in items)))
        for heading, items in _headed(paper)
    ]
    time = f"　　时间：{paper.minutes:g}分钟" if paper.minutes else ""
    return paper_document(paper.title, sections, f"满分：{paper.points:g}分{time}\n{_NAME_LINE}")


def key_document(paper: Composed) -> Document:
    """The letters at a glance, and then each 解析."""
    document = paper_document(f"{paper.title}参考答案", [])
    _add_letters(document, paper)
    _add_explanations(document, paper)
    return document


def specification_document(paper: Composed) -> Document:
    """The 细目表: what each question tests, and the points of each unit."""
    document = paper_document(f"{paper.title}细目表", [], f"共{len(paper.items)}题，满分{paper.points:g}分")
    _add_details(document, paper)
    points = defaultdict[str, float](float)
    for question, worth in paper.items:
        points[unit_of(question) or question.topic or "未标注"] += worth
    shares = [(unit, f"{worth:g}", f"{worth / paper.points:.0%}") for unit, worth in points.items()]
    add_table(document, "分值分布", [("单元或专题", "分值", "占比"), *shares], [13, 2, 2])
    return document


def answer_sheet(paper: Composed) -> Document:
    """Letters to fill in for each choice question, and a box for each other one. It is marked by eye."""
    document = paper_document(f"{paper.title}答题卡", [], _NAME_LINE)
    numbered = list(enumerate(paper.items, 1))
    cells = [
        f"{number:>2} " + " ".join(f"[{letter}]" for letter in question.options)
        for number, (question, _) in numbered
        if question.options
    ]
    if cells:
        across = 4 if all(len(question.options) <= 4 for question, _ in paper.items) else 2
        rows = [cells[at : at + across] for at in range(0, len(cells), across)]
        add_table(document, "选择题（涂黑所选的字母）", rows, [17 / across] * across)
    boxes = [
        [f"{number}．（{points:g}分）" + "\n" * max(_lines_for(points), 1)]
        for number, (question, points) in numbered
        if not question.options
    ]
    if boxes:
        add_table(document, "非选择题", boxes, [17])
    return document


def _headed(paper: Composed) -> Iterator[tuple[str, list[Placed]]]:
    for at, (title, items) in enumerate(section for section in paper.sections if section.items):
        points = [item.points for item in items]
        each = (
            f"每题{points[0]:g}分，" if len(set(points)) == 1 else f"依次为{'、'.join(f'{it:g}' for it in points)}分，"
        )
        yield f"{_NUMERALS[at : at + 1] or at + 1}、{title}（共{len(items)}题，{each}共{sum(points):g}分）", items


def _lines_for(points: float) -> int:
    return min(int(points), _MOST_LINES) if points > _POINTS_OF_A_BLANK else 0


def _add_letters(document: Document, paper: Composed) -> None:
    keys = [(number, it.answer or "—") for number, (it, _) in enumerate(paper.items, 1) if it.options]
    if keys:
        runs = ([("题号", "答案"), *keys[at : at + 10]] for at in range(0, len(keys), 10))
        add_table(document, "选择题答案", [row for run in runs for row in zip(*run, strict=True)], [2, *[1.5] * 10])


def _add_details(document: Document, paper: Composed) -> None:
    details = []
    for number, (question, points) in enumerate(paper.items, 1):
        lesson = lessons().get(question.lesson or "")
        topic = "\n".join(filter(None, [question.topic, lesson.title if lesson else question.lesson]))
        details.append(
            (number, question.id, f"{points:g}", _level(question), topic, "、".join(question.knowledge_points))
        )
    header = ("题号", "题库编号", "分值", "难度", "专题", "知识点")
    add_table(document, "细目表", [header, *details], [1.3, 2.4, 1.3, 1.3, 6.2, 4.5])


def _add_explanations(document: Document, paper: Composed) -> None:
    notes = [
        (number, _explained(question))
        for number, (question, _) in enumerate(paper.items, 1)
        if question.explanation or not question.options
    ]
    if notes:
        add_table(document, "答案与解析", notes, [1.3, 15.7])


def _explained(question: Question) -> Question:
    """The key and the 解析, as a question so that they have their pictures."""
    text = "\n".join(filter(None, [f"答案：{question.answer or '—'}", question.explanation]))
    return Question(text, {}, pictures=question.pictures[question.text.count(FIGURE) :][: text.count(FIGURE)])


def _key_with_goals(composed: Composed, paper: Paper, blueprint: Blueprint) -> Document:
    document = paper_document(f"{composed.title}参考答案", [])
    _add_letters(document, composed)
    add_table(document, "专题覆盖", _coverage(composed.items, blueprint), [4.6, 1.4, 1.4, 9.6])
    goals = [(_GOALS[it.name], f"{it.target:.3g}", f"{total:.3g}") for it, total in paper.totals if it.name in _GOALS]
    if goals:
        add_table(document, "其他指标", [("指标", "目标", "实际"), *goals], [7, 5, 5])
    _add_details(document, composed)
    _add_explanations(document, composed)
    return document


def _coverage(placed: list[Placed], blueprint: Blueprint) -> list[tuple[str, ...]]:
    """Bars of block characters: unlike a picture they need no Chinese font here, and can be edited."""
    actual = dict.fromkeys(blueprint.topics, 0.0)
    for question, points in placed:
        topic = question.topic or "未标注"
        actual[topic] = actual.get(topic, 0) + points
    wanted = {topic: share * blueprint.points for topic, share in blueprint.topic_shares.items()}
    scale = _BAR / max([*actual.values(), *wanted.values()])
    rows: list[tuple[str, ...]] = [("专题", "目标", "实际", "分值（■ 实际，□ 距目标的差额）")]
    for topic, points in actual.items():
        bar = ("■" * round(points * scale)).ljust(round(wanted.get(topic, 0) * scale), "□")
        rows.append((topic, f"{wanted[topic]:.3g}" if wanted else "—", f"{points:g}", bar))
    return rows


def _level(question: Question) -> str:
    level = difficulty_of(question)
    return "" if level is None else f"{level:.2g}"
