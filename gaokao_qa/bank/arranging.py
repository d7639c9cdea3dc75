"""Changes to a composed paper. Each gives a new paper, and names a question by its id in the bank."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from gaokao_qa.bank.duplicates import unlike
from gaokao_qa.bank.finder import Filter, Finder
from gaokao_qa.bank.papers import Composed, PaperSection, Placed
from gaokao_qa.bank.traits import lacks_figure, number_in, type_of
from gaokao_qa.questions import Question

_CHOICE_POINTS, _OTHER_POINTS = 3, 10
_LOOKED_AT, _OFFERED = 40, 8


def with_questions(paper: Composed, questions: Iterable[Question]) -> Composed:
    """Each new question at the end of the section of its type, worth as much as the one before it."""
    sections = [PaperSection(title, list(items)) for title, items in paper.sections]
    held = {question.id for question, _ in paper.items}
    new = {question.id: question for question in questions if question.id not in held}
    for question in new.values():
        kind = type_of(question)
        section = next((it for it in sections if any(type_of(other) == kind for other, _ in it.items)), None)
        if section is None:
            after_choices = sum(all(other.options for other, _ in it.items) for it in sections)
            sections.insert(after_choices if question.options else len(sections), section := PaperSection(kind, []))
        usual = _CHOICE_POINTS if question.options else _OTHER_POINTS
        own = max(number_in(question, "points") or 0, 0)
        section.items.append(Placed(question, section.items[-1].points if section.items else own or usual))
    return replace(paper, sections=sections)


def without(paper: Composed, number: int) -> Composed:
    """A section that this leaves empty goes too."""
    return _each_section(paper, lambda items: [item for item in items if item.question.id != number])


def moved(paper: Composed, number: int, step: int) -> Composed:
    """A question some places later or earlier, within its section."""

    def move(items: list[Placed]) -> list[Placed]:
        others = [item for item in items if item.question.id != number]
        for at, item in enumerate(items):
            if item.question.id == number:
                others.insert(max(at + step, 0), item)
        return others

    return _each_section(paper, move)


def swapped(paper: Composed, number: int, new: Question) -> Composed:
    """Another question in one's place, for the same points, unless the paper already has it."""
    if any(question.id == new.id for question, _ in paper.items):
        return paper
    return _each_section(paper, lambda items: [Placed(new if it.id == number else it, worth) for it, worth in items])


def relabelled(paper: Composed, titles: Sequence[str], points: Mapping[int, float]) -> Composed:
    """With these points, and with these titles if there is one for each section."""
    if len(titles) == len(paper.sections):
        sections = [section._replace(title=title) for section, title in zip(paper.sections, titles, strict=True)]
        paper = replace(paper, sections=sections)
    return _each_section(paper, lambda items: [Placed(it, points.get(int(it.id), worth)) for it, worth in items])


def stand_ins(paper: Composed, old: Question, finder: Finder) -> list[Question]:
    """Questions of the same type that could replace one: its own lesson's first, and none that repeats the paper's."""
    alike = [question for question, _ in finder.similar(int(old.id), _LOOKED_AT)]
    of_lesson = finder.browse(Filter(lesson=[old.lesson]), limit=_LOOKED_AT).questions if old.lesson else []
    candidates = {it.id: it for it in [*alike, *of_lesson] if type_of(it) == type_of(old) and not lacks_figure(it)}
    fresh = unlike(list(candidates.values()), [question for question, _ in paper.items])
    return sorted(fresh, key=lambda it: (it.subject != old.subject, it.lesson != old.lesson))[:_OFFERED]


def _each_section(paper: Composed, change: Callable[[list[Placed]], list[Placed]]) -> Composed:
    sections = (PaperSection(title, change(items)) for title, items in paper.sections)
    return replace(paper, sections=[section for section in sections if section.items])
