"""From an answer's scores and findings to what it shows: its evidence, its status and its 解析."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from gaokao_qa.answer import Answer, Evidence, Finding, Stance, Status
from gaokao_qa.explain.analysis import analysis_of
from gaokao_qa.explain.choice import Choice
from gaokao_qa.questions import Question
from gaokao_qa.score.support import with_belief

_SUPPORTS, _SUPPORTS_AS_WELL = 0.5, 1.7  # log odds, for a claim's best sentence and for its second
_BACKGROUND, _BACKGROUND_TO_THE_CHOICE = -0.1, -1.0  # the least strength that is worth showing
_REFUTES = -0.3  # log odds; a denial is a closer match than most support, so it needs less
_SLACK = 1.5  # by how much a denial may be weaker than the support that it overrides
CITATION = re.compile(r"\[(\d{1,3})\]")
_STANCES: list[Stance] = ["supports", "refutes", "background"]


def conclude(question: Question, answer: Answer, key: str | None = None) -> Answer:
    """The answer with the evidence, status and 解析 that its scores call for. Call it again whenever they change.

    With a `key`, the evidence and 解析 are for that key, while the scores, the choice and the status stay blind to it.
    Evidence that a plug-in added is kept, as is any that `explanation` cites as [n]; those numbers are kept right.
    """
    if not answer.scores or (key and not set(key) <= set("".join(question.options))):
        return answer
    choice = Choice(question, answer, key)
    cited = _cited_in_prose(answer)
    evidence = _evidence(choice, cited.values())
    explanation = answer.explanation and _renumbered(answer.explanation, cited, evidence)
    is_borne_out = (answer.kind == "math" and choice.letters == answer.answer) or _bears_out(evidence, choice)
    status = answer.status
    if not key and status not in ("failed", "unsupported"):
        status = _status(question, is_borne_out)
    return replace(
        answer,
        status=status,
        evidence=evidence,
        explanation=explanation,
        analysis=analysis_of(choice, evidence, is_borne_out),
    )


def explain_key(question: Question, answer: Answer) -> Answer:
    """The answer with its evidence and 解析 turned to the question's own key, if it has one."""
    return conclude(question, answer, question.answer) if question.answer else answer


def _cited_in_prose(answer: Answer) -> dict[str, Evidence]:
    marks = CITATION.finditer(answer.explanation or "")
    return {mark[0]: answer.evidence[int(mark[1]) - 1] for mark in marks if 0 < int(mark[1]) <= len(answer.evidence)}


def _evidence(choice: Choice, cited: Collection[Evidence]) -> list[Evidence]:
    """What is picked from the findings, with whatever else the answer has that a plug-in added or its prose cites."""
    answer = choice.answer
    picked = [] if answer.kind == "math" else _picked(choice)
    found, shown = {finding.sentence.text for finding in answer.findings}, {it.text for it in picked}
    kept = [it for it in answer.evidence if it.text not in found or (it in cited and it.text not in shown)]
    return sorted(_once_each([*picked, *kept]), key=lambda it: _place(it, choice))


def _renumbered(prose: str, cited: dict[str, Evidence], evidence: list[Evidence]) -> str:
    """The prose with each [n] changed to the place of its sentence in the new evidence."""
    texts = [it.text for it in evidence]
    marks = {old: f"[{texts.index(it.text) + 1}]" for old, it in cited.items()}
    return CITATION.sub(lambda mark: marks.get(mark[0], mark[0]), prose)


def _status(question: Question, is_borne_out: bool) -> Status:
    if question.needs_figure:
        return "needs_figure"
    return "ok" if is_borne_out else "no_evidence"


def _picked(choice: Choice) -> list[Evidence]:
    """Each claim's sentences with their stances, the chosen claims' first."""
    picked = []
    for claim in dict.fromkeys([*choice.claims, *range(len(choice.logic.claims))]):
        option, statement = choice.option_for(claim), choice.name(claim) if choice.has_statements else None
        for finding, stance in _stances(choice, claim):
            picked.append(replace(finding.sentence, option=option, stance=stance, statement=statement))
    taken = {it.text for it in picked if it.stance != "background"}
    return [it for it in picked if it.text and (it.stance != "background" or it.text not in taken)]


def _stances(choice: Choice, claim: int) -> Iterator[tuple[Finding, Stance]]:
    if choice.is_by_dates:
        if date := choice.dates.get(claim):
            yield date, _stance_of_date(choice, claim)
        return
    findings = sorted((it for it in choice.answer.findings if it.claim == claim), key=lambda it: -it.strength)
    stating, denying = ([it for it in findings if it.says == says] for says in ("states", "denies"))
    supporting = _supporting(choice, claim, stating)
    is_denied = denying and with_belief(denying[0].strength, 1 - choice.chances[claim]) >= _REFUTES
    if is_denied and all(denying[0].strength + _SLACK >= it.strength for it in supporting):
        yield denying[0], "refutes"
    elif choice.is_out_of_period(claim):
        yield choice.dates[claim], "refutes"
    elif supporting:
        yield from ((it, "supports") for it in supporting)
    elif choice.is_alone_in_period(claim):
        yield choice.dates[claim], "supports"
    elif stating and stating[0].strength >= (_BACKGROUND_TO_THE_CHOICE if claim in choice.claims else _BACKGROUND):
        yield stating[0], "background"


def _supporting(choice: Choice, claim: int, stating: list[Finding]) -> list[Finding]:
    """Which of the sentences that state a claim, strongest first, support it: two at most, or one if it is false."""
    is_true, chance = choice.is_true(claim), choice.chances[claim]
    bounds = (_SUPPORTS, _SUPPORTS_AS_WELL) if is_true else (_SUPPORTS_AS_WELL,)
    strong = [it for it, bound in zip(stating, bounds, strict=False) if with_belief(it.strength, chance) >= bound]
    if is_true or choice.answer.kind != "plain":
        return strong
    # Only a better match than the choice's counts.
    chosen = [it.strength for it in choice.answer.findings if it.says == "states" and it.claim in choice.claims]
    return [it for it in strong if all(it.strength > strength for strength in chosen)]


def _stance_of_date(choice: Choice, claim: int) -> Stance:
    """A date supports the chosen order, or the earliest option, if the dates agree with it."""
    if choice.extreme and choice.misordered(claim):
        return "refutes"
    return "supports" if claim in choice.claims and choice.dates_agree else "background"


def _once_each(evidence: list[Evidence]) -> list[Evidence]:
    """A sentence with one stance on several claims is listed under the first of them."""
    merged: dict[tuple[str, Stance], Evidence] = {}
    for item in evidence:
        first = merged.setdefault((item.text, item.stance), item)
        if others := [name for name in item.about if name not in first.about]:
            merged[item.text, item.stance] = replace(first, also=(*first.also, *others)) if first.about else item
    return list(merged.values())


def _place(evidence: Evidence, choice: Choice) -> tuple[bool, float, int, str]:
    """The chosen option's first, then the likelier options'."""
    option = choice.labels.index(evidence.option) if evidence.option in choice.labels else -1
    score = choice.scores[option] if option >= 0 else -1
    stance = _STANCES.index(evidence.stance)
    rank = -1 if choice.asks_for_false and evidence.stance == "refutes" else stance
    return option not in choice.options, -score, rank, evidence.statement or ""


def _bears_out(evidence: list[Evidence], choice: Choice) -> bool:
    """Whether some evidence is for the choice and none is against it."""
    chosen = {choice.labels[at] for at in choice.options}
    stances = {it.stance for it in evidence if it.option in chosen} - {"background"}
    return stances == {"refutes" if choice.asks_for_false else "supports"}
