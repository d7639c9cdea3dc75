"""An answer worded as a chat model's reply, which evaluation harnesses can score."""

from collections.abc import Sequence

from gaokao_qa.answer import Answer
from gaokao_qa.export import chinese

DECLINED = "无法作答：没有读到一道单项选择题。"  # holds no letter that a scorer could take for a choice


def reply(answer: Answer, stops: Sequence[str], max_characters: int | None) -> str:
    """The fullest reply that a stop sequence or the length limit would not cut, since a cut would lose the answer.

    Some scorers take the first capital letter and others the last, so the choice stands at both ends.
    """
    letter = answer.answer or ""
    evidence = [chinese.cited(it) for it in answer.evidence if it.option in (letter, "")]
    reasons = "".join([f"{chinese.choice(answer)}。", *chinese.cautions(answer), chinese.reasons(answer), *evidence])
    forms = [
        f"答案是{letter}。\n【解析】{reasons} <eoe>\n【答案】{letter} <eoa>",
        f"【答案】{letter} <eoa>",
        f"【答案】{letter}",
    ]
    uncut = (
        it for it in forms if len(it) <= (max_characters or len(it)) and not any(stop in it for stop in stops if stop)
    )
    return next(uncut, letter)
