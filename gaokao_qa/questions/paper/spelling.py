"""One spelling for what converters and question sites write in several."""

import re
import unicodedata
from typing import Any

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\xad")) | {0xA0: " ", 0x0B: "\n", 0x2028: "\n"}
# Some PDF fonts give a radical's code for the character that looks the same.
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)} | str.maketrans(
    "⺟⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳⼾", "母民西见角贝车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟户"
)
_REPLACED = _INVISIBLE | _RADICALS
_ODD = re.compile(f"[{''.join(map(chr, _REPLACED))}]")
_MAY_CHANGE = re.compile(r"[$\\\[［*√✓✔]|【选项|菁优|解析|详解|\d +[\d.．、]")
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
