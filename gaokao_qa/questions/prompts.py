"""The question inside a prompt written for a language model."""

import re

from gaokao_qa.questions.notes import split_notes
from gaokao_qa.questions.options import labels
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS, Question
from gaokao_qa.questions.records import build
from gaokao_qa.subjects import subject_in

_INSTRUCTION = re.compile(
    r"""(?:以下|下面)是.{0,40}?(?:选择题|单选题|例[子题]|示例) | 请你?(?:做|回答|完成|解答).{0,12}?(?:选择题|单选题|问题)
    | (?:选出|给出|选择|输出|回答|回复).{0,12}(?:正确|最佳|最合适)的?(?:答案|选项) | <eo[ea]> | 一步一?步 | 逐步(?:分析|思考)
    | 按照.{0,6}格式 | 回答的格式 | (?:只|直接)需?(?:输出|回答|回复|给出) | 你是一[个名位] | 题目如下 | 思考过程
    | ^请(?:从|在)\s?A | ^(?i:answer\ the\ following|the\ following\ are|think\ step|let's\ think|you\ are\ a)""",
    re.VERBOSE,
)
_SENTENCE = re.compile(r"[^。\n]*+。?\n*+")
_OPENING = re.compile(
    r"(?m)(?:^|(?<=[。\s]))(?:(?:题目|问题|试题|Question|Q|问) ?\d{0,3} ?[:：]|题目如下[:：]|问题 ?\d{1,3}\.)"
)
_ANSWER = re.compile(
    r"(?m)(?:答案(?:[是为]?\s?[:：]|[是为](?=\s?[A-H]|\s*$))|【答案】|^答[:：]|(?i:answer)\s?[:：]|^A[:：](?=\s*\Z))"
)
_OPTIONS_HEADING = re.compile(r"(?:选项|Options|Choices|Answer Choices)\s?[:：]\s*(?=[(（]?A)")


def last_question(prompt: str) -> Question:
    """The question that a prompt asks, without its instructions, solved examples and closing "答案："."""
    text = prompt[-4 * MAX_QUESTION_CHARACTERS :].replace("\r\n", "\n")
    start, end = _last_span(text)
    first_label = _options_start(text[start:end]) + start
    openings = list(_OPENING.finditer(text, start, first_label))
    stem = text[openings[-1].end() : first_label] if openings else _without_instructions(text[start:first_label])
    options = re.split(r"\n\s*\n(?!\s*[(（]?[B-J])", text[first_label:end])[0]
    sentences = _SENTENCE.findall(options)
    options = "".join(
        it for it in sentences if not _INSTRUCTION.search(it) or re.match(r"\s*[(（]?[A-J][.．、)）]", it)
    )
    body = split_notes(_OPTIONS_HEADING.sub("\n", stem + options))[0]
    subject = subject_in("".join(filter(_INSTRUCTION.search, _SENTENCE.findall(prompt[:200])[:1])))
    several = re.search(
        "多项选择题|多选题|不定项", "".join(filter(_INSTRUCTION.search, _SENTENCE.findall(prompt[:200])))
    )
    return build({"id": 1, "stem": body, "subject": subject, "type": several and several[0]}, {}, True)


def _options_start(text: str) -> int:
    from gaokao_qa.questions.options import option_labels

    run = option_labels(text)
    return run[0].start if run else len(text)


def _last_span(text: str) -> tuple[int, int]:
    """From the end of the last solved example to the final "答案："."""
    seconds = [label.start for label in labels(text) if label.rank == 1 and label.style and label.weight > 2]
    last = seconds[-1] if seconds else len(text)
    answers = list(_ANSWER.finditer(text))
    end = next((answer.start() for answer in answers if answer.start() > last), len(text))
    solved = [answer for answer in answers if answer.end() < last and seconds[:1] < [answer.start()]]
    if not solved:
        return 0, end
    start = solved[-1].end()
    after = text[start : _options_start(text[start:end]) + start].rstrip()
    breaks = re.search(r"\S[^\n]*+(?:\n[^\n]++)*+\n\s*\n", after) or re.search(r"\S[^\n]*+\n", after)
    return start + (breaks.end() if breaks else 0), end


def _without_instructions(text: str) -> str:
    sentences = _SENTENCE.findall(text)
    last = max((place for place, sentence in enumerate(sentences) if _INSTRUCTION.search(sentence)), default=-1)
    rest = "".join(sentences[last + 1 :])
    return rest if rest.strip() else re.split("[:：]", sentences[last], maxsplit=1)[-1]
