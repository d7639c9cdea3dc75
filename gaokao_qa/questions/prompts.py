"""The question inside a prompt written for a language model."""

import re

from gaokao_qa.common.files import decode
from gaokao_qa.common.subjects import subject_in
from gaokao_qa.errors import InputError
from gaokao_qa.questions.labels import LABEL, labels, option_labels
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS, Question
from gaokao_qa.questions.records import build

_INSTRUCTION = re.compile(
    r"""(?:以下|下面)是.{0,40}?(?:选择题|单选题|例[子题]|示例)
    | 请你?(?:做|回答|完成|解答).{0,12}?(?:选择题|单选题|问题)
    | (?:选出|给出|选择|输出|回答|回复).{0,12}(?:正确|最佳|最合适)的?(?:答案|选项)
    | <eo[ea]> | 一步一?步 | 逐步(?:分析|思考)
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
_AFTER_OPTIONS = re.compile(r"\n[ \t]*+\n(?!\s*+[(（]?[B-J])")
_STILL_ASKS = re.compile(r"(?s)\s*+[A-H]\b.*\n(?:答案是?|Answer)[:：]\s*+")
_PLACEHOLDER = r"\$\{?(?:选项|字母|LETTER|ANSWER)\}?|[<\[](?:选项字母|选项|字母|答案)[>\]]|(?<![A-Za-z])X(?![A-Za-z])"
_FORM = re.compile(
    rf"(?P<before>(?:(?:最终|正确)?答案[是为]?|(?i:(?:the\ )?(?:final\ )?answer(?:\ is)?))[ ]?[:：]?[ ]?[(（]?)"
    rf"(?:{_PLACEHOLDER})(?P<after>[)）]?)"
)
_CHOICE = re.compile(
    r"(?:答案[是为]?\s?[:：]?|【答案】|答[:：]|(?i:answer)\s?[:：]|应该?选择?)\s*[(（]?([A-J])(?![A-Za-z])"
)
_LONGEST_PROMPT = 4 * MAX_QUESTION_CHARACTERS


def answer_form(prompt: str) -> str | None:
    """How a prompt wants its answer written, such as "答案: {}" for '答案: $选项', if it shows that."""
    if form := _FORM.search(prompt):
        return f"{form['before']}{{}}{form['after']}"
    return "\\boxed{{{}}}" if "\\boxed{" in prompt else None


def chosen_place(prompt: str) -> int | None:
    """Where the letter is, if a prompt's last line already gives an answer, as in `答案： B` or `应选择 (B)郡县制`."""
    found = _CHOICE.search(prompt, prompt.rfind("\n", 0, -2) + 1)
    return found.start(1) if found else None


def last_question(prompt: str) -> Question:
    """The question that a prompt asks, without its instructions, solved examples and closing "答案："."""
    text = _last_part(decode(prompt[-_LONGEST_PROMPT:], "prompt"))
    first_label = _options_start(text)
    openings = list(_OPENING.finditer(text, 0, first_label))
    stem = text[openings[-1].end() : first_label] if openings else _without_instructions(text[:first_label])
    sentences = _SENTENCE.findall(_AFTER_OPTIONS.split(text[first_label:])[0])
    options = "".join(it for it in sentences if LABEL.match(it.lstrip()) or not _INSTRUCTION.search(it))
    brief = next(filter(_INSTRUCTION.search, _SENTENCE.findall(prompt[:200])), "")
    kind = re.search("多项选择题|多选题|不定项", brief)
    fields = {"id": 1, "stem": _OPTIONS_HEADING.sub("\n", stem + options)} | ({"type": kind[0]} if kind else {})
    return build(fields | {"subject": subject_in(brief)}, {}, need_options=True)


def _options_start(text: str) -> int:
    run = option_labels(text)
    return run[0].start if run else len(text)


def _last_part(text: str) -> str:
    """From the end of the last solved example to the final "答案："."""
    option_bs = [label.start for label in labels(text) if label.rank == 1 and label.is_likely] or [len(text)]
    answers = list(_ANSWER.finditer(text, option_bs[0]))
    solved = [answer.end() for answer in answers if answer.end() < option_bs[-1]]
    closing = answers[len(solved) :]
    if len(closing) > 1 and _STILL_ASKS.fullmatch(text, closing[0].end()):
        raise InputError("the prompt's last question has no options", "no_options")
    part = text[solved[-1] if solved else 0 : closing[0].start() if closing else None]
    if not solved:
        return part
    before_options = part[: _options_start(part)].strip()
    return part.lstrip()[before_options.find("\n\n" if "\n\n" in before_options else "\n") + 1 :]


def _without_instructions(text: str) -> str:
    sentences = _SENTENCE.findall(text)
    last = max((place for place, sentence in enumerate(sentences) if _INSTRUCTION.search(sentence)), default=-1)
    rest = "".join(sentences[last + 1 :])
    return rest if rest.strip() else re.split("[:：]", sentences[last], maxsplit=1)[-1]
