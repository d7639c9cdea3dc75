"""Drawing papers from a form, which stands in for a blueprint file."""

import random
import re
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, Field

from gaokao_qa.bank import Blueprint, Filter, assemble_papers
from gaokao_qa.bank.blueprint import GoalName, Theme
from gaokao_qa.bank.printing import as_composed
from gaokao_qa.bank.traits import hardness, unit_of
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.web.teacher.desk import AtDesk, Desk
from gaokao_qa.web.teacher.forms import BLANK_IS_NONE, PaperMinutes, Points, Title
from gaokao_qa.web.teacher.outline import UNLABELLED, label_choices, outline
from gaokao_qa.web.teacher.replies import go_to, page

router = APIRouter(prefix="/papers/compose")
Percent = Annotated[float, Field(ge=0, le=100)]
_TYPES = ["单选题", "多选题", "选择题", "非选择题"]
_DRAWN_OF_A_TYPE = 3000  # a larger bank is sampled, which keeps the wait to seconds
_ROUNDING = 1  # per cent, so that three times 33 will do
_GOALS = {"topics": "各单元的占比", "difficulty": "难度", "theme": "主题占比"}


class Wanted(BaseModel):
    """The form.

    `type`, `count` and `points` have an item for each section, `unit` and `share` for each unit that is shown, and
    `node` for each that is ticked.
    """

    title: Title
    minutes: PaperMinutes = None
    papers: Annotated[int, Field(ge=1, le=6)] = 1
    subject: str = ""
    node: list[str] = []
    unit: list[str] = []
    share: list[Annotated[Percent | None, BLANK_IS_NONE]] = []
    type: list[str]
    count: list[Annotated[Annotated[int, Field(ge=0, le=200)] | None, BLANK_IS_NONE]]
    points: list[Annotated[Points | None, BLANK_IS_NONE]]
    difficulty: Annotated[Annotated[float, Field(ge=0, le=1)] | None, BLANK_IS_NONE] = None
    theme: Annotated[str, Field(max_length=200)] = ""
    theme_share: Percent = 30
    unused: bool = False

    @property
    def stated_shares(self) -> dict[str, float]:
        """The percentage of the points that was typed beside a unit, by its key."""
        return {key: share for key, share in zip(self.unit, self.share, strict=False) if share is not None}

    @property
    def scope(self) -> list[str]:
        """The keys of the units to draw from. Typing a share is as good as ticking."""
        return [*self.node, *self.stated_shares]

    def topics(self, questions: list[Question]) -> dict[str, float]:
        """Each unit's percentage of the points. Those with none stated share the rest evenly."""
        stated = {_topic_of_unit(key): share for key, share in self.stated_shares.items()}
        others = sorted({question.topic or "" for question in questions} - stated.keys()) if self.scope else []
        total = sum(stated.values())
        if total > 100 + _ROUNDING or (stated and not others and total < 100 - _ROUNDING):
            advice = f"各单元的占比加起来是 {total:g}%。请凑成 100%，或勾选别的单元来分剩下的分值。"
            raise InputError(f"the units' shares add up to {total:g}%", "bad_shares", advice=advice)
        return stated | {unit: max(100 - total, 0) / len(others) for unit in others}

    def blueprint(self, questions: list[Question]) -> Blueprint:
        """Only the sections must be met. The other goals are met as nearly as they can be."""
        rows = [row for row in zip(self.type, self.count, self.points, strict=False) if row[1]]
        if not rows or not all(points for _, _, points in rows):
            raise InputError("a section needs a count and points", "no_sections", advice="请填写每个大题的题数和分值。")
        sections = [{"type": kind.strip() or None, "count": count, "points": points} for kind, count, points in rows]
        words = re.findall(r"[^\s,，、]+", self.theme)
        theme = Theme(words=words, share=self.theme_share / 100) if words else None
        topics = self.topics(questions)
        goals: dict[GoalName, object] = {"topics": topics or None, "difficulty": self.difficulty, "theme": theme}
        weights = {name: 1.0 for name, goal in goals.items() if goal is not None}
        settings = {"title": self.title, "papers": self.papers, "sections": sections, "weights": weights}
        return Blueprint.model_validate(settings | goals | {"topics": topics})


@router.get("")
def compose_form(request: Request, desk: AtDesk) -> Response:
    """Asks what the papers should hold."""
    counts = desk.finder.counts()
    types = dict.fromkeys([*_TYPES, *filter(None, counts["type"])])
    subjects = [choice for choice in label_choices(counts["subject"]) if choice[0] != UNLABELLED]
    return page(request, "compose.html", subjects=subjects, tree=outline(counts["lesson"]), types=types)


@router.post("")
def compose(request: Request, desk: AtDesk, wanted: Annotated[Wanted, Form()]) -> Response:
    """Draw the papers and save them."""
    questions = [_as_weighed(question) for question in desk.bank.questions(_candidates(desk, wanted))]
    blueprint = wanted.blueprint(questions)
    drawn = assemble_papers(questions, blueprint, random.randrange(2**32))
    papers = [replace(as_composed(paper, blueprint, False), minutes=wanted.minutes) for paper in drawn]
    if len(papers) > 1:
        papers = [replace(paper, title=f"{paper.title}（第{at}套）") for at, paper in enumerate(papers, 1)]
    numbers = [desk.papers.add(paper) for paper in papers]
    missed = dict.fromkeys(_GOALS[goal.name] for paper in drawn for goal, total in paper.totals if goal.miss(total))
    notice = f"已组好 {len(numbers)} 份试卷。" + (f"限于现有的题，{'、'.join(missed)}只能尽量接近。" if missed else "")
    return go_to(request, "teacher/papers" + (f"/{numbers[0]}" if len(numbers) == 1 else ""), notice)


def _candidates(desk: Desk, wanted: Wanted) -> list[int]:
    counts = desk.finder.counts()
    tree = outline(counts["lesson"])
    lessons = [lesson for key in wanted.scope if (node := tree.find(key)) for lesson in node.lessons]
    used = {number for paper in desk.papers.listed() for number in paper.question_ids} if wanted.unused else set()
    found: list[int] = []
    for kind in counts["type"]:
        ids = desk.finder.ids(Filter(subject=[wanted.subject] if wanted.subject else [], lesson=lessons, type=[kind]))
        fresh = [number for number in ids if number not in used]
        found += random.sample(fresh, min(len(fresh), _DRAWN_OF_A_TYPE))
    if not found:
        raise InputError("no question is in that range", "too_few_questions", advice="题库里没有符合条件的题。")
    return sorted(found)


def _topic_of_unit(key: str) -> str:
    """A unit's key ends in the id of its first lesson."""
    return unit_of(Question("", {}, lesson=key.partition(":")[2]))


def _as_weighed(question: Question) -> Question:
    """For the draw alone, a question's topic is its unit, and one without a difficulty is middling."""
    return replace(question, topic=unit_of(question) or "其他", difficulty=hardness(question))
