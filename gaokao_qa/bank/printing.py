"""A paper for the students, and a separate key with a coverage chart for the teacher."""

from collections.abc import Sequence
from pathlib import Path

from docx.document import Document

from gaokao_qa.bank.assemble import Paper
from gaokao_qa.bank.blueprint import Blueprint
from gaokao_qa.bank.goals import difficulty_of
from gaokao_qa.common.outputs import Output
from gaokao_qa.export import Section, add_table, document_bytes, paper_document
from gaokao_qa.questions import Question

_NUMERALS = "一二三四五六七八九十"
_BAR = 20  # blocks in the chart's longest bar
_GOALS = {"difficulty": "平均难度", "minutes": "用时（分钟）", "theme": "主题分值占比（至少）"}


def write_papers(papers: Sequence[Paper], blueprint: Blueprint, folder: Path | Output) -> dict[str, list[Path]]:
    """Writes paper-A.docx, key-A.docx and so on, in place of any earlier papers. Returns the paths by letter."""
    output, files = Output.of(folder, "bank assemble"), {}
    for paper in papers:
        title = blueprint.title + (f"（{paper.letter}卷）" if len(papers) > 1 else "")
        files[f"paper-{paper.letter}.docx"] = document_bytes(_paper(paper, blueprint, title))
        files[f"key-{paper.letter}.docx"] = document_bytes(_key(paper, blueprint, title))
    output.write_folder(files, also_replacing=["paper-[A-Z].docx", "key-[A-Z].docx"])
    return {it.letter: [output.path / f"{name}-{it.letter}.docx" for name in ("paper", "key")] for it in papers}


def _paper(paper: Paper, blueprint: Blueprint, title: str) -> Document:
    sections = []
    for at, (part, questions) in enumerate(zip(blueprint.sections, paper.sections, strict=True)):
        marks = f"共{part.count}题，每题{part.points:g}分，共{part.count * part.points:g}分"
        heading = f"{_NUMERALS[at : at + 1] or at + 1}、{part.type or '试题'}（{marks}）"
        sections.append(Section(heading, questions, answer_lines=min(int(part.points) if part.points > 4 else 0, 12)))
    time = f"　　时间：{blueprint.minutes:g}分钟" if blueprint.minutes else ""
    subtitle = f"满分：{blueprint.points:g}分{time}\n班级：__________　　姓名：__________　　得分：__________"
    return paper_document(title, sections, subtitle)


def _key(paper: Paper, blueprint: Blueprint, title: str) -> Document:
    document = paper_document(f"{title}参考答案", [])
    placed = [(it, part.points) for part, own in zip(blueprint.sections, paper.sections, strict=True) for it in own]
    numbered = list(enumerate((question for question, _ in placed), 1))
    if keys := [(number, question.answer or "—") for number, question in numbered if question.options]:
        runs = ([("题号", "答案"), *keys[at : at + 10]] for at in range(0, len(keys), 10))
        add_table(document, "选择题答案", [row for run in runs for row in zip(*run, strict=True)], [2, *[1.5] * 10])
    add_table(document, "专题覆盖", _coverage(placed, blueprint), [4.6, 1.4, 1.4, 9.6])
    goals = [(_GOALS[it.name], f"{it.target:.3g}", f"{total:.3g}") for it, total in paper.totals if it.name in _GOALS]
    if goals:
        add_table(document, "其他指标", [("指标", "目标", "实际"), *goals], [7, 5, 5])
    details = [
        (
            number,
            question.id,
            f"{points:g}",
            _level(question),
            question.topic or "",
            "、".join(question.knowledge_points),
        )
        for number, (question, points) in enumerate(placed, 1)
    ]
    header = ("题号", "题库编号", "分值", "难度", "专题", "知识点")
    add_table(document, "细目表", [header, *details], [1.3, 3, 1.3, 1.3, 3.1, 7])
    notes = [
        (number, "\n".join(filter(None, [f"答案：{question.answer or '—'}", question.explanation])))
        for number, question in numbered
        if question.explanation or not question.options
    ]
    if notes:
        add_table(document, "答案与解析", notes, [1.3, 15.7])
    return document


def _coverage(placed: list[tuple[Question, float]], blueprint: Blueprint) -> list[tuple[str, ...]]:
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
