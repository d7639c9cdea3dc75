"""Expands templates from the inside out."""

import re
from functools import lru_cache

from index_build.wikitext.known_templates import DISAMBIGUATION, INFOBOX, Arguments, Rule, rule_for
from index_build.wikitext.marks import LINE_BREAK, TABLE_END, TABLE_START

MAX_DEPTH = 16
_INNERMOST = re.compile(r"\{\{(?!\{)([^{}|]*+)((?:[^{}]++|\{(?!\{)|\}(?!\}))*+)\}\}")
_UNCLOSED = re.compile(r"\{\{+[^{}|\n]{0,40}\||\{\{+|\}\}+")
_NAME = re.compile(r"\s*([\w -]{1,40}+)\s*=")
_LAYOUT_FIELD = re.compile(
    r"image|img|photo|logo|map|flag|symbol|signature|caption|size|width|height_px|style|colou?r|class$|align|alt$|"
    r"embed|module|pushpin|coord|^lat[dms_]|^long?[dms_]|website|url|footnote|ref$|[图圖]|[网網][站址]|[签簽]名|[颜顏]色"
)
_FILE_OR_FLAG = re.compile(r"(?i).*\.(?:jpe?g|png|svg|gif|tiff?|og[ga]|webp)|\d+px|yes|no|y|n|true|false")
_ITEM_BREAK = re.compile(rf"[{LINE_BREAK}\n][\s*#:;{LINE_BREAK}]*+")
_FIELD_NAMES = {
    "name": "名称",
    "date": "日期",
    "place": "地点",
    "location": "地点",
    "result": "结果",
    "capital": "首都",
    "birth_date": "出生",
    "death_date": "逝世",
    "birth_place": "出生地",
    "death_place": "逝世地",
    "predecessor": "前任",
    "successor": "继任",
    "combatant": "参战方",
    "commander": "指挥官",
    "author": "作者",
    "founder": "创始人",
    "population": "人口",
    "area": "面积",
    "year_start": "始于",
    "year_end": "止于",
}


class Expander:
    """Expands one page's templates, and keeps what they say about the page."""

    def __init__(self) -> None:
        self.facts: list[str] = []
        self.is_disambiguation = False
        self.unclosed = 0

    def expand(self, text: str) -> str:
        """The text with each template replaced by what it shows."""
        for _ in range(MAX_DEPTH):
            text, found = _INNERMOST.subn(self._shown, text)
            if not found:
                break
        self.unclosed = text.count("{{")
        return _UNCLOSED.sub("", text) if self.unclosed or "}}" in text else text

    def _shown(self, match: re.Match[str]) -> str:
        kind, body = _classify(match[1]), match[2]
        if kind is None:  # a wrapper may hold a whole table
            start = body.find(TABLE_START)
            return "" if start < 0 else body[start : body.rfind(TABLE_END) + 1]
        if kind == "disambiguation":
            self.is_disambiguation = True
        elif kind == "infobox":
            self.facts += _facts(_arguments(body))
        elif not isinstance(kind, str):
            return kind(_arguments(body)).replace("=", "&#61;")  # not a name in an enclosing template
        return ""


@lru_cache(4096)
def _classify(written: str) -> Rule | str | None:
    name = " ".join(written.replace("_", " ").lower().split()).removeprefix("template:").removeprefix("模板:")
    if name.startswith("formatnum:"):
        return lambda _: written.partition(":")[2].strip()
    if len(name) > 80:
        return None
    if DISAMBIGUATION.fullmatch(name):
        return "disambiguation"
    return "infobox" if INFOBOX.fullmatch(name) else rule_for(name)


def _arguments(body: str) -> Arguments:
    arguments, position = {}, 0
    for part in body.split("|")[1:]:
        if "=" in part and (name := _NAME.match(part)):
            arguments[name[1].strip().lower()] = part[name.end() :].strip()
        else:
            position += 1
            arguments[str(position)] = part.strip()
    return arguments


def _facts(arguments: Arguments) -> list[str]:
    """An infobox's fields as "name：value", without those that only lay it out."""
    facts = []
    for name, value in arguments.items():
        if value and not (name.isdigit() or _LAYOUT_FIELD.search(name) or _FILE_OR_FLAG.fullmatch(value)):
            items = "、".join(filter(None, map(str.strip, _ITEM_BREAK.split("\n" + value))))
            facts.append(f"{_FIELD_NAMES.get(name.rstrip('0123456789'), name.replace('_', ' '))}：{items}")
    return facts
