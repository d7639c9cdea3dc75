"""Which texts the methods should not be given at all."""

import re

from gaokao_qa.solver.problem import Problem
from gaokao_qa.text import HAN

_ASKS_NUMBER = re.compile(r"多少|几|求|多[长高远重大宽深久厚快]|[=□]|算|率")
_ASKS_SOMETHING = re.compile(r"[?]|(?:[是为得有]|等于).{0,4}$")
_ASKS_WORDS = re.compile("什么(?!数|时[候间])|哪|谁|怎|吗|是否")
_ADVANCED = re.compile(r"函数|集合|数列|向量|复数|不等式|抛物线|双曲线|[fg]\(x\)|sin|cos|tan|log|√|\\[a-z]{2,}")
_NEGATIVE = re.compile(r"[从是为到至]-\d|零下\d")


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
