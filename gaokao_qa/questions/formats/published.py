"""The structures particular to published data sets, turned into plain fields."""

from collections.abc import Iterator
from string import ascii_uppercase as LETTERS
from typing import Any, cast

from gaokao_qa.errors import InputError
from gaokao_qa.questions.reading import Entry
from gaokao_qa.questions.values import text_of

_OPTION_TEXTS = ("content", "text", "value")
_GKMC_PARAGRAPHS = [f"paragraph_{letter}" for letter in "abcd"]


def flatten(fields: dict[str, Any], extra: dict[str, Any]) -> None:
    """Rewrite, in place, TAL-SCQ5K's nested options, GKMC's paragraphs and MMLU's numbered key."""
    options = fields.get("options")
    if isinstance(options, dict) and isinstance(options.get("text"), list):
        options = options["text"]
    if isinstance(options, list):
        fields["options"] = options = [_option_text(option) for option in options]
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


def _option_text(option: Any) -> Any:
    if isinstance(option, list) and len(option) == 1:
        option = option[0]
    if isinstance(option, dict):
        return next((option[name] for name in _OPTION_TEXTS if name in option), option)
    return option


def gkhmc_entries(text: str, name: str) -> Iterator[Entry]:
    """The questions of GKHMC's XML."""
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(text.strip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        reason = InputError(f"not valid XML: {error.msg}", "bad_syntax", format="XML")
        raise InputError.at(name, error.lineno or 1, reason) from None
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
        yield Entry(cast(int, question.sourceline), record)
