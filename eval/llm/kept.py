"""The model's outputs that results/llm.json keeps, as a reader, so that a mix is fitted and measured without it."""

from types import SimpleNamespace
from typing import cast

from eval import data
from gaokao_qa.answer import Answer
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm.mix import Verdict
from gaokao_qa.score.readers.llm.reader import LanguageModel, ModelReader, is_judged_by_statements

RESULTS = "llm"


def written(verdict: Verdict) -> str:
    """A verdict as it is kept."""
    return " ".join(f"{chance:.3g}" for chance in verdict.chances)


class KeptReader(ModelReader):
    """Gives each history question the verdict that the model gave it, on the evidence of that day."""

    def __init__(self, *, closed_book: bool = False) -> None:
        results = data.saved(RESULTS)
        self._outputs = results["development"]["outputs"] | results["test"]["outputs"]
        model = cast(LanguageModel, SimpleNamespace(name=results["test"]["model"], concurrency=1))
        super().__init__("local", model, closed_book=closed_book, prose=False, mix=None, cache=False)

    def verdict(self, question: Question, answer: Answer) -> Verdict:
        """With evidence it is the first output kept, and closed book the second."""
        chances = list(map(float, self._outputs[question.id][self.closed_book].split()))
        return Verdict(chances, "statements" if is_judged_by_statements(question) else "letters")
