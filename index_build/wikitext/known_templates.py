"""What the templates that carry facts show. A dump does not expand them."""

import re
from collections.abc import Callable

from gaokao_qa.text import HAN
from index_build.wikitext.variants import PREFERRED

Arguments = dict[str, str]  # unnamed arguments are "1", "2", ...
Rule = Callable[[Arguments], str]

_SUBJECTS = "人名|地名|姓氏|字母|数字|數字|[学學]校|道路|[车車]站|物[种種]|化[学學]|[数數][学學]|[舰艦][船名]"
DISAMBIGUATION = re.compile(
    r"(?:disamb|disambig|disambiguation)(?:-cleanup| cleanup| page)?|"
    r"(?:geo|hn|road|school|chem|math|number)dis|dab|aimai|"
    rf"(?:{_SUBJECTS})?(?:消除?歧[义義]|分歧[义義]?)[页頁]?面?"
)
# Other kinds of disambiguation page. These count only on a line of their own, as tags in a sentence are named alike.
QUALIFIED_DISAMBIGUATION = re.compile(r"[\w ]*[ -]disambig(?:uation)?|disambig-\w+|\w+消歧[义義][页頁]?")
# Notes, citations, hatnotes, maintenance tags, icons and layout: nothing in them is the article's own words.
SILENT = re.compile(
    r"(?:需要?|待|[请請]求?|[链鏈连連][接结結]|主[从從]|[独獨]立|平等).*|.*needed|needs? .*|r (?:from|to) .*|dn|"
    r"#.*|defaultsort:.*|displaytitle:.*|(?:cite|citation|harv|sfn|efn|ref|note|footnote|div col).*|"
    r"col(?:-.*|begin|end)|r|rp|"
    r"[注註](?:[释釋解脚腳])?|[脚腳备備][注註]|[参參][见見看考阅閱].*|[主详詳](?:[条條]目|[见見])|"
    r"(?:main|see|further|about|other ?uses|distinguish|redirect|hatnote|dablink|portal|sister|commons|wik).*|for\d?|"
    r"(?:flagicon|flagdeco|coord|anchor|audio|listen|file|image|multiple image|legend|location map|webarchive).*|"
    r"dead ?link|wayback|expand.*|.*stub|.*小作品|.*[锚錨][点點]?|clear|-|toc.*|pp-.*|authority control|shortcut|dmoz"
)
INFOBOX = re.compile(
    r".*(?:infobox|[信资資][息讯訊]框|taxobox|speciesbox|chembox|drugbox|geobox|elementbox|battlebox).*"
)
_HAN = re.compile(f"[{HAN}]")
_TAGGED = re.compile(r"20\d\d(?:-\d\d?-\d\d?\S*|年\d\d?月)|[A-Z][a-z]+ 20\d\d")
_NOT_WORDS = re.compile(
    r"(?is).*\.(?:jpe?g|png|svg|gif|og[ga])|https?:.*|#\w+|[\d.]+(?:px|em)|yes|no|left|right|.*\n.*"
)
_UNITS = {"km": "公里", "m": "米", "cm": "厘米", "mm": "毫米", "mi": "英里", "ft": "英尺", "in": "英寸", "nmi": "海里"}
_UNITS |= {"km2": "平方公里", "m2": "平方米", "sqmi": "平方英里", "ha": "公顷", "acre": "英亩", "m3": "立方米"}
_UNITS |= {"kg": "千克", "g": "克", "t": "吨", "lb": "磅", "C": "°C", "F": "°F", "to": "至", "and": "和"}


def _unnamed(arguments: Arguments) -> list[str]:
    return [value for name, value in arguments.items() if name.isdigit()]


def _first(*names: str) -> Rule:
    return lambda arguments: next((arguments[name] for name in names if arguments.get(name)), "")


def _last(arguments: Arguments) -> str:
    return "".join(_unnamed(arguments)[-1:])


def _joined(separator: str) -> Rule:
    return lambda arguments: separator.join(filter(None, _unnamed(arguments)))


def _constant(text: str) -> Rule:
    return lambda _: text


def _date(arguments: Arguments) -> str:
    parts = zip(_unnamed(arguments), "年月日", strict=False)
    return "".join(f"{part.lstrip('0')}{unit}" if part.isdigit() else part for part, unit in parts)


def _life(arguments: Arguments) -> str:
    born, birthday, died, last_day = (arguments.get(name, "") for name in "1234")
    born, died = born or arguments.get("b1", ""), died or arguments.get("d1", "")
    return f"{born}{birthday}－{died}{last_day}" if born or died else ""


def _measure(arguments: Arguments) -> str:
    parts = _unnamed(arguments)
    is_range = len(parts) > 3 and parts[1] in ("-", "–", "to", "and", "x", "×", "by")
    return "".join(_UNITS.get(part, part) for part in parts[: 4 if is_range else 2])


def _value(arguments: Arguments) -> str:
    power = f"×10^{arguments['e']}" if "e" in arguments else ""
    return arguments.get("1", "") + power + _first("u", "ul")(arguments)


def _quotation(arguments: Arguments) -> str:
    words = _first("text", "quote", "quotetext", "content", "1")(arguments)
    named = [arguments.get(name, "") for name in ("sign", "author", "source", "title")]
    credit = "，".join(part for part in named + _unnamed(arguments)[1:] if part and not part.endswith("px"))
    return f"\n{words}{'——' if credit else ''}{credit}\n"


def _span(arguments: Arguments) -> str:
    """The words that a tag wraps. Without any, its first argument may be the date of tagging."""
    words = _first("text", "1")(arguments)
    return "" if _TAGGED.fullmatch(words) else words


def wrapped_words(arguments: Arguments) -> str:
    """What an unknown inline template is taken to show: its first unnamed argument in Chinese, or its only one."""
    unnamed = [value for value in _unnamed(arguments) if value and not _NOT_WORDS.fullmatch(value)]
    chinese = next(filter(_HAN.search, unnamed), "")
    return chinese or arguments.get("text") or (unnamed[0] if len(unnamed) == 1 else "")


def _fraction(arguments: Arguments) -> str:
    *whole, top, bottom = parts if len(parts := _unnamed(arguments)) > 1 else ["1", *(parts or [""])]
    return "".join(f"{part}又" for part in whole) + f"{top}/{bottom}"


def _japanese(arguments: Arguments) -> str:
    name, *others = [part for part in _unnamed(arguments) if part] or [""]
    return f"{name}（{'，'.join(others)}）"


_FAMILIES: list[tuple[str, Rule]] = [
    ("tsl|translink", _first("4", "3", "2")),
    (r"le|lj|ld|lk|ilh|link-[a-z-]+|[a-z]{2}-link|internal link helper/\w+", _first("3", "d", "1")),
    ("ill|illm|interlanguage link(?: multi)?", _first("lt", "1")),
    ("lang|langx|langwithname|transl|transliteration|rtl-lang|script|colou?r|font ?colou?r|resize", _last),
    (r"lang-[a-z-]+|ipa(?:-\w+)?|nowrap|nobr|small|smaller|big|larger|center|sub|sup|u|em|strong|abbr", _first("1")),
    ("math|mvar|unicode|polytonic|ruby(?:-\\w+)?|僻字|僻字符|缺字|专|專|nq|longitem|nobold|keypress", _first("1")),
    ("flag|flagcountry|flagu|nts|forceconvert|key press|zy|注音|註音|拼音|仮リンク", _first("label", "1")),
    ("fact2?|cn|citation needed(?: span)?|[来來]源[请請]求|[请請]求[来來]源|需要[来來]源|查[证證][请請]求", _span),
    ("linktext", _joined("")),
    ("[单單][双雙][书書]名[号號][转轉][换換]", lambda arguments: f"《{arguments.get('1', '')}》"),
    ("地区用词|地區用詞|各地中文名|地区用词2|地區用詞2", _first("cn", "zh-cn", "tw", "hk")),
    ("zh|zh-[cst]p?w?", _first("s", "c", "t", *PREFERRED, "1")),
    ("bd|birthdeath|生卒", _life),
    (r"(?:birth|death|start|end|film|release)[ -](?:date|year)(?: and age)?|bda|dda|dts|date|as of", _date),
    ("convert|cvt|单位换算|單位換算|unit", _measure),
    ("val", _value),
    ("e|10\\^", lambda arguments: f"×10^{arguments.get('1', '')}"),
    ("bc|bce|公元前", lambda arguments: f"前{arguments.get('1', '')}年"),
    ("circa|c\\.", lambda arguments: f"约{arguments.get('1', '')}"),
    ("[scr]?quote2?|quotation|blockquote|quote ?box|quote frame|centered pull quote|poem quote|引文|引用", _quotation),
    ("s?frac|fraction|分数|分數", _fraction),
    ("nihongo|日文|日语|日語", _japanese),
    ("ubl|unbulleted list|hlist|plainlist|flatlist|bulleted list|ordered list|collapsible list", _joined("、")),
    ("chem2?|化学式|化學式", _joined("")),
    ("columns-list|div col|hidden|hideh", lambda arguments: f"\n{_first('content', '2')(arguments)}\n"),
    ("书|書|书名|書名|《", lambda arguments: f"《{arguments.get('1', '')}》"),
    ("!", _constant("&#124;")),
    ("=", _constant("=")),
    ("ndash|snd|spaced ndash|mdash", _constant("—")),
    ("nbsp|sp|space", _constant(" ")),
    ("·|•|dot|middot|\\.w", _constant("·")),
]
_COUNTRIES = (
    "CHN中国 PRC中华人民共和国 ROC中华民国 USA美国 UK英国 GBR英国 FRA法国 GER德国 DEU德国 RUS俄罗斯 USSR苏联 URS苏联 "
)
_COUNTRIES += (
    "JPN日本 ITA意大利 ESP西班牙 POR葡萄牙 NED荷兰 IND印度 KOR韩国 PRK朝鲜 CAN加拿大 AUS澳大利亚 HKG香港 MAC澳门"
)
_COUNTRY = {code.lower(): name for code, name in re.findall(r"([A-Z]+)(\S+)", _COUNTRIES)}


def rule_for(name: str) -> Rule | None:
    """How the template of this lower-case name shows."""
    if country := _COUNTRY.get(name.partition("-")[0]):
        return lambda arguments: arguments.get("1") or country
    return next((rule for names, rule in _FAMILIES if re.fullmatch(names, name)), None)
