"""Moodle's two formats for questions, GIFT and Moodle XML, as records."""

import re
from collections.abc import Iterator
from string import ascii_uppercase as LETTERS
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.html import without_markup
from gaokao_qa.questions.reading import Entry
from gaokao_qa.questions.values import number_of

# While a text is cut up, each escaped sign stands as a private-use character.
_SIGNS = "~=#{}:\\n"
_HIDE = {sign: chr(0x100000 + place) for place, sign in enumerate(_SIGNS)}
_SHOW = {ord(hidden): "\n" if sign == "n" else sign for sign, hidden in _HIDE.items()}
_ESCAPED = re.compile(rf"\\([{re.escape(_SIGNS)}])")
_GIFT = re.compile(
    r"(?m)^\$CATEGORY:|^::[^\n]{0,200}?::|(?<![\w\\^}])\{\s*+[=~][^{}]*?[^\\{}][=~]|\{\s*+[=~]\S[^{}]*?\s[=~]\S"
)
_ASIDE = re.compile(r"(?m)^[ \t]*+(?://.*+|\$CATEGORY:(?P<category>.*+))")
_PARAGRAPH = re.compile(r"(?m)^[ \t]*+\S.*+(?:(?<!\})\n[ \t]*+\S.*+)*+")  # up to a blank line, or a closing brace
_QUESTION = re.compile(r"(?s)\s*+(?>::(?P<name>.*?)::|)(?P<before>[^{}]*+)\{(?P<answers>[^{}]*+)\}(?P<after>[^{}]*+)")
_ANSWER = re.compile(r"(?P<sign>[=~])\s*+(?:%(?P<weight>-?\d+(?:\.\d+)?)%)?(?P<text>[^=~#]*+)(?:#[^=~]*+)?")
_FORMAT = re.compile(r"\s*+\[(html|moodle|plain|markdown)\]")
_TRUTH = {"T": "正确", "TRUE": "正确", "F": "错误", "FALSE": "错误"}


def is_gift(text: str) -> bool:
    """Whether a text has GIFT's titles, or its answers in braces."""
    return "{" in text and bool(_GIFT.search(text[:20_000]))


def gift_entries(text: str) -> Iterator[Entry]:
    """A record for each question. Blank lines part them."""
    text = _ESCAPED.sub(lambda escaped: _HIDE[escaped[1]], text)
    line, counted, category = 1, 0, ""
    for paragraph in _PARAGRAPH.finditer(text):
        line, counted = line + text.count("\n", counted, paragraph.start()), paragraph.start()
        for aside in _ASIDE.finditer(paragraph[0]):
            category = aside["category"] or category
        body = _ASIDE.sub("", paragraph[0]).strip()
        if found := _QUESTION.fullmatch(body):
            record = _gift_record(found) | {"topic": category.rpartition("/")[2].strip()}
            yield Entry(line, record, category, is_open="options" not in record)
        elif "{" in body or "}" in body:
            reason = "not valid GIFT: expected one pair of braces, and a blank line before the next question"
            yield Entry(line, InputError(reason, "bad_syntax", format="GIFT"))
        elif body:
            yield Entry.left_out(line, _shown(body))


def _shown(text: str) -> str:
    marked = _FORMAT.match(text)
    text = text[marked.end() if marked else 0 :].translate(_SHOW).strip()
    return without_markup(f"<div>{text}</div>" if marked and marked[1] == "html" else text)


def _gift_record(found: re.Match[str]) -> dict[str, Any]:
    answers, _, explanation = found["answers"].strip().partition("####")
    stem = found["before"] + (f"（ ）{found['after']}" if found["after"].strip() else "")
    name = _shown(found["name"] or "")
    record: dict[str, Any] = {"stem": _shown(stem) or name, "explanation": _shown(explanation)}
    listed = [] if answers.startswith("#") else list(_ANSWER.finditer(answers))
    if not any(it["sign"] == "~" for it in listed):
        given = answers.lstrip("#").partition("#")[0].strip()
        return record | {"answer": _TRUTH.get(given) or "；".join(_shown(it["text"]) for it in listed) or _shown(given)}
    weights = [float(it["weight"] or (100 if it["sign"] == "=" else 0)) for it in listed]
    return record | _choices([_shown(it["text"]) for it in listed], weights)


def _choices(options: list[str], weights: list[float]) -> dict[str, Any]:
    """Beside an option that earns full marks, one that earns a part is wrong. Without one, the parts add up."""
    is_single = max(weights, default=0) >= 100
    right = [weight >= 100 if is_single else weight > 0 for weight in weights]
    key = "".join(letter for letter, is_right in zip(LETTERS, right, strict=False) if is_right)
    return {"options": options, "answer": key} | ({"multi_select": True} if key and not is_single else {})


def quiz_entries(quiz: Any) -> Iterator[Entry]:
    """The questions under the <quiz> of a Moodle XML file."""

    def text(element: Any, path: str) -> str:
        return without_markup(f"<div>{element.findtext(path) or ''}</div>")

    for question in quiz.iterfind("question"):
        if question.get("type") in ("category", "description"):
            continue
        record: dict[str, Any] = {"stem": text(question, "questiontext/text")}
        record["explanation"] = text(question, "generalfeedback/text")
        answers = [(text(it, "text"), number_of(it.get("fraction")) or 0) for it in question.iterfind("answer")]
        if question.get("type") == "multichoice":
            record |= _choices([option for option, _ in answers], [weight for _, weight in answers])
        else:
            record["answer"] = "；".join(answer for answer, weight in answers if weight > 0)
        yield Entry(question.sourceline, record, is_open="options" not in record)
