"""Expands templates from the inside out."""

import re
from functools import lru_cache

from index_build.wikitext import known_templates as known
from index_build.wikitext.known_templates import Arguments, Rule, rule_for, wrapped_words
from index_build.wikitext.marks import LINE_BREAK, TABLE_END, TABLE_START

MAX_DEPTH = 16
_LONGEST_NAME = 80
_NEARBY = 8  # characters
_KINDS = {  # of two that match, the first
    "disambiguation": known.DISAMBIGUATION,
    "infobox": known.INFOBOX,
    "conversions": re.compile(r"noteta(?:-lite|/lua)?|ta|[全标標][文题題]字[词詞][转轉][换換]"),
    "title": re.compile(r"(?:full|base|sub|root)?pagename(?:base)?|[页頁]面?名[称稱]?"),
    "silent": known.SILENT,
    "qualified disambiguation": known.QUALIFIED_DISAMBIGUATION,
}
_QUALIFIER = re.compile(r" \([^()]*\)$")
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

    def __init__(self, title: str = "") -> None:
        self._title = title
        self.facts: list[str] = []
        self.conversions: list[str] = []  # the arguments of NoteTA
        self.dropped: list[str] = []  # unknown templates that may have shown something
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
        if not isinstance(kind, str):
            return _as_value(kind(_arguments(body)))
        if kind == "disambiguation" or (kind == "qualified disambiguation" and not _is_inline(match)):
            self.is_disambiguation = True
        elif kind == "infobox":
            self.facts += _facts(_arguments(body))
        elif kind == "conversions":
            self.conversions += body.split("|")
        elif kind == "title":
            return _as_value(_QUALIFIER.sub("", self._title) if _name(match[1]) == "pagenamebase" else self._title)
        elif (start := body.find(TABLE_START)) >= 0:  # a wrapper may hold a whole table
            return body[start : body.rfind(TABLE_END) + 1]
        elif kind == "unknown":
            return self._unknown(match)
        return ""

    def _unknown(self, match: re.Match[str]) -> str:
        """In a sentence it is taken to wrap words; on a line of its own, to be a box or a banner."""
        is_inline = _is_inline(match)
        words = wrapped_words(_arguments(match[2])) if is_inline else ""
        if not words and (is_inline or match[2]):
            self.dropped.append(_name(match[1]))
        return _as_value(words)


def _as_value(text: str) -> str:
    return text.replace("=", "&#61;")  # not a name in an enclosing template


def _is_inline(match: re.Match[str]) -> bool:
    """Whether a template's neighbour on its line is anything but another template."""
    before = match.string[max(0, match.start() - _NEARBY) : match.start()].rstrip(" \t")
    after = match.string[match.end() : match.end() + _NEARBY].lstrip(" \t")
    return before[-1:] not in "\n}" or after[:1] not in "\n{"


def _name(written: str) -> str:
    return " ".join(written.replace("_", " ").lower().split()).removeprefix("template:").removeprefix("模板:")


@lru_cache(4096)
def _classify(written: str) -> Rule | str:
    name = _name(written)
    if name.startswith("formatnum:"):
        return lambda _: written.partition(":")[2].strip()
    if len(name) > _LONGEST_NAME:
        return "silent"
    return rule_for(name) or next((kind for kind, names in _KINDS.items() if names.fullmatch(name)), "unknown")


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
