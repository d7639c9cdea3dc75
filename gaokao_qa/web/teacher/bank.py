"""Browsing the bank, and what is done to many questions at once."""

from datetime import date
from math import ceil
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from gaokao_qa.bank import Filter, estimate_difficulty
from gaokao_qa.bank.classify import filed
from gaokao_qa.bank.exporting import EXPORT_SUFFIXES, bank_bytes
from gaokao_qa.bank.reports import estimate_fills
from gaokao_qa.bank.traits import difficulty_of
from gaokao_qa.errors import Refused
from gaokao_qa.web.rendering import download
from gaokao_qa.web.teacher.desk import AtDesk
from gaokao_qa.web.teacher.forms import PAGE_SIZE, Back, Chosen, at_least_one
from gaokao_qa.web.teacher.outline import LEVELS, UNLABELLED, Node, label_choices, outline
from gaokao_qa.web.teacher.replies import go_to, page

router = APIRouter(prefix="/bank")
_CHANGES_SHOWN = 200


class Browsing(BaseModel):
    """The query string of the bank's page. `paper` is the paper that questions are being picked for."""

    words: Annotated[str, Field(max_length=200)] = ""
    node: str = ""
    subject: str = ""
    type: str = ""
    source: str = ""
    level: Literal["", "易", "中", "难"] = ""
    deleted: bool = False
    paper: int = 0
    page: Annotated[int, Field(ge=1, le=10**6)] = 1

    def filter(self, tree: Node) -> Filter:
        """The questions that it asks for."""

        def labels(given: str) -> list[str]:
            return [""] if given == UNLABELLED else [given] if given else []

        node = tree.find(self.node) if self.node else None
        lessons = node.lessons if node else labels(self.node)
        least, most = LEVELS.get(self.level, (None, None))
        subject, kind, source = map(labels, (self.subject, self.type, self.source))
        return Filter(self.words, subject, lessons, kind, source, least, most, self.deleted)

    def link(self, path: str = "teacher/bank", **changes: object) -> str:
        """The first page of the same query, with some changes."""
        query = self.model_copy(update={"page": 1} | changes).model_dump(exclude_defaults=True)
        return f"{path}?{urlencode(query)}".removesuffix("?")


@router.get("")
def browse(request: Request, desk: AtDesk, asked: Annotated[Browsing, Query()]) -> Response:
    """The tree, the filters and a page of questions."""
    counts = desk.finder.counts()
    tree = outline(counts["lesson"])
    found = desk.finder.browse(asked.filter(tree), (asked.page - 1) * PAGE_SIZE, PAGE_SIZE)
    pages, papers = ceil(found.total / PAGE_SIZE), desk.papers.listed()
    if asked.page > max(pages, 1):
        return go_to(request, asked.link(page=max(pages, 1)))
    target = next((paper for paper in papers if paper.id == asked.paper), None)
    labels = {name: label_choices(counts[name], getattr(asked, name)) for name in ("subject", "type", "source")}
    shown = {"labels": labels, "tree": tree, "found": found, "pages": pages, "papers": papers, "target": target}
    return page(request, "bank.html", asked=asked, suffixes=EXPORT_SUFFIXES, **shown)


@router.get("/export/{kind}")
def export(desk: AtDesk, kind: str, asked: Annotated[Browsing, Query()]) -> Response:
    """Every question that passes the filters, as a file that can be imported again."""
    ids = desk.finder.ids(asked.filter(outline(desk.finder.counts()["lesson"])))
    if f".{kind}" not in EXPORT_SUFFIXES or not ids:
        raise Refused("no such format, or no questions", "no_export", status=404, advice="没有可以导出的题。")
    return download(bank_bytes(desk.bank.questions(ids), f".{kind}"), f"题库-{date.today()}.{kind}")


@router.post("/delete")
def delete(request: Request, desk: AtDesk, ids: Chosen, back: Back = "") -> Response:
    """Move questions to the bin."""
    change = desk.bank.delete(at_least_one(ids))
    return go_to(request, back, f"已把 {change.questions} 道题移到回收站。", change.id)


@router.post("/recover")
def recover(request: Request, desk: AtDesk, ids: Chosen, back: Back = "") -> Response:
    """Take questions out of the bin."""
    change = desk.bank.recover(at_least_one(ids))
    return go_to(request, back, f"已恢复 {change.questions} 道题。", change.id)


@router.post("/classify")
def classify(request: Request, desk: AtDesk) -> Response:
    """Give a subject and a lesson to the questions that have no lesson."""
    before = desk.bank.questions(desk.finder.ids(Filter(lesson=[""])))
    changed = [new for old, new in zip(before, filed(before), strict=True) if new != old]
    if not changed:
        return go_to(request, "teacher/bank", "没有可以自动归类的题。")
    change = desk.bank.edit({int(it.id): {"subject": it.subject, "lesson": it.lesson} for it in changed}, "自动归类")
    return go_to(request, "teacher/bank", f"已为 {change.questions} 道题补上学科或课。", change.id)


@router.post("/difficulty")
def rate(request: Request, desk: AtDesk) -> Response:
    """Estimate the difficulty of the questions that have none."""
    questions = desk.bank.questions()
    estimates = zip(questions, estimate_difficulty(questions)[1], strict=True)
    edits = {
        int(it.id): {"extra": it.extra | estimate_fills(own)} for it, own in estimates if difficulty_of(it) is None
    }
    if not edits:
        return go_to(request, "teacher/bank", "每道题都已经有难度了。")
    change = desk.bank.edit(edits, "估计难度")
    return go_to(request, "teacher/bank", f"已为 {change.questions} 道题估计难度。", change.id)


@router.get("/history")
def history(request: Request, desk: AtDesk) -> Response:
    """The latest changes."""
    return page(request, "history.html", changes=desk.bank.history(_CHANGES_SHOWN))


@router.post("/history/{number}/undo")
def undo(request: Request, desk: AtDesk, number: int, back: Back = "teacher/bank/history") -> Response:
    """Take a change back."""
    change = desk.bank.undo(number)
    return go_to(request, back, f"已撤销，涉及 {change.questions} 道题。")
