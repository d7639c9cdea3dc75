"""The evidence signals of each claim, which the ranker weighs."""

from functools import cached_property

import numpy as np

from gaokao_qa.common.probability import Floats, normalised
from gaokao_qa.questions.logic import Logic
from gaokao_qa.retrieve.dossier import gather
from gaokao_qa.score.dates import cover, spans_in
from gaokao_qa.score.overlap import Matcher, Overlap
from gaokao_qa.score.timeline import on_scale, precision, relation
from gaokao_qa.text import fold

_TYPICAL_PASSAGE = 350


def _sharpened(merits: Floats, power: float) -> Floats:
    """A distribution over passages in which the best take nearly all."""
    return normalised((merits / np.maximum(merits.max(-1, keepdims=True, initial=0), 1e-9)) ** power)


def _top(values: Floats) -> Floats:
    return np.asarray(values.max(-1, initial=0))


class Case:
    """One question's claims against the passages found for it. Arrays are claims by passages, or by sentences."""

    def __init__(self, matcher: Matcher, logic: Logic) -> None:
        self.matcher, self.logic, texts = matcher, logic, [logic.stem, *logic.claims]
        self.dossier = dossier = gather(matcher.index, texts)
        self.overlap = overlap = Overlap(matcher, texts, dossier.passages)
        self.dates = [spans_in(fold(text) + "年" * (text.isdecimal() and "年" in logic.stem)) for text in texts]
        self.claim_dates = on_scale([cover(spans) for spans in self.dates[1:]])
        self.passage_dates = on_scale([matcher.subject_span(passage.page) for passage in dossier.passages])
        pages = np.array([passage.page for passage in dossier.passages], int)
        self.is_concept = np.array([(pages[:, None] == some).any(1) for some in dossier.pages], float)
        self.is_quoted = (pages[:, None] == dossier.quoted).any(1)
        self.stem = normalised(overlap.weights[0])
        claims = overlap.weights[1:]  # what the stem or the other claims also say tells less
        self.claims = normalised(claims / np.maximum((claims > 0).sum(0), 1) * np.where(self.stem > 0, 0.4, 1))
        lengths = np.array([end - start for _, start, end in dossier.passages], float)
        damping = 1.2 * (0.4 + 0.6 * lengths[:, None] / _TYPICAL_PASSAGE)
        self.saturated = overlap.counts * 2.2 / (overlap.counts + damping)  # as in BM25
        self.about_stem = self.saturated @ self.stem
        self.about_claims = self.claims @ self.saturated.T * (1 + 0.5 * self.is_concept[1:])
        self.in_passages = self.claims @ overlap.in_passage.T
        self.in_sentences = self.claims @ (overlap.held - overlap.denied).T
        self.best_sentences = np.maximum.reduceat(self.in_sentences, overlap.firsts, axis=1)
        self.timing = relation(self.passage_dates, on_scale(self.dates[0]))

    @cached_property
    def topicality(self) -> Floats:
        """How far each passage is about the question. A broad page gains little from being named."""
        narrow = precision(self.passage_dates)
        named = 0.5 * self.is_concept[0] * (0.3 + 0.7 * narrow) + 0.15 * self.is_quoted
        timely = 0.25 * self.timing[0] * narrow - 0.35 * (self.timing[1] + self.timing[2])
        return np.asarray(self.about_stem * (1 + named) * (1 + timely))

    @cached_property
    def relative_topicality(self) -> Floats:
        """As a share of the best passage's."""
        return self.topicality / max(self.topicality.max(initial=0), 1e-9)

    def features(self) -> dict[str, Floats]:
        """Each signal, by "group/name", with a value for each claim."""
        groups = {
            "passages": self._passages(),
            "concepts": self._concepts(),
            "time": self._time(),
            "options": self._options(),
        }
        ones = np.ones(len(self.logic.claims))
        return {f"{group}/{name}": ones * value for group, some in groups.items() for name, value in some.items()}

    def _passages(self) -> dict[str, Floats]:
        overlap, topical = self.overlap, self.topicality
        relative = self.relative_topicality
        background = (overlap.frequencies + 1) / (self.matcher.index.size + 1)
        stem_in_sentences = overlap.held @ self.stem
        denied = self.claims @ overlap.denied.T
        found = {
            "stem found": _top(self.about_stem),
            "said by stem": normalised(overlap.weights[1:]) @ (self.stem > 0),
            "characters of stem": np.array(
                [len({*it} & {*self.logic.stem}) / (len({*it}) or 1) for it in self.logic.claims]
            ),
            "known terms": self.claims @ (overlap.frequencies > 0),
            "rarity": self.claims @ np.log(np.maximum(background, 1e-3)),
            "anywhere": _top(self.in_sentences),
            "anywhere in a passage": _top(self.in_passages),
            "with stem in a sentence": np.sqrt(_top(self.in_sentences * stem_in_sentences)),
            "with stem in a passage": np.sqrt(_top(self.in_passages * topical)),
            "sentence on topic": _top(self.in_sentences**2 * relative[overlap.owners] ** 2),
            "sentence off topic": _top(self.in_sentences**2 * (1 - relative[overlap.owners])),
            "denied": _top(denied**2),
            "denied on topic": _top(denied * relative[overlap.owners] ** 2),
            "near stem": self.in_sentences @ _sharpened(stem_in_sentences * relative[overlap.owners], 3),
            "gain": _top(topical + 0.3 * self.about_claims) - _top(topical),
        }
        for power in (2, 5, 12):
            posterior = _sharpened(topical, power)
            expected = posterior @ overlap.in_passage
            lift = np.log((expected + 0.03) / (background + 0.03))
            found[f"expected {power}"] = self.claims @ expected
            found[f"lift {power}"] = self.claims @ lift
            found[f"least lift {power}"] = np.where(overlap.plain_weights[1:] == 1, lift, 3).min(1)
            found[f"best sentence {power}"] = self.best_sentences @ posterior
            found[f"reverse {power}"] = _sharpened(self.about_claims, power) @ relative
        return found

    def _concepts(self) -> dict[str, Floats]:
        of_stem, of_claims = self.is_concept[0], self.is_concept[1:]
        relative = self.relative_topicality
        return {
            "has one": _top(of_claims),
            "its page on topic": _top(of_claims * relative),
            "its page off topic": _top(of_claims * (1 - relative)),
            "its page holds stem": _top(of_claims * self.about_stem),
            "its page holds claim": _top(of_claims * self.best_sentences),
            "on a stem page": _top(of_stem * self.best_sentences),
            "on a quoted page": _top(self.is_quoted * self.best_sentences),
        }

    def _time(self) -> dict[str, Floats]:
        stated = on_scale(self.dates[0])
        implied = self.passage_dates[np.argsort(-self.topicality * precision(self.passage_dates) ** 0.3)[:2]]
        typical = _sharpened(self.about_claims, 6)
        found = {}
        for name, period in (("stated", stated), ("implied", implied)):
            timing = relation(self.passage_dates, period)
            timing[0] *= precision(self.passage_dates) ** 0.5
            for side, passages, claims in zip(
                ("within", "after", "before"), timing, relation(self.claim_dates, period), strict=True
            ):
                found[f"date {side} {name}"] = claims
                found[f"concept {side} {name}"] = _top(self.is_concept[1:] * passages)
                found[f"attested {side} {name}"] = _top(self.best_sentences**2 * passages)
                found[f"typically {side} {name}"] = typical @ passages
        return found

    def _options(self) -> dict[str, Floats]:
        """False options tend to be variations on the true one."""
        terms = np.sqrt(normalised((self.overlap.plain_weights[1:] > 0).astype(float)))
        topics = np.sqrt(_sharpened(self.about_claims, 4))
        return {
            "like another": _top(terms @ terms.T * (1 - np.eye(len(terms)))),
            "on the others' topic": (topics @ topics.T).mean(1),
            "length": np.log([len(claim) + 1 for claim in self.logic.claims]),
        }
