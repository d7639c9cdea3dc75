"""Writes the 解析: a reason for each option and statement, which says no more than a sentence or a date shows."""

import re
from collections.abc import Sequence

from gaokao_qa.answer import Analysis, Evidence, Finding, Reason, Stance
from gaokao_qa.explain.choice import Choice
from gaokao_qa.score.dates import cover, spans_in
from gaokao_qa.score.polarity import WRONG_CLAIM
from gaokao_qa.text import bigrams, fold, squeeze

_ABSOLUTE = re.compile(
    r"(?<![不未非])(?:完全(?!变态|燃烧|显性)|彻底|唯一|全都|一切(?!从)|绝对(?!值|高度|真理)|根除|杜绝|永远|毫无|一律|必定"
    r"|所有(?![制权者])|任何|从根本上(?:解决|消除|改变))"
)
_NOTHING = "资料中没有找到可以判断此项的依据。"
_CLAUSE = re.compile(r"(?:“[^”]{0,80}”|（[^）]{0,80}）|[^，；。])++[，；。]?")
_BRACKETED = re.compile(r"[（(]([^（）()]{1,30})[）)]")


def analysis_of(choice: Choice, evidence: Sequence[Evidence], is_borne_out: bool) -> Analysis:
    """The statements in their order, or else the chosen option first."""
    claims = range(len(choice.logic.claims))
    options = list(dict.fromkeys([*choice.options, *range(len(choice.labels))]))
    if choice.answer.kind == "math":
        worked = Reason(choice.letters, "equation", f"列式：{choice.answer.explanation}")
        reasons = [worked if is_borne_out else Reason(choice.letters, "unknown", _NOTHING)]
    elif choice.logic.kind == "ordering":
        reasons = [_when(choice, claim, evidence) for claim in claims]
        reasons += [_on_order(choice, option) for option in options]
    elif choice.extreme:
        reasons = [_when(choice, option, evidence) for option in options]
    elif choice.has_statements:
        reasons = [_on_claim(choice, claim, evidence) for claim in claims]
        reasons += [_on_combination(choice, option) for option in options if option not in choice.options]
    else:
        reasons = [_on_claim(choice, option, evidence) for option in options]
    point = _knowledge_point(choice, evidence)
    return Analysis(choice.letters, point, tuple(reasons), choice.asks_for_false, is_borne_out)


def years_text(years: tuple[int, int]) -> str:
    """As a textbook writes them."""
    return "—".join(dict.fromkeys(f"前{-year}年" if year < 0 else f"{year}年" for year in years))


def _knowledge_point(choice: Choice, evidence: Sequence[Evidence]) -> str | None:
    """The lesson, and the best page that is cited or that the question names."""
    answer = choice.answer
    grounded = {it.title for it in evidence if it.stance == "supports"} | set(answer.concepts)
    titles = [page["title"] for page in answer.pages if page["title"] in grounded]
    titles += [it.title for it in evidence if it.stance == "supports" and it.option in choice.letters]
    concept = next((title for title in titles if title[0].isalnum()), None)  # not a bare document id
    if concept and answer.lesson:
        return f"{concept}（{answer.lesson.path}）"
    return answer.lesson.path if answer.lesson else concept


def _numbers(evidence: Sequence[Evidence], name: str, *stances: Stance) -> tuple[int, ...]:
    return tuple(at for at, it in enumerate(evidence, 1) if name in it.about and it.stance in stances)


def _date_text(date: Finding) -> str:
    """In the source's own words, where it gives its dates in brackets."""
    assert date.years
    for bracketed in _BRACKETED.findall(date.sentence.text):
        if cover(spans_in("公元" + fold(bracketed).lstrip("约"))) == date.years:
            return str(bracketed)
    return years_text(date.years) + (f"{date.month}月" if date.month and date.years[0] == date.years[1] else "")


def _gist(evidence: Evidence, claim: str, stem: str) -> str:
    """The clauses of a citation with most of the claim and the stem; for a wrong claim, what puts it right."""
    sentences = evidence.text.rstrip("。").split("。")
    if WRONG_CLAIM.match(fold(evidence.text)):
        return sentences[-1]
    clauses = _CLAUSE.findall(evidence.text) or [evidence.text]
    pairs = [set(bigrams(squeeze(fold(clause)))) for clause in clauses]

    def closest_clause(text: str) -> int:
        wanted = bigrams(squeeze(fold(text)))
        counts = [len(some.intersection(wanted)) for some in pairs]
        return counts.index(max(counts)) if max(counts) else len(clauses) - 1

    needed, last = sorted([closest_clause(claim), closest_clause(stem)])
    # A clause seldom makes sense without those before it, back to a semicolon.
    first = max((at + 1 for at in range(needed) if clauses[at][-1] in "；。"), default=0)
    return "".join(clauses[first : last + 1]).strip().rstrip("，；。")


def _on_claim(choice: Choice, claim: int, evidence: Sequence[Evidence]) -> Reason:
    name = choice.name(claim)
    if refuting := _numbers(evidence, name, "refutes"):
        return _on_refuted(choice, claim, evidence[refuting[0] - 1], refuting)
    if supporting := _numbers(evidence, name, "supports"):
        return _on_supported(choice, claim, evidence[supporting[0] - 1], supporting)
    return _on_unsettled(choice, claim, evidence)


def _on_refuted(choice: Choice, claim: int, first: Evidence, numbers: tuple[int, ...]) -> Reason:
    name, is_true = choice.name(claim), choice.is_true(claim)
    date, period = choice.dates.get(claim), choice.answer.period
    if date and period and first.text == date.sentence.text and choice.is_out_of_period(claim):
        text = f"时间不符：题目所涉时间约为{years_text(period)}，此项则是{_date_text(date)}。"
        return Reason(name, "wrong_period", text, numbers)
    gist = _gist(first, choice.logic.claims[claim], choice.logic.stem)
    text = f"资料与此项相反，请核对：{gist}。" if is_true else f"与资料不符：{gist}。"
    return Reason(name, "contradicted", text, numbers, casts_doubt=is_true)


def _on_supported(choice: Choice, claim: int, first: Evidence, numbers: tuple[int, ...]) -> Reason:
    is_true = choice.is_true(claim)
    if choice.is_alone_in_period(claim) and first.text == choice.dates[claim].sentence.text:
        text = f"此项的时间（{_date_text(choice.dates[claim])}）与题目相符。"
    else:
        gist = _gist(first, choice.logic.claims[claim], choice.logic.stem)
        text = f"资料指出：{gist}。" if is_true else f"资料对此项也有支持，请核对：{gist}。"
    return Reason(choice.name(claim), "supported", text, numbers, casts_doubt=not is_true)


def _on_unsettled(choice: Choice, claim: int, evidence: Sequence[Evidence]) -> Reason:
    """For a claim that no sentence supports or refutes."""
    name = choice.name(claim)
    related = _numbers(evidence, name, "background")
    if choice.is_true(claim):
        return Reason(name, "unknown", "只找到相关的资料，不足以证明此项。" if related else _NOTHING, related)
    others = [choice.name(it) for it in range(len(choice.logic.claims)) if it not in choice.claims]
    if claim in choice.claims and others and all(_numbers(evidence, other, "supports") for other in others):
        return Reason(name, "elimination", "其余各项都有资料支持，此项没有。", related)
    absolute = _ABSOLUTE.search(fold(choice.logic.claims[claim]))
    sources = [choice.logic.stem, *(evidence[number - 1].text for number in related)]
    if absolute and not any(absolute[0] in fold(text) for text in sources):
        return Reason(name, "absolute", f"“{absolute[0]}”说得绝对，题目材料中没有这样的说法。")
    if related:
        return Reason(name, "beside_the_point", "资料提到了相关内容，但不足以说明此项合乎题意。", related)
    return Reason(name, "unknown", _NOTHING)


def _on_combination(choice: Choice, option: int) -> Reason:
    """How an option differs from the choice."""
    listed = choice.logic.options[option]
    extra = "".join(choice.name(claim) for claim in listed if claim not in choice.claims)
    missing = "".join(choice.name(claim) for claim in choice.claims if claim not in listed)
    faults = [verb + names for verb, names in (("多了", extra), ("少了", missing)) if names]
    return Reason(choice.labels[option], "wrong_statements", "，".join(faults or ["与答案相同"]) + "。")


def _when(choice: Choice, claim: int, evidence: Sequence[Evidence]) -> Reason:
    name, wording = choice.name(claim), choice.logic.claims[claim].strip("；;，,。 ")
    if not (date := choice.dates.get(claim)):
        return Reason(name, "unknown", f"{wording}：资料中没有找到时间。")
    numbers = _numbers(evidence, name, "supports", "refutes", "background")
    return Reason(name, "dated", f"{wording}：{_date_text(date)}。", numbers)


def _on_order(choice: Choice, option: int) -> Reason:
    label = choice.labels[option]
    if pair := choice.misordered(option):
        earlier, later = (f"{choice.name(claim)}（{_date_text(choice.dates[claim])}）" for claim in pair)
        return Reason(label, "wrong_order", f"顺序与时间不符：{earlier}早于{later}。", (), option in choice.options)
    if option in choice.options and choice.dates_agree:
        return Reason(label, "supported", "顺序与找到的时间相符。")
    return Reason(label, "unknown", "找到的时间不足以判断此项。")
