"""Chooses among the pages that one title can mean."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from gaokao_qa.index.corpus import Corpus
from gaokao_qa.index.keys import tidy_title
from gaokao_qa.index.page import Source
from gaokao_qa.retrieve.concepts import Concept, each_on_word_boundaries
from gaokao_qa.text import fold

ABSTRACT, BODY, DESCRIPTION = 0.8, 0.5, 1.0
# Each country, and the other words that point to it.
_COUNTRIES = """
    中国 中华 我国 中共 清政府, 美国 美利坚, 英国 英格兰 不列颠, 法国 法兰西, 德国 德意志, 苏联 苏俄, 俄国 沙俄 俄罗斯,
    日本, 意大利, 荷兰, 西班牙, 葡萄牙, 印度, 朝鲜, 韩国, 越南, 埃及, 土耳其, 墨西哥, 巴西, 加拿大, 澳大利亚
"""
_COUNTRY_OF = {name: names.split()[0] for names in _COUNTRIES.split(",") for name in names.split()}
_COUNTRY = re.compile("|".join(_COUNTRY_OF))
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?=年)")
_SAME_TIME = 10  # years
_OPENING = 200  # characters
_CLAUSE_END = re.compile(r"[,。;]")
_BEFORE_A_PLACE = re.compile(r"(?:首都|[定迁建]都|位于|抵达|飞抵|前往|来到|(?<!现)在)(?:.国)?$")
_AFTER_A_PLACE, _AFTER_A_PERSON = re.compile("特区|市|州|召开|举行|签[订署]"), re.compile("的|看来|等人|之后|任|领导")


def context_score(index: Corpus, page: int, description: str, titles: Collection[str]) -> float:
    """The sum over titles t of 0.8 tf(t, abstract) + 0.5 tf(t, body) + 1.0 tf(t, description)."""
    text, split, description = index.folded(page), index.page(page).abstract_end, fold(description)
    return sum(
        ABSTRACT * text.count(title, 0, split)
        + BODY * text.count(title, split)
        + DESCRIPTION * description.count(title)
        for title in titles
    )


def resolve(index: Corpus, concept: Concept, matched: Collection[str]) -> list[int]:
    """The article that a concept means in each source, given all the question's matched titles."""
    if len(concept.pages) == 1 and not index.is_disambiguation[concept.pages[0]]:
        return concept.pages
    candidates: dict[Source, list[tuple[int, str]]] = defaultdict(list)
    for number in sorted(concept.pages, key=lambda number: index.page(number).title != concept.text):
        candidates[index.page(number).source] += _senses(index, number)
    others = [title for title in matched if title != concept.title]
    return [
        max(senses, key=lambda sense: context_score(index, sense[0], sense[1], others) if len(senses) > 1 else 0)[0]
        for senses in candidates.values()
        if senses
    ]


def _senses(index: Corpus, number: int) -> list[tuple[int, str]]:
    """The articles that a disambiguation page lists, with their descriptions; an article stands for itself."""
    if not index.is_disambiguation[number]:
        return [(number, "")]
    page = index.page(number)
    listed = page.senses or []
    targets = index.titled([fold(tidy_title(title)) for title, _ in listed])
    return [
        (target, description)
        for (_, description), found in zip(listed, targets, strict=True)
        for target in found
        if not index.is_disambiguation[target] and index.page(target).source == page.source
    ]


def concepts_in(index: Corpus, texts: Sequence[str]) -> list[list[Concept]]:
    """The concepts of a stem and then of each of its claims, each with the pages that it can mean there."""
    folded = [fold(text) for text in texts]
    return [
        [_in_context(index, concept, text, folded[0]) for concept in concepts]
        for text, concepts in zip(folded, each_on_word_boundaries(index, texts), strict=True)
    ]


def _in_context(index: Corpus, concept: Concept, folded: str, folded_stem: str) -> Concept:
    """The concept with the pages that it can mean in this text of a question, which may be none.

    A short name leads to one page, but each country has its own 权利法案, and 华盛顿 is a city too.
    """
    said = folded + "\n" + folded_stem
    pages = [page for page in concept.pages if not _is_person_as_place(index, page, concept.title, folded)]
    if not _COUNTRY.search(said):
        return Concept(concept.text, concept.title, pages)
    clause = _CLAUSE_END.split(folded.partition(concept.title)[0])[-1]
    nearby = _countries(clause)[-1:]
    countries = nearby or _countries(folded) or _countries(said)
    qualified = [name for it in countries for name in (it + concept.title, f"{concept.title} ({it})")]
    meant = []
    for page in pages:
        title, opening = fold(index.page(page).title), _opening(index, page)
        own = _countries(title + opening)
        if not own or set(own) & set(countries):
            meant.append(page)
        elif rivals := [rival for some in index.titled(qualified) for rival in some]:
            meant += rivals
        elif title == concept.title or not (nearby or _is_of_another_time(opening, said)):
            meant.append(page)
    return Concept(concept.text, concept.title, list(dict.fromkeys(meant)))


def _countries(folded: str) -> list[str]:
    return [_COUNTRY_OF[name] for name in _COUNTRY.findall(folded)]


def _opening(index: Corpus, page: int) -> str:
    return fold(index.page(page).text[:_OPENING]).partition("。")[0]


def _is_of_another_time(opening: str, said: str) -> bool:
    own, asked = ([int(year) for year in _YEAR.findall(text)] for text in (opening, said))
    return bool(own and asked) and (min(own) > max(asked) + _SAME_TIME or max(own) < min(asked) - _SAME_TIME)


def _is_person_as_place(index: Corpus, page: int, name: str, folded: str) -> bool:
    """Whether a surname that leads to a person is used as a place."""
    before, _, after = folded.partition(name)
    is_place = _AFTER_A_PLACE.match(after) or (_BEFORE_A_PLACE.search(before) and not _AFTER_A_PERSON.match(after))
    return bool(is_place) and fold(index.page(page).title).endswith(f"·{name}")
