"""Reads years, centuries, dynasties and reign names as spans of years."""

import re

from gaokao_qa.common.numerals import read_number
from gaokao_qa.text import fold

Span = tuple[int, int]  # the first and last year; negative years are BC


def _table(rows: str) -> dict[str, Span]:
    """Rows of `name/other name first last`, parted by commas."""
    cells = [row.split() for row in fold(rows).split(",")]
    return {name: (int(first), int(last)) for names, first, last in cells for name in names.split("/")}


# One character names a dynasty only before 朝, 代, 初 and the like, or next to another dynasty.
DYNASTIES = _table("""
    夏 -2070 -1600, 商/殷 -1600 -1046, 周 -1046 -256, 秦 -221 -207, 汉 -202 220, 魏 220 265, 晋 266 420, 隋 581 618,
    唐 618 907, 宋 960 1279, 辽 907 1125, 金 1115 1234, 元 1271 1368, 明 1368 1644, 清 1644 1911
""")
DYNASTY_RUNS = "夏商周 夏商 商周 殷商 秦汉 汉魏 魏晋 汉唐 隋唐 唐宋 宋元明清 宋元 宋明 元明清 元明 明清"
REIGNS = _table("""
    建安 196 220, 开皇 581 600, 贞观 627 649, 开元 713 741, 天宝 742 756, 庆历 1041 1048, 熙宁 1068 1077,
    元丰 1078 1085, 洪武 1368 1398, 永乐 1403 1424, 宣德 1426 1435, 成化 1465 1487, 弘治 1488 1505, 正德 1506 1521,
    嘉靖 1522 1566, 隆庆 1567 1572, 万历 1573 1620, 天启 1621 1627, 崇祯 1628 1644, 顺治 1644 1661, 康熙 1662 1722,
    雍正 1723 1735, 乾隆 1736 1795, 嘉庆 1796 1820, 道光 1821 1850, 咸丰 1851 1861, 同治 1862 1874, 光绪 1875 1908,
    宣统 1909 1911, 民国 1912 1949, 明治 1868 1912, 昭和 1926 1989
""")
PERIODS = _table("""
    新石器时代 -8000 -2000, 先秦 -2070 -221, 西周 -1046 -771, 东周/春秋战国 -770 -221, 春秋 -770 -476, 战国 -475 -221,
    西汉 -202 8, 东汉 25 220, 两汉 -202 220, 三国时期 220 280, 西晋 266 316, 东晋 317 420, 魏晋南北朝/六朝 220 589,
    南北朝/南朝/北朝 420 589, 北魏 386 534, 盛唐 650 755, 中唐 756 835, 晚唐 836 907, 五代十国/五代时期 907 960,
    北宋 960 1127, 南宋 1127 1279, 两宋 960 1279, 晚明 1573 1644, 明末清初/明清之际 1600 1700, 康乾 1662 1795,
    晚清 1840 1911, 清末 1895 1911, 清末民初 1900 1920, 民初 1912 1919, 北洋政府/北洋军阀 1912 1928,
    南京国民政府 1927 1949, 大革命时期/国民革命时期 1924 1927, 十年对峙/土地革命时期 1927 1937,
    抗战/抗日战争 1937 1945, 解放战争 1946 1949, 建国初/新中国成立初/新中国初/过渡时期 1949 1956,
    新中国成立后/新中国成立以来/建国后/建国以来 1949 2020, 文革/文化大革命 1966 1976, 改革开放 1978 2020,
    古希腊/古代希腊/古代雅典 -800 -146, 古罗马/古代罗马 -753 476, 中世纪 476 1500, 文艺复兴 1300 1650,
    一战/第一次世界大战 1914 1918, 一战后/第一次世界大战后 1918 1929, 二战/第二次世界大战 1939 1945,
    二战后/第二次世界大战后 1945 1975, 冷战 1947 1991, 冷战后/冷战结束后 1991 2020
""")
_PARTS = {
    "中后期|中晚期|中叶以后|中期以后|下半叶|下半期|后半期": (0.5, 1.0),
    "上半叶|上半期|前半期": (0.0, 0.5),
    "前期|早期": (0.0, 0.4),
    "中期|中叶": (0.33, 0.67),
    "后期|晚期": (0.6, 1.0),
    "初": (0.0, 0.2),
    "末": (0.8, 1.0),
}
_PART_OF = {name: part for names, part in _PARTS.items() for name in names.split("|")}
_PART = "|".join(_PART_OF)
_NAMED = PERIODS | REIGNS | {run: (DYNASTIES[run[0]][0], DYNASTIES[run[-1]][1]) for run in DYNASTY_RUNS.split()}
_SMALL = r"(?:\d{1,2}|[元一二三四五六七八九十]{1,3})"
_TO = r"[-—–―~〜至到、]{1,2}"
_DECADE = r"\d0|[一二三四五六七八九]{1,2}十"
_NOT_A_DYNASTY = r"(?<![说表证发文声光透工经通纪公美单多资黄现基奖周四澄])"
_FIRST_CHARACTERS = "".join(sorted({*"公前上元一二三四五六七八九十", *DYNASTIES, *(name[0] for name in _NAMED)}))
_DATE = re.compile(
    rf"(?=[\d{_FIRST_CHARACTERS}])(?:"  # spares most characters the trial of every form
    rf"(?P<era>(?:公元)?前|公元)?(?<![\d.])(?:"
    rf"(?:(?P<from_century>{_SMALL}){_TO}前?)?(?P<century>{_SMALL}|上个?)世纪"
    rf"(?:的?(?P<decade>{_DECADE})(?:(?:年代)?{_TO}(?P<last_decade>{_DECADE}))?年代)?"
    rf"(?P<century_part>{_PART})?"
    rf"|(?P<year>\d{{1,4}}|[一二][〇○零一二三四五六七八九]{{3}})"
    rf"(?:年?{_TO}(?P<to_era>约?(?:公元)?前)?约?(?P<to>\d{{1,4}}))?"
    rf"(?:年|(?<=1\d{{3}}[-—–~至]\d{{4}})(?![\d人万元个]))(?P<years>代|多|来|前(?!后)|间|的历史|之久)?)"
    rf"|(?<!《)(?P<name>{'|'.join(sorted(_NAMED, key=len, reverse=True))})"
    rf"(?:(?P<reign_year>{_SMALL})年|时?期?(?P<name_part>{_PART}))?"
    rf"|{_NOT_A_DYNASTY}(?P<dynasty>[{''.join(DYNASTIES)}])"
    rf"(?:(?:朝|代(?![表替理价])|王朝)|(?={_PART}|时期|政府|廷|[太高][祖宗]|[武文仁神徽][帝宗]|始皇))(?P<dynasty_part>{_PART})?"
    r")"
)
_BRACKETED = re.compile(r"\(([^()]*)\)")
_LAST_CENTURY, _LATEST_YEAR = 20, 2100
LEAD = 120  # characters of a page that can date it


def spans_in(folded: str) -> list[Span]:
    """Every date in a text, in order."""
    return [span for match in _DATE.finditer(folded) if (span := _span(match))]


def cover(spans: list[Span]) -> Span | None:
    """The span from the first of these dates to the last."""
    return (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None


def subject_span(folded_page: str) -> Span | None:
    """When a page's subject happened or lived: the dates in its opening brackets, else in its first sentence."""
    lead = folded_page[:LEAD].partition("。")[0]
    bracketed = (cover(spans_in("公元" + inside.lstrip("约"))) for inside in _BRACKETED.findall(lead))
    return next(filter(None, bracketed), None) or cover(spans_in(lead))


def _number(written: str) -> int:
    return int(written if written.isdecimal() else read_number(written.replace("元", "一").replace("○", "零")))


def _span(match: re.Match[str]) -> Span | None:
    sign = -1 if (match["era"] or "").endswith("前") else 1
    if match["century"]:
        return _century(match, sign)
    if match["year"]:
        return _year(match, sign)
    first, last = _NAMED[match["name"]] if match["name"] else DYNASTIES[match["dynasty"]]
    if match["reign_year"] and match["name"] in REIGNS:
        year = first + _number(match["reign_year"]) - 1
        return year, year
    return _part((first, last), match["name_part"] or match["dynasty_part"])


def _century(match: re.Match[str], sign: int) -> Span:
    written = filter(None, match.group("from_century", "century"))
    numbers = [_LAST_CENTURY if "上" in it else _number(it) for it in written]
    starts = [100 * number - 100 if sign > 0 else -100 * number for number in numbers]
    first, last = min(starts), max(starts) + 99
    if decade := match["decade"]:
        first = starts[-1] + 10 * _number(decade[0])
        last = first + (19 if len(decade) == 3 else 9)  # 五六十年代 is two decades
        if last_decade := match["last_decade"]:
            last = max(last, starts[-1] + 10 * _number(last_decade[0]) + 9)
    return _part((first, last), match["century_part"])


def _is_a_length(match: re.Match[str], number: int) -> bool:
    """Whether a number of years is a length of time and no date, as in 30年, 500年, 1300多年 and 前三年."""
    era, after, is_range = match["era"] or "", match["years"], bool(match["to"])
    if era.endswith("前"):
        return era == "前" and number < 100 and not is_range
    if number > _LATEST_YEAR:
        return True
    if era:
        return False
    is_round = number % 100 == 0
    if number <= 100 or (is_round and number <= 1000):
        return True
    return after in ("多", "的历史", "之久") or bool(after and is_round and not is_range)


def _year(match: re.Match[str], sign: int) -> Span | None:
    first = _number(match["year"])
    if _is_a_length(match, first):
        return None
    if not match["to"]:
        return sign * first, sign * first + (9 if match["years"] == "代" else 0)
    last = int(match["to"])
    if sign > 0 and last < 100 <= first:
        last += first - first % 100  # 1927—37年
    elif match["to_era"] or (sign < 0 and 100 <= last < first):
        last = -last
    return min(sign * first, last), max(sign * first, last)


def _part(span: Span, name: str | None) -> Span:
    (first, last), (start, end) = span, _PART_OF[name] if name else (0, 1)
    return round(first + start * (last - first)), round(first + end * (last - first))
