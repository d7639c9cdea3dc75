"""A word problem, read once into what every method needs, and whether the methods should be given it at all."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from gaokao_qa.errors import InputError
from gaokao_qa.solver.expression import format_number
from gaokao_qa.solver.quantities import Quantity, clean, extract_quantities
from gaokao_qa.solver.units import UNIT
from gaokao_qa.text import HAN, cut

MAX_CHARACTERS, MAX_QUANTITIES = 1000, 40
_NUMBERING = re.compile(r"\s*(?:例?\d+\s*[.．、)）](?!\d)|[(（]\d+[)）](?![-+*/×÷]))?\s*(?:[(（]\d+分[)）])?")
_BREAKS = ",.;?!"
_ASKED_UNIT = re.compile(rf"(?:多少|几)({UNIT})")
_ASKS_NUMBER = re.compile(r"多少|几|求|多[长高远重大宽深久厚快]|[=□]|算|率")
_ASKS_SOMETHING = re.compile(r"[?]|(?:[是为得有]|等于).{0,4}$")
_ASKS_WORDS = re.compile("什么(?!数|时[候间])|哪|谁|怎|吗|是否")
_ADVANCED = re.compile(r"函数|集合|数列|向量|(?<!重)复数|不等式|抛物线|双曲线|[fg]\(x\)|sin|cos|tan|log|√|\\[a-z]{2,}")
_NEGATIVE = re.compile(r"[从是为到至]-\d|零下\d")


@dataclass(frozen=True)
class Problem:
    """A cleaned text and its quantities. The i-th quantity fills slot i."""

    text: str
    quantities: tuple[Quantity, ...]

    @classmethod
    def read(cls, text: str) -> "Problem":
        """Reads a problem as a person typed it."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"a problem may have at most {MAX_CHARACTERS} characters; this has {len(text)}")
        text = _NUMBERING.sub("", text, count=1)
        problem = cls.of(text)
        if not problem.text:
            raise InputError("the problem is empty")
        if len(problem.quantities) > MAX_QUANTITIES:
            raise InputError(f"a problem may have at most {MAX_QUANTITIES} numbers")
        return problem

    @classmethod
    def of(cls, text: str) -> "Problem":
        """Reads a text made from one that has been read."""
        return cls(clean(text), tuple(extract_quantities(text)))

    @cached_property
    def values(self) -> tuple[Fraction, ...]:
        """The value of each slot."""
        return tuple(quantity.value for quantity in self.quantities)

    @cached_property
    def sketch(self) -> str:
        """The text with # for each quantity, and without its closing punctuation."""
        text = self.text.replace("#", "号")
        for quantity in reversed(self.quantities):
            text = f"{text[: quantity.start]}#{text[quantity.end :]}"
        return text.rstrip(_BREAKS)

    @cached_property
    def tokens(self) -> list[str | Quantity]:
        """Words and quantities in order, closed by one question mark however the text ends."""
        tokens: list[str | Quantity] = []
        position = 0
        for quantity in self.quantities:
            tokens += [*cut(self.text[position : quantity.start]), quantity]
            position = quantity.end
        return [*tokens, *cut(self.text[position:].rstrip(_BREAKS)), "?"]

    @cached_property
    def words(self) -> list[str]:
        """The tokens, with each quantity replaced by its kind."""
        return [token if isinstance(token, str) else f"<{token.kind}>" for token in self.tokens]

    @cached_property
    def positions(self) -> list[int]:
        """The token index of each slot."""
        return [index for index, token in enumerate(self.tokens) if isinstance(token, Quantity)]

    @cached_property
    def clauses(self) -> list[int]:
        """The clause number of each token; the last clause is taken as the question."""
        numbers = [0]
        for word in self.words[:-1]:
            numbers.append(numbers[-1] + (word in _BREAKS))
        return numbers

    def clause_words(self, position: int) -> list[str]:
        """The words of the clause that holds a token."""
        clause = self.clauses[position]
        return self.words[bisect_left(self.clauses, clause) : bisect_right(self.clauses, clause)]

    @cached_property
    def question(self) -> list[str]:
        """The words of the last clause."""
        return self.clause_words(-1)

    @cached_property
    def asks_share(self) -> bool:
        """Whether the answer is wanted as a percentage, a fraction or a rate."""
        return bool(re.search("分之(?:几|多少)|率|几[折成]|多少%", "".join(self.question)))

    @cached_property
    def asked_unit(self) -> str:
        """The unit in which the answer is wanted, or an empty string."""
        units: list[str] = _ASKED_UNIT.findall(self.text)
        return units[-1] if units else ""

    @cached_property
    def answer_unit(self) -> str:
        """The unit to print: that asked for, / for a fraction, or % for a percentage."""
        return self.asked_unit if not self.asks_share else "/" if re.search("几分之", self.text) else "%"

    @cached_property
    def spellings(self) -> dict[Fraction, str]:
        """How to write the fractions and percentages, so that an equation reads like its problem."""
        return {
            q.value: f"({q.value})" if q.kind == "fraction" else f"{format_number(q.value * 100)}%"
            for q in self.quantities
            if q.kind in ("fraction", "percent") and q.value.denominator > 1
        }


def out_of_scope(problem: Problem) -> str | None:
    """Why a text is not a word problem that the methods could solve, or None."""
    text = problem.text
    if not re.search(f"[{HAN}]", text):
        return "it is neither Chinese nor a formula that can be read"
    if found := _ADVANCED.search(text):
        return f"it needs more than arithmetic and equations ({found[0]})"
    if not problem.values:
        return "it holds no numbers"
    if not _ASKS_NUMBER.search(text) and (_ASKS_WORDS.search(text) or not _ASKS_SOMETHING.search(text)):
        return "it asks for no number"
    return "it holds a negative number" if _NEGATIVE.search(text) else None
