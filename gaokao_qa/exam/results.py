"""A stored exam's results as one workbook, across its parallel papers."""

from collections.abc import Sequence
from string import ascii_uppercase

from gaokao_qa.answer import Answer
from gaokao_qa.exam.exams import Held
from gaokao_qa.exam.report import Table, tables, workbook
from gaokao_qa.exam.views import Marked


def exam_workbook(held: Held, opinions: Sequence[Sequence[Answer]]) -> bytes:
    """Parallel papers each have their own tables, after one list of all the scores. `opinions` are by paper."""
    is_parallel = len(held.papers) > 1
    named = {"总成绩": _all_scores(held)} if is_parallel else {}
    for paper, answers in enumerate(opinions):
        prefix = f"{ascii_uppercase[paper]}卷" if is_parallel else ""
        own = tables(held.analysis(paper, answers)) | {"作答": _responses(held, paper)}
        named |= {prefix + name: table for name, table in own.items()}
    return workbook(named)


def _all_scores(held: Held) -> Table:
    scripts = {it: script for paper in range(len(held.papers)) for it, script in held.handed_in(paper).items()}
    marked = Marked(held.exam, held.papers, scripts)
    table: Table = [["名次", "学号", "姓名", "试卷", "总分"]]
    for it in marked.best_first:
        table.append([marked.ranks[it], it.number, it.name, ascii_uppercase[it.paper], marked.scores[it]])
    return table


def _responses(held: Held, paper: int) -> Table:
    table: Table = [["学号", "姓名", *(f"第{item.question.id}题" for item in held.papers[paper])]]
    return table + [[it.id, it.name, *it.responses] for it in held.handed_in(paper).values()]
