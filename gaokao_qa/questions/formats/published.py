"""The structures particular to published data sets and to question sites, turned into plain fields."""

import re
from collections.abc import Iterator
from string import ascii_uppercase as LETTERS
from typing import Any

from gaokao_qa.errors import InputError
from gaokao_qa.questions.reading import Entry
from gaokao_qa.questions.values import flag_of, text_of

_OPTION_TEXT = re.compile(
    r"(?i)(?:option|choice|answer|item)?_?(?:content|text|value|body|title|desc\w*|name|html)?|选项(?:内容)?|内容"
)
_FLAG = re.compile(r"(?i)(?:is_?)?(?:correct|right|answer|true|key)|checked|是否正确|正确")
_LETTER = re.compile(r"[A-Ja-j][.．、]?")
_GKMC_PARAGRAPHS = [f"paragraph_{letter}" for letter in "abcd"]


def flatten(fields: dict[str, Any], extra: dict[str, Any]) -> None:
    """Rewrite, in place, nested options, keys given in parts or as flags, GKMC's paragraphs and MMLU's numbered key."""
    if "options" not in fields and "A" not in fields:
        _find_options(fields, extra)
    options = fields.get("options")
    if isinstance(options, dict) and isinstance(options.get("text"), list):
        options = options["text"]
    elif isinstance(options, dict) and options and all(isinstance(flag, bool) for flag in options.values()):
        options = list(map(list, options.items()))
    _join_key(fields, options)
    if isinstance(options, list):
        fields["options"] = options = [_option(option)[0] for option in options]
        key = fields.get("answer")
        if type(key) is int and 0 <= key < min(len(options), len(LETTERS)) and str(key) not in map(text_of, options):
            fields["answer"] = LETTERS[key]
    if "competition_source_list" in extra:
        fields.setdefault("subject", "math")
    if _GKMC_PARAGRAPHS[0] in extra:
        try:
            paragraphs = {str(it["p_id"]): it["content"] for name in _GKMC_PARAGRAPHS for it in extra.pop(name, ())}
        except (KeyError, TypeError):
            raise InputError('each paragraph needs "p_id" and "content"', "bad_record") from None
        extra["paragraphs"] = paragraphs
        fields.setdefault("gold_pages", list(paragraphs))
        fields.setdefault("subject", "geography")


def _find_options(fields: dict[str, Any], extra: dict[str, Any]) -> None:
    """Some sites call the options "answers"."""
    listed = fields.get("answer")
    if isinstance(listed, list) and listed and isinstance(listed[0], dict | list):
        fields["options"] = fields.pop("answer")
    elif name := next(
        (it for it in ("answers", "answerList", "items") if isinstance(extra.get(it), list | dict)), None
    ):
        fields["options"] = extra.pop(name)


def _join_key(fields: dict[str, Any], options: Any) -> None:
    if "answer" in fields:
        return
    flagged = [name[0] for name in sorted(fields) if name.endswith("?") and flag_of(fields[name])]
    parts = [text_of(fields[name]) for name in sorted(fields) if name.startswith("key ")]
    if isinstance(options, list):
        flagged += [letter for letter, option in zip(LETTERS, options, strict=False) if _option(option)[1]]
    if flagged or parts:
        fields["answer"] = "；".join(flagged or parts)


def _option(option: Any) -> tuple[Any, bool]:
    """The text of a listed option, however it is wrapped with its letter or a flag, and whether it is the key."""
    if isinstance(option, list) and len(option) == 1:
        option = option[0]
    if isinstance(option, list) and len(option) == 2:
        first, second = option
        if isinstance(first, bool):
            return second, first
        if isinstance(second, int) and second in (0, 1) and not _LETTER.fullmatch(str(first)):
            return first, bool(second)
        return second if _LETTER.fullmatch(str(first)) else option, False
    if not isinstance(option, dict):
        return option, False
    flags = {name for name, value in option.items() if _FLAG.fullmatch(str(name)) and _is_flag(value)}
    names = [it for it in option if it not in flags and (_OPTION_TEXT.fullmatch(str(it)) or _LETTER.fullmatch(str(it)))]
    names += ["label"] * ("label" in option)
    # A letter or a serial number is the text only where nothing else can be.
    names.sort(key=lambda name: (name not in ("content", "text"), not _is_wordy(option[name])))
    return option[names[0]] if names else option, any(flag_of(option[name]) for name in flags)


def _is_flag(value: Any) -> bool:
    return str(value).lower() in ("true", "false", "0", "1", "yes", "no", "y", "n", "是", "否")


def _is_wordy(value: Any) -> bool:
    return isinstance(value, str) and not _LETTER.fullmatch(value)


def xml_root(text: str, name: str) -> Any:
    """The outermost element of an XML file."""
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        return etree.fromstring(text.strip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        reason = InputError(f"not valid XML: {error.msg}", "bad_syntax", format="XML")
        raise InputError.at(name, error.lineno or 1, reason) from None


def gkhmc_entries(root: Any) -> Iterator[Entry]:
    """The questions of GKHMC's XML."""
    for place, question in enumerate(root.iter("question")):
        candidates = list(question.iter("candidate"))
        record = {
            "id": f"gkhmc-{question.get('id', place)}",
            "subject": "history",
            "type": (question.findtext("questiontype/type") or "").strip().removesuffix("Question"),
            "stem": question.findtext("description"),
            "options": [candidate.text for candidate in candidates],
            "answer": [letter for letter, it in zip(LETTERS, candidates, strict=False) if it.get("value") == "1"],
        }
        yield Entry(question.sourceline, record)
