"""One spelling for what converters and question sites write in several."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from string import ascii_uppercase as LETTERS
from typing import Any

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\xad")) | {0xA0: " ", 0x0B: "\n", 0x2028: "\n"}
# Some PDF fonts give a radical's code for the character that looks the same.
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)} | str.maketrans(
    "⺟⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳⼾", "母民西见角贝车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟户"
)
_REPLACED = _INVISIBLE | _RADICALS
_ODD = re.compile(f"[{''.join(map(chr, _REPLACED))}]")
_MAY_CHANGE = re.compile(
    r"[$\\\[［*√✓✔×○◯□☐✅\U0001f300-\U0001faff]|【选项|菁优|解析|详解|\d +[\d.．、]"
    r"|[选题][)）】]|答案】|[(的]答案|^(?:.、\s?\d|[★☆]|[(（【]\d{4}|[A-H]{1,4}\s+\d)"
)
_GROUP_KEYS = r"(?:\d{1,3}[.．、] ?[A-H]{1,4}\s*+){2,9}"
_MOST_FORM_OPTIONS = 8
_FORM_TYPE = re.compile(r"[^\d\s.．、] ?\[(?:单选|多选|判断)题\] ?\*? *$")
_FIRST_OPTION = re.compile(r"\s*[○◯□☐]? ?[(（]?A[.．、)）]")
_AFTER_FORM_OPTIONS = re.compile(
    rf"\s*$|\d{{1,3}}[.．、](?!\d)|{_FIRST_OPTION.pattern}|.{{0,3}}(?:答案|解析)[:：】]|.*\[..题\]"
)


def _numbered_truths(run: re.Match[str]) -> str:
    first, last, truths = int(run[1]), int(run[2]), run[3].replace(" ", "")
    if len(truths) != last - first + 1:
        return run[0]
    return "\n".join(f"{number}. {truth}" for number, truth in enumerate(truths, first)) + "\n"


_REWRITES: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"菁优网版权所有|\[来源[:：][^\]\n]{0,24}\]", ""),
        # labels in LaTeX, from formula recognisers
        (r"\$ ?(?:\\(?:math|text)[a-z]* ?\{ ?([A-H]) ?\}|([A-H])) ?\$(?=[.．、] ?[^$\s]|[.．] \$)(?!、)", r"\1\2"),
        (r"\$? ?\\(?:math|text)[a-z]* ?\{ ?([A-H]) ?(?:([.．]) ?\}|\} ?([.．])) ?\$?", r" \1\2\3 "),
        # a number spaced out by a PDF converter
        (r"(?m)^ *(\d) {1,12}(\d)? {0,12}([.．、])(?!\d)", r"\1\2\3"),
        (r"(?<=[^\d\s图表] )(\d) {1,4}(\d) {0,4}([.．])(?!\d)", r"\1\2\3"),
        # a key that opens its explanation: "C　[理由]", "3．C【解析】"
        (
            r"(?m)^(\d{1,3}[.．、] ?)?([A-H]{1,4})[ \u3000\t]*+[\[［](?=[^\]\n]{6})(.*?)[\]］]?$",
            r"\1【答案】\2【解析】\3",
        ),
        (r"(?m)^([A-H]{1,4})[ \u3000\t.．]*+(?=[【\[]?(?:解析|详解)[】\]:：])", r"【答案】\1 "),
        # and the keys of a group that open theirs: "3．B　4.A　[理由]", "【解析】3选B，4选A。理由"
        (rf"(?m)^({_GROUP_KEYS})(?:[\[［](?!解析)(.*?)[\]］]?|[【\[]?解析[】\]:：](.*))$", r"\1\n【解析】\2\3"),
        (
            r"(?m)^[【\[]?解析[】\]:：]\s*+((?:\d{1,3}选[A-H]{1,4}[，,；;。 ]*+){2,9})",
            lambda keys: keys[1].replace("选", ".") + "\n【解析】",
        ),
        # keys under their section's numeral, or under 学科网's tags
        (r"^[一二三四五六]、\s?(?=\d{1,3}(?:[.．、](?!\d)|[-~～—]\d{1,3}[\s:：.．、]*+[A-H√×]))", ""),
        (r"^【(\d{1,3})题答案】", r"\1. "),
        (r"^【\d{1,3}[-~～]\d{1,3}题答案】", ""),
        (r"(?<!\S)(\d{1,3})[-~～—](\d{1,3})[\s:：.．、]*+([√×][√× ]++)", _numbered_truths),
        # a type before the number, as 菁优网 has it, or after the stem, as 问卷星 does
        (r"^([(（【](?:[单多双]选题?|判断题|填空题)[)）】]) ?(\d{1,3}[.．、])(?!\d\D)", r"\2\1"),
        (r"^(\d{1,3}[.．、])(.*)(\[(?:单选|多选|判断|填空|简答)题\]) ?\*? *$", r"\1\3\2"),
        (
            r"^([★☆]++|[(（【]\d{4}[^)）】]{0,24}[)）】]) ?(\d{1,3}[.．、])(?!\d\D)",
            r"\2\1",
        ),  # so may a star or a source
        (r"^([A-H]{1,4})\s++(\d{1,3}[.．、].*[(（]\s*+[)）])$", r"\2\1"),  # or the key
        # what an online test shows: buttons, the key of a blank, and the student's own answer
        (r"^[○◯□☐] ?(?=[A-H][.．、])", ""),
        (r"^_{3,}+\(答案[:：](.*)\)$", r"【答案】\1"),
        (r"[我你您]的答案[:：](?=\s*+(?:[A-H√×对错]|正确|错误|$)).{0,300}?(?=(?:正确|参考|标准)答案|$)", ""),
        (r"^[✅\U0001f300-\U0001faff]\ufe0f? ?(?=.{0,2}(?:答案|解析|考点))", ""),
        (r"(?m)^[*√✓✔]([A-H][.．、].*)", r"\1√"),
        (r"【选项】(?!无$)", ""),
        (r"(?m)^(?:- )?\[([ xX])\] ([A-H][.．、].*)", lambda box: box[2] + "√" * (box[1] != " ")),
    ]
]


def respelt(text: str) -> str:
    """A line without invisible characters and watermarks, and with its number, labels and key as they are usually."""
    if _ODD.search(text):
        text = text.translate(_REPLACED)
    if _MAY_CHANGE.search(text):
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
    return text


def with_form_labels(texts: Iterable[str]) -> Iterator[str]:
    """The lines, with letters before the options that 问卷星 lists bare under a stem that ends in [单选题]."""
    bare: list[str] | None = None  # the lines under such a stem
    for text in [*texts, ""]:
        if bare is not None and not _AFTER_FORM_OPTIONS.match(text):
            bare.append(text)
            continue
        if bare and 1 < len(bare) <= _MOST_FORM_OPTIONS and not _FIRST_OPTION.match(text):
            bare = [f"{letter}. {option.lstrip('○◯□☐ ')}" for letter, option in zip(LETTERS, bare, strict=False)]
        yield from bare or ()
        bare = [] if "题]" in text and _FORM_TYPE.search(text[-20:]) else None
        yield text
