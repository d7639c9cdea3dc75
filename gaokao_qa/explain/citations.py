"""Finds the sentences that state, deny or date each claim. Which option is chosen plays no part here."""

from collections.abc import Iterator, Sequence

from gaokao_qa.answer import Evidence, Finding
from gaokao_qa.index.corpus import Corpus, Passage
from gaokao_qa.score.chronology import asked_extreme, asked_when, dated, own_page
from gaokao_qa.score.match import Match
from gaokao_qa.score.outright import Stated
from gaokao_qa.score.support import Comparison, candidates, log_odds

_MAX_SENTENCE = 300
_NO_SENTENCE = Evidence("", "", "", "", None, "")  # for a claim that gives its own date
_ON_TOPIC = 0.9  # log odds
_STATED_OUTRIGHT = 2  # the log odds of support, for the sentence that decided


def findings_in(compared: Comparison, stated: Stated | None = None) -> list[Finding]:
    """What the passages say of each claim."""
    match = compared.match
    claims = range(len(match.logic.claims))
    by_dates_alone = match.logic.kind == "ordering" or asked_extreme(match.logic)
    found = [] if by_dates_alone else list(_by_wording(compared, stated))
    for claim in claims:
        if when := dated(match, claim) if by_dates_alone else own_page(match, claim):
            source = _NO_SENTENCE if when.row is None else _cited(match, when.row)
            found.append(Finding(claim, "dates", source, years=when.years, month=when.month))
    return found


def _by_wording(compared: Comparison, stated: Stated | None) -> Iterator[Finding]:
    match = compared.match
    stated = stated or _stated_by_date(match)
    if stated:
        yield Finding(stated.option, "states", _cited(match, stated.row), _STATED_OUTRIGHT)
    for pair in candidates(compared):
        if (pair.claim, pair.row) != stated and log_odds("on topic", pair) >= _ON_TOPIC:
            sentence, strength = _cited(match, pair.row), log_odds("supports", pair)
            yield Finding(pair.claim, "denies" if pair.is_denial else "states", sentence, strength)


def _stated_by_date(match: Match) -> Stated | None:
    """The opening sentence of the page whose date is asked for, if that date is in one option."""
    if not (found := asked_when(match)):
        return None
    passage, holds_year = found
    is_clear = holds_year.sum() == 1 and not match.overlap.passages[passage].start
    return Stated(int(holds_year.argmax()), int(match.overlap.firsts[passage])) if is_clear else None


def _cited(match: Match, row: int) -> Evidence:
    """A sentence with its credit. A wrong claim is shown with the next sentence on its line, which puts it right."""
    overlap = match.overlap
    page, (start, end) = overlap.sentence(row)[0], overlap.span(row)
    has_next = row + 1 < len(overlap.owners) and overlap.owners[row + 1] == overlap.owners[row]
    if overlap.is_wrong[row] and has_next and not overlap.is_wrong[row + 1]:
        following, last = overlap.span(row + 1)
        end = end if "\n" in page.text[end:following] else last
    return Evidence.of("", page, page.text[start:end][:_MAX_SENTENCE].strip())


def as_context(index: Corpus, passages: Sequence[Passage]) -> list[Evidence]:
    """Whole passages, credited."""
    return [
        Evidence.of("", index.page(page), index.page(page).text[start:end].strip()) for page, start, end in passages
    ]
