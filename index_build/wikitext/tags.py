"""Comments, extension tags and HTML."""

import re

from index_build.wikitext.marks import LINE_BREAK

_DROPPED = "ref|references|gallery|imagemap|timeline|score|graph|mapframe|maplink|templatestyles|templatedata|style|"
_DROPPED += "script|includeonly|inputbox|categorytree|hiero|indicator|rp|rt"
_LITERAL = "nowiki|math|chem|ce|pre|source|syntaxhighlight"
_BLOCK = "br|p|li|tr|dd|dt|hr|h[1-6]|blockquote|caption"
_INLINE = (
    "span|div|font|small|big|b|i|u|s|em|strong|center|sup|sub|code|tt|kbd|var|samp|cite|abbr|q|del|ins|strike|poem|"
)
_INLINE += "ul|ol|dl|table|tbody|thead|td|th|ruby|rb|bdi|bdo|dfn|mark|time|wbr|noinclude|onlyinclude|section|translate"

# An element's content stops at the next tag of the same name, so an unclosed one is not searched for twice.
_ELEMENT = re.compile(
    rf"<(?:!--(?:[^-]++|-(?!->))*+(?:-->)?"
    rf"|({_DROPPED}|{_LITERAL})\b[^<>]*+>(?:(?<=/>)|((?:[^<]++|<(?!/?\1\b))*+)</\1\s*>))",
    re.I,
)
_TAG = re.compile(rf"<(?:/?({_BLOCK})|(/t[dh])|/?(?:{_INLINE}|{_DROPPED}|{_LITERAL}))(?:[\s/][^<>]*+)?>", re.I)
_POWER = re.compile(r"<sup>([-−+]?\d{1,3})</sup>")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_AS_ENTITIES = {ord(char): f"&#{ord(char)};" for char in "[]{}|<>'=*#:;_"}
_LITERAL_NAMES = frozenset(_LITERAL.split("|"))


def strip_tags(text: str) -> str:
    """Drop comments, references and tags; the content of <nowiki> and <math> is shielded from later passes."""
    text = _ELEMENT.sub(_element, text)
    text = _POWER.sub(lambda power: power[1].translate(_RAISED), text)  # 10<sup>3</sup> is not 103
    return _TAG.sub(lambda tag: LINE_BREAK if tag[1] else " " if tag[2] else "", text)


def _element(match: re.Match[str]) -> str:
    return match[2].translate(_AS_ENTITIES) if match[2] and match[1].lower() in _LITERAL_NAMES else ""
