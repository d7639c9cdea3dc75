"""One record, whatever file it came from, as a Question; and back."""

import dataclasses
import json
import re
from collections.abc import Callable, Mapping
from string import ascii_uppercase as LETTERS
from typing import Any

from gaokao_qa.common.subjects import subject_in
from gaokao_qa.errors import InputError
from gaokao_qa.questions import values
from gaokao_qa.questions.cues import is_multi_select, is_open_type, needs_figure
from gaokao_qa.questions.formats.document import picture_from_uri, picture_uri
from gaokao_qa.questions.paper.notes import concluded_key, split_notes, split_prefixes, split_ticks, split_typed_key
from gaokao_qa.questions.paper.options import cut_options, split_options, with_first_label_apart, without_labels
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS, Picture, Question, too_long
from gaokao_qa.questions.values import text_of
from gaokao_qa.syllabus import lesson_named

Report = Callable[[InputError], None]
NO_OPTIONS = "无"
LIST_SEPARATORS = {"gold_pages": ";；|\n", "knowledge_points": ",，;；、|\n"}
_PICTURE_FIELD = re.compile(
    r"(?i)(?:question_?)?(?:pic(?:ture)?|im(?:age|g)|figure)s?(?:_?(?:url|path|file)s?|_?\d)?"
    r"|(?:题[目干]|试题)?图片.{0,2}|[配附插题]图"
)
_ONLY_KEYS = re.compile(r"(?=.*[A-H])[A-H\W\d]+", re.S)  # of several parts, as in 1. C 2. D
_AS_TEXT = json.JSONEncoder(ensure_ascii=False, skipkeys=True, default=str)
_EXTRAS: dict[str, Callable[[Any], Any]] = {
    "grade": values.amount_of,
    "points": values.amount_of,
    "minutes": values.amount_of,
    "responses": values.count_of,
    "correct_rate": values.rate_of,
    "theme": text_of,
    "equation": text_of,
    "source": lambda value: value,
}


class NoChoiceQuestion(InputError):
    """Options were needed, and the record's type says that it has none."""


def check_length(*texts: str) -> None:
    """Refuse a question that is too long to be one."""
    if sum(map(len, texts)) > MAX_QUESTION_CHARACTERS:
        raise too_long("the question")


def build(
    fields: dict[str, Any],
    extra: dict[str, Any],
    need_options: bool,
    *,
    numbered: bool = True,
    report: Report | None = None,
) -> Question:
    """The question of a record whose fields go by their own names. With `report`, a bad key costs only the key."""
    passage = text_of(fields.get("passage"))
    if passage and text_of(fields.get("stem")).startswith(f"{passage}\n"):
        fields = fields | {"stem": text_of(fields["stem"]).removeprefix(passage)}
    stem, options, notes = _read_text(fields, need_options, numbered)
    fields = notes | fields
    if passage:
        stem, passage = f"{passage}\n{stem}".strip(), passage if stem else ""
    if need_options and not options and is_open_type(fields.get("type")):
        raise NoChoiceQuestion("no options found, as it is no choice question", "no_options")
    _check(stem, options, need_options)
    _check_characters([fields, extra])
    number = _id_of(fields["id"])
    subject, kind, group, topic, explanation, lesson = (
        text_of(fields.get(name)) or None for name in ("subject", "type", "set", "topic", "explanation", "lesson")
    )
    known_lesson = lesson_named(lesson) if lesson else None
    difficulty = values.difficulty_of(fields["difficulty"]) if "difficulty" in fields else None
    extra = extra | _other_fields(fields, difficulty)
    lists = {name: values.items_of(fields[name], marks) for name, marks in LIST_SEPARATORS.items() if name in fields}
    try:
        key = values.key_of(fields.get("answer"), options)
    except InputError as error:
        if report is None:
            raise
        key, extra["unread_key"] = None, text_of(fields["answer"])
        report(error)
    if key and options and not explanation:
        explanation = _reason_in(text_of(fields["answer"]), options)
    return Question(
        stem,
        options,
        id=number,
        answer=key,
        subject=subject and (subject_in(subject) or subject),
        set=group,
        type=kind,
        gold_pages=lists.get("gold_pages", ()),
        explanation=explanation,
        topic=topic,
        knowledge_points=lists.get("knowledge_points", ()),
        difficulty=difficulty,
        needs_figure=_flag(fields, "needs_figure", lambda: "pictures" in fields or _needs_figure(stem, options, extra)),
        multi_select=_flag(fields, "multi_select", lambda: is_multi_select(stem, kind)),
        extra=extra,
        lesson=known_lesson.id if known_lesson else lesson,
        pictures=_pictures(fields),
        passage=passage,
    )


def _id_of(given: object) -> str | int:
    if isinstance(given, float) and given.is_integer():
        return int(given)
    if not isinstance(given, str | int) or isinstance(given, bool):
        raise InputError("the id must be a string or a whole number", "bad_record")
    return given


def _other_fields(fields: dict[str, Any], difficulty: float | None) -> dict[str, Any]:
    """What a question keeps in `extra`: known fields that it has no place for, and a difficulty that is no number."""
    found = {name: _EXTRAS[name](value) for name, value in fields.items() if name in _EXTRAS}
    if difficulty is None and "difficulty" in fields:
        found["difficulty"] = text_of(fields["difficulty"])
    if "extra" in fields:
        given = values.json_in(fields["extra"], "{")
        found |= given if isinstance(given, dict) else {"extra": given}
    return found


def _flag(fields: dict[str, Any], name: str, implied: Callable[[], bool]) -> bool:
    """A yes or no that a record states, or else the one that its wording implies."""
    return implied() if fields.get(name) is None else values.flag_of(fields[name])


def _reason_in(answer: str, options: dict[str, str]) -> str | None:
    """The sentence that follows the letter in a key such as "B 因为…。"."""
    letters, rest = values.split_key(answer)
    if not letters or not rest.endswith("。") or any(rest[:-1] in option for option in options.values()):
        return None
    return rest.removeprefix("解析").strip()


def _pictures(fields: dict[str, Any]) -> tuple[Picture, ...]:
    parts = sorted(name for name in fields if name.startswith("pictures"))
    return tuple(map(picture_from_uri, "".join(text_of(fields[name]).strip("#") for name in parts).split()))


def _needs_figure(stem: str, options: dict[str, str], extra: dict[str, Any]) -> bool:
    """By its wording, or because a field names its picture's file."""
    named = (value for name, value in extra.items() if _PICTURE_FIELD.fullmatch(str(name)))
    return needs_figure(stem, options) or any(value and not values.is_blank(value) for value in named)


def _read_text(
    fields: dict[str, Any], need_options: bool, numbered: bool
) -> tuple[str, dict[str, str], dict[str, Any]]:
    """The stem, the options, and the fields that were typed among them."""
    if fields.get("options") == NO_OPTIONS:
        fields = fields | {"options": {}}
    text, options = text_of(fields.get("stem")), _listed_options(fields)
    check_length(text, *options.values())
    body, notes = split_notes(text)
    has_open_key = not need_options and "answer" in fields and not values.split_key(text_of(fields["answer"]))[0]
    is_running_text = not options and fields.get("options") != {} and not (has_open_key or is_essay(notes | fields))
    body, prefixes = split_prefixes(body.strip(), numbered=numbered and is_running_text)
    if is_running_text:
        is_choice = re.fullmatch("[A-D]{1,4}", text_of((notes | fields).get("answer")))
        stem, options, misordered = cut_options(body)
        if is_choice and not options:
            stem, options, misordered = cut_options(with_first_label_apart(body))
        if misordered:
            raise InputError(
                f"the options are labelled {', '.join(misordered[:12])}; they must run A, B, C, ...", "option_letters"
            )
        body = stem if options else body
    elif options:
        last = next(reversed(options))
        option, last_notes = split_notes(options[last])
        if "answer" in last_notes or "explanation" in last_notes:
            options[last], notes = option.strip(), notes | last_notes
    if options:
        body, typed = split_typed_key(body, options)
        options, ticked = split_ticks(options)
        if key := notes.get("answer") or typed or ticked or concluded_key(notes.get("explanation", "")):
            notes["answer"] = key
    return body, options, prefixes | notes


def is_essay(fields: Mapping[str, Any]) -> bool:
    """Whether a record's type and key both show that capitals in its text are no options."""
    if "type" not in fields or not is_open_type(fields["type"]):
        return False
    key = text_of(fields.get("answer"))
    may_name_an_option = _ONLY_KEYS.fullmatch(key) or values.split_key(key)[0] or values.truth_of(key) is not None
    return bool(key) and not may_name_an_option


def _listed_options(fields: dict[str, Any]) -> dict[str, str]:
    given = fields.get("options") or {name: value for name, value in fields.items() if len(name) == 1}
    if isinstance(given, str):
        check_length(given)
        given = split_options(given)[1] or values.options_of(given)
    if isinstance(given, Mapping):
        given = {
            label if label in LETTERS else values.split_key(str(label))[0] or label: given[label] for label in given
        }
        if given.keys() != set(LETTERS[: len(given)]):
            raise InputError(
                f"the options must run A, B, C, ... without a gap, not {', '.join(map(str, given))[:40]}",
                "option_letters",
            )
        given = [given[letter] for letter in LETTERS[: len(given)]]
    if not isinstance(given, list | tuple) or len(given) > len(LETTERS):
        raise InputError(f"the options must be a list or an object, of at most {len(LETTERS)}", "bad_record")
    texts = list(map(text_of, given))
    while texts and not texts[-1] and len(texts) > 4:
        texts.pop()
    return dict(zip(LETTERS, without_labels(texts), strict=False))


def _check(stem: str, options: dict[str, str], need_options: bool) -> None:
    check_length(stem, *options.values())
    if not stem:
        raise InputError('no stem: expected text before the options, or a field such as "stem" or 题干', "no_stem")
    if need_options and len(options) < 2:
        raise InputError(
            f"{'only one option' if options else 'no options'} found; label at least two, as A. and B.", "no_options"
        )
    if not all(options.values()):
        raise InputError(
            f"option {next(letter for letter, text in options.items() if not text)} is empty", "empty_option"
        )


def _check_characters(record: object) -> None:
    """JSON can spell half a character, which no output could then hold."""
    try:
        _AS_TEXT.encode(record).encode()
    except UnicodeEncodeError:
        raise InputError(
            "the text holds half of a surrogate pair",
            "broken_character",
            advice="文字中有残缺的字符，请删去后重新输入。",
        ) from None


def to_record(question: Question) -> dict[str, Any]:
    """A question as a JSON object that reads back equal. Fields that say nothing are left out."""
    implied = {
        "needs_figure": bool(question.pictures) or _needs_figure(question.stem, question.options, question.extra),
        "multi_select": is_multi_select(question.stem, question.type),
    }
    options, texts = dict(question.options), [text for _, text in sorted(question.options.items())]
    if without_labels(texts) != texts:  # "A、B两地" would lose its first word unless a label goes before it
        options = {letter: f"{letter}. {text}" for letter, text in options.items()}
    record: dict[str, Any] = {"id": question.id, "stem": question.stem, "options": options}
    for field in dataclasses.fields(question):
        value = getattr(question, field.name)
        is_empty = value in (None, "", (), {}) or (value is False and not implied[field.name])
        if field.name not in record and not is_empty:
            record[field.name] = list(value) if isinstance(value, tuple) else value
    if question.pictures:
        record["pictures"] = list(map(picture_uri, question.pictures))
    if question.own_stem == question.stem:  # the stem was edited since
        record.pop("passage", None)
    return record
