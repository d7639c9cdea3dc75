"""The part of a chat completion that is used."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

_CAPITAL = re.compile("[A-Z]")
_LETTER_TOKEN = re.compile(r"\W*([A-Z])\W*")
_FILTERED = ("content_filter", "sensitive")


class ReplyError(Exception):
    """One question got no usable reply; the message says why."""


@dataclass(frozen=True)
class Completion:
    """A reply's text and, for each capital letter in it, the probabilities of the letters that could stand there."""

    text: str
    odds: list[dict[str, float]]
    cut_off: bool

    @classmethod
    def of(cls, response: Any) -> "Completion":
        """Read a response's JSON. A reasoning field counts only if the model finished and wrote nothing else."""
        choice = response["choices"][0]
        if choice.get("finish_reason") in _FILTERED:
            raise ReplyError(f"withheld by the service's content filter (finish_reason: {choice['finish_reason']})")
        message, cut_off = choice["message"], choice.get("finish_reason") == "length"
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        if not text.strip() and not cut_off:
            text = message.get("refusal") or message.get("reasoning_content") or message.get("reasoning") or ""
        try:
            odds = _odds(text, choice["logprobs"]["content"])
        except (LookupError, TypeError, OverflowError):
            odds = []
        return cls(text.strip(), odds, cut_off)

    def chances(self, letters: list[str], choice: str, position: int | None) -> list[float] | None:
        """The options' shares of the probability at a position, if they bear out the choice."""
        if self.odds and position is not None and self.text[position] == choice:
            odds = self.odds[len(_CAPITAL.findall(self.text, 0, position))]
            found = {letter: odds.get(letter, 0.0) for letter in letters}
            total = sum(found.values())
            if 0 < total < 1.01 and max(found, key=found.__getitem__) == choice:
                return [share / total for share in found.values()]
        return None


def _odds(text: str, tokens: list[dict[str, Any]]) -> list[dict[str, float]]:
    """Tokens split Han characters and may include hidden reasoning, so align them by capitals, from the end."""
    capitals = _CAPITAL.findall(text)
    written = [(letter, token) for token in tokens for letter in _CAPITAL.findall(token["token"])][-len(capitals) :]
    return [_alternatives(token) for _, token in written] if [letter for letter, _ in written] == capitals else []


def _alternatives(token: dict[str, Any]) -> dict[str, float]:
    others = token["top_logprobs"]
    return letter_chances((it["token"], math.exp(it["logprob"])) for it in others) if len(others) > 1 else {}


def letter_chances(tokens: Iterable[tuple[str, float]]) -> dict[str, float]:
    """From tokens' probabilities, each capital letter's, however it is spaced or bracketed."""
    chances: dict[str, float] = {}
    for token, chance in tokens:
        if letter := _LETTER_TOKEN.fullmatch(token):
            chances[letter[1]] = chances.get(letter[1], 0.0) + chance
    return chances
