"""Checks that the language-model reader can talk to a real server: `python -m eval.llm_server URL MODEL`."""

import typer

from gaokao_qa.answer import Answer
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm import LLMReader

# In English, with its answer spelt out, so that a tiny model can manage it.
QUESTION = Question(
    "What is the capital of France? Reply with: The answer is B.", {"A": "London", "B": "Paris", "C": "Rome"}
)


def main(url: str, model: str) -> None:
    """Asks one question, and fails unless the model's right answer comes through."""
    guess = Answer({"A": 0.5, "B": 0.25, "C": 0.25})
    [answer] = LLMReader(url, model, max_tokens=64, cache=False).read_all([(QUESTION, guess)])
    if (answer.answer, answer.decided_by) != ("B", "model"):
        raise SystemExit(f"expected B from the model, got {answer.answer}: {answer.explanation}")
    print(f"ok: {answer.scores}")


if __name__ == "__main__":
    typer.run(main)
