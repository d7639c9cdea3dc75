"""The lines of a paper that are part of no question, and what its title and section headings say."""

import re
from collections.abc import Sequence
from functools import lru_cache

_COUNT = r"[一二三四五六七八九十\d]{1,3}"
_TYPES = (
    "非?选择|[单多双]项?选择?|不定项选择?|客观|主观|填空|判断|[简问解]答|论述|材料(?:解析|分析)?"
    "|综合|计算|应用|探究|辨析|实验|[选必][考做]"
)
SECTION = (
    r"(?:[一二三四五六七八九十ⅠⅡⅢ]+(?:\s?[、.．]|\s++(?=.{2,5}题))|[(（][一二三四五][)）]|第.{1,2}部分)"
    rf"\s?.{{0,8}}(?:{_TYPES})"
)
GLUED_SECTION = re.compile(rf"(?<=[^(（一二三四五六七八九十])[一二三四五六]\s?[、.．]\s?(?:{_TYPES})题(?![一-鿿])")
_ANSWERED = "(?:试[题卷]|[考测]试|[月联]考|练习|作业|测验|检测|历史|地理|政治|生物学?|数学)"
_NO_SENTENCE = "[^，。？；]"
_KINDS = {
    "furniture": r"[-—\s]*第\s?\d+\s?页.{0,12}$|.{0,40}第\s?\d+\s?页\s?[(（，,/]?\s?[共总]\s?\d+\s?页\s?[)）]?$"
    r"|[-—·] ?\d+ ?[-—·]$|[-=*—_]{3,}$|[-|: ]{5,}$|(?i:page \d+(?: of \d+)?)$"
    rf"|{_NO_SENTENCE}{{0,24}}(?:[(（]..[)）]股份有限公司|版权所有|微信公众号|www\.[\w.]+){_NO_SENTENCE}{{0,24}}$"
    r"|[-—…·.\s]*[密装]\W*[封订]\W*线|题\s?号[|\s]+(?:[一二三]|答\s?案)"
    r"|声明[:：]试题解析著作权属|您最近一年使用[:：]|.{0,12}更新\s*\|\s*\d+次组卷|(?:(?:真题|名校|解题方法)\s*+)++$"
    r"|(?:发布[:：][\d/: ]++)?组卷[:：]\d+\s*(?:引用|真题)[:：]"
    r"|(?:(?:解析|收藏|相似题|纠错|详情|下载)\s*+){2,6}(?:加入)?试题篮$"
    r"|(?:得\s?分|评卷人|阅卷人)(?:[|\s]+评卷人)?[|\s]*$",
    "key heading": r"(?:\[图.?\])*[^，。\d]{0,2}"
    rf"(?:[^，。：:？]{{0,40}}(?:参考答案|答案(?:[与及和]|以及)(?:解析|详解)|{_ANSWERED}答案)|答\s?案)"
    r"(?:[与及和].{2,6}|解析|详解|部分|速查)?[:：]?$|(?i:answers|answer key):?$|[【\[]参考答案[与及]解析[】\]]$",
    "section": rf"{SECTION}|、[一二三四]\s*(?:{_TYPES})"
    rf"|[【\[]?(?:{_TYPES})题(?:$|[\s(（:：】\]])|第\s?[ⅠⅡI一二12]+\s?卷"
    r"|[一二三四五六七八九十]+、[^，。]{2,12}(?:$|[(（:：])",
    "notice": r"注意事项|考生(?:须知|注意)|答题(?:须知|要求)",
    "rubric": r".{0,60}(?:每小?题\s*\d+\s*分|每小?题[给列]出的|符合题[目意]要求|全部选对"
    r"|每小?题[只有]{1,2}[一多两][个项])(?!.*[(（]\s*[)）])",
    "instruction": r".{0,60}(?:答题[卡纸]|准考证号|2B ?铅笔|本试?卷(?:共|分|满分)|考试结束后)(?!.*[(（]\s*[)）])"
    r"|.{0,4}可能用到的",
    "title": r"[^，。？“]{0,50}(?:试[卷题]|[测考]试|练习题?|测验|检测|作业|题库|[拟考元末中]卷|训练)"
    r"[^，。？的是]{0,16}$|[绝机保秘]密|.{0,30}(?:姓名|班级|考试时间|满分|命题人)\s*[:：_\d]"
    r"|(?:\[图.?\])*(?:[高初][中一二三])?(?:历\s*史|地\s*理|政\s*治|生\s*物学?)(?:周[练测]|月考|期[中末]|小测|联考)?$",
    "heading": rf"[\W]{{0,2}}(?:第\s?{_COUNT}\s?(?:单元|课时?|章|节|部分|讲|编|框|套)"
    rf"|(?:专题|考点|题组|题型|知识点|模块|单元|考向|板块|类型|课时|(?:选择性)?[必选]修|Unit|Part)\s?{_COUNT})"
    rf"{_NO_SENTENCE}{{0,30}}$|[A-C] ?[组级卷层](?:$|[\s·:：—(（]{_NO_SENTENCE}{{0,14}}$)"
    r"|[【〖\[](?!材料|图|公式)[一-鿿·\s]{3,14}[】〗\]]$|[★☆◆◇■●▲]+[^，。？；①]{2,24}$"
    r"|[-—=*~]{2,}+[^，。？；①]{2,24}[-—=*~]$"
    r"|(?:基础|能力|巩固|拓展|素养|高考|真题|课[堂后时]|随堂)[一-鿿]{0,2}(?:巩固|提升|达标|过关|演练|延伸|题)$",
}
_KIND = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_NO_TITLE = re.compile(r"^[绝机保秘]密|姓名|班级|考试时间|满分|试卷类型|命题人")
_TYPE = re.compile(r"[^\s、.．()（）【\[:：，,]{1,8}?题|不定项选择|[单多双]项?选择?")
_SEVERAL = re.compile(r"有多[项个]|有两[项个]|多个选项|至少有[一两]|一[项个]或[多两][项个]|不止一[项个]|不只一[项个]")
_SEVERAL_NAMED = re.compile(r"[多双]项?选|不定项")
_ONE = re.compile(r"只有一|单项?选")
_RANGE = re.compile(
    r"第?(\d{1,3})题?(?:[-~～—－–至到]+第?(\d{1,3})|((?:[、和]\d{1,3})+)小?题|小?题(?<=第\d题)|(?<=第\d\d)小?题)"
)
_POINTS_EACH = re.compile(r"每一?个?道?小?题各?(\d{1,2}(?:\.\d)?)分")


def kind_of(text: str) -> str:
    """What a line is, if its own words show that it is no question's."""
    return next((kind for kind, pattern in _KIND.items() if pattern.match(text)), "")


def title_among(lines: Sequence[str]) -> str:
    """The title, from the lines at the top of a paper. The subject often has a line of its own."""
    named = [" ".join(re.sub(r"\[图.?\]", "", line).split()) for line in lines if not _NO_TITLE.search(line)]
    return " ".join(filter(None, named[:2]))


def type_under(heading: str, number: int | None) -> str | None:
    """The type of a section's question. One section may hold both single and multiple choice, told by number."""
    named, ranges = _types_in(heading)
    return next((kind for first, last, kind in ranges if number and first <= number <= last), named)


@lru_cache(64)
def _types_in(heading: str) -> tuple[str | None, list[tuple[int, int, str]]]:
    found = _TYPE.search(heading[:24])
    named = found[0] if found and not re.search(r"[本每小\d]题", found[0]) else None
    text = "".join(heading[:1000].split())
    ranges = []
    for first, last, said in _ranges_in(text):
        if _SEVERAL.search(said) or _SEVERAL_NAMED.search(said):
            ranges.append((first, last, "多选题"))
        elif _ONE.search(said):
            ranges.append((first, last, "单选题"))
    if any(kind == "多选题" for *_, kind in ranges):
        return "单选题", ranges
    is_several = _SEVERAL.search(text) and "只有一" not in text
    return "多选题" if is_several else named, ranges if is_several else []


def points_under(heading: str, number: int | None) -> str | None:
    """What a section's heading says that each question is worth, or each within a range of numbers."""
    if "分" not in heading:
        return None
    text = "".join(heading[:1000].split())
    ranges = [(first, last, found[1]) for first, last, said in _ranges_in(text) if (found := _POINTS_EACH.search(said))]
    stated = set(_POINTS_EACH.findall(text))
    if len(stated) == 1 and not ranges:
        return str(stated.pop())
    return next((points for first, last, points in ranges if number and first <= number <= last), None)


@lru_cache(64)
def _ranges_in(text: str) -> list[tuple[int, int, str]]:
    """The first and last number of each range such as 第1～5题, and what is said of it."""
    marks = list(_RANGE.finditer(text))
    ranges = []
    for mark, end in zip(marks, [*(it.start() for it in marks[1:]), len(text)], strict=False):
        numbers = [int(digits) for digits in re.findall(r"\d+", mark[0])]
        ranges.append((numbers[0], numbers[-1], text[mark.end() : end]))
    return ranges
