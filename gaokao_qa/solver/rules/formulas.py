"""Kinds that their wording gives away: roots, factors, arrangements, and the counting of gaps."""

import re
from fractions import Fraction
from itertools import pairwise

from gaokao_qa.common.numerals import read_number
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.rules.working import Working, formula

_IS = "(?:是|为|等于|=|得)?(?:多少|几)?"
_BARE = "(?:求|计算|请问)?:?"
_WAYS = "(?:多少|几)种"
_RESTRICTED = "(?!.*(?:必须|不能|不[在站相排]|相邻|其中|固定|一起|圈|圆|至少|重复))"
_PLANTING = (
    r"(?=.*(?:每隔|间隔|间距[是为]?|每#米))(?=.*(?:多少|几)[棵盏面根盆个])(?!.*(?:[长正]方形|[直半]径|之间.*又))"
)
_SIDES = "(?:两[旁侧边]|#[旁侧边])"

# A pattern for the whole sketch, and the formula. The sketch must have just the numbers that the formula uses,
# which are {0}, {1}, ... in order, or {small} and {large}.
_FORMULAS = (
    (f"{_BARE}(?:#的算术平方根|根号#|√#|√\\(#\\))(?:的值)?{_IS}", "x^2={0}"),
    (f"{_BARE}#的立方根{_IS}", "x^3={0}"),
    (f"{_BARE}#的平方{_IS}", "{0}^2"),
    (f"{_BARE}#的立方{_IS}", "{0}^3"),
    (f"{_BARE}#的#次[方幂]{_IS}", "{0}^{1}"),
    (f"{_BARE}#的倒数{_IS}", "1/{0}"),
    (f"(?:一个|某)正数的平方(?:是|等于)#,(?:求?这个正?数|它){_IS}", "x^2={0}"),
    ("(?:一个|某)数的平方(?:是|等于)#,[^#]*是正数[^#]*", "x^2={0}"),
    (".*直角三角形.*直角边[^#斜]*#[^#斜]*#[^#]*斜边的?长?度?[是为]?(?:多少|几)?.?米?", "x^2={0}^2+{1}^2"),
    (".*直角三角形(?=.*斜边长?[是为]?#)(?=.*直角边长?[是为]?#).*另一条?直角边[^#]*", "x^2={large}^2-{small}^2"),
    (f".*等腰三角形的?顶角[是为]#[度°],[^#]*底角{_IS}度?", "(180-{0})/2"),
    (f".*等腰三角形[^#顶]*底角[是为]#[度°],[^#]*顶角{_IS}度?", "180-{0}*2"),
    (f"(?:一个|某)数的立方(?:是|等于)#,(?:求?这个数|它){_IS}", "x^3={0}"),
    (f"{_BARE}#[和与、,]#的最大公[因约]数{_IS}", "gcd({0}, {1})"),
    (f"{_BARE}#[和与、,]#的最小公倍数{_IS}", "lcm({0}, {1})"),
    (f"{_BARE}#[、,]#[和与、,]#的最大公[因约]数{_IS}", "gcd(gcd({0}, {1}), {2})"),
    (f"{_BARE}#[、,]#[和与、,]#的最小公倍数{_IS}", "lcm(lcm({0}, {1}), {2})"),
    (".*每隔?#(?:天|分钟?).*每隔?#(?:天|分钟?).*(?:同时|同一天|一起).*(?:多少|几)(?:天|分).*", "lcm({0}, {1})"),
    (f"{_BARE}#(?:除以|÷)#[,的]?余数?{_IS}", "mod({0}, {1})"),
    (f"{_BARE}#(?:除以|÷)#[,的]?商{_IS}[,?]余数?{_IS}", "floor({0}/{1}) & mod({0}, {1})"),
    (f"{_BARE}#(?:除以|÷)#(?:=|等于)(?:多少|几|\\?)(?:\\.+|·+|,?余)(?:多少|几)?", "floor({0}/{1}) & mod({0}, {1})"),
    (f"(?:一个|某)数除以#,商是?#,余数?是?#,(?:这个数|被除数){_IS}", "{0}*{1}+{2}"),
    (f"{_RESTRICTED}.*#.*(?:[排站坐摆]成?一[排行列队]|排队).*{_WAYS}.*", "perm({0}, {0})"),
    (f"{_RESTRICTED}.*#.*[选挑抽取]出?#.*(?:[排站]成?一[排行列]|分别担任).*{_WAYS}.*", "perm({0}, {1})"),
    (f"{_RESTRICTED}(?!.*(?:担任|排|组成|和是|正|副)).*#.*中.{{0,3}}[选挑抽取]出?#.*{_WAYS}.*", "comb({0}, {1})"),
    (f"{_RESTRICTED}.*到.*#条.*到.*#条.*到.*(?:多少|几)[种条].*", "{0}*{1}"),
    (f"{_RESTRICTED}.*#[件条顶种双].*#[件条顶种双].*(?:搭配|穿法|配).*", "{0}*{1}"),
    (
        "(?!.*(?:冠军|淘汰|师[与和])).*#.*(?:每@|两两|互相|相互|单循环).*(?:握|赛|通.{0,3}话).*(?:多少|几)[次场局盘].*",
        "comb({0}, 2)",
    ),
    (".*#.*互[相送赠寄].*一张.*(?:多少|几)张.*", "perm({0}, 2)"),
    (f"[^#]*#[边角]形的?内角和{_IS}度?", "({0}-2)*180"),
    (f"[^#]*三角形[^#]*角[^#]*#(?:度|°)[^#]*#(?:度|°),[^#]*(?:第三个|另一个)内?角{_IS}度?", "180-{0}-{1}"),
    (f"{_BARE}从?#(?:一直|连续)?加到#,?的?(?:和|结果)?{_IS}", "({0}+{1})*({1}-{0}+1)/2"),
    (f"{_PLANTING}(?=.*(?:圆形|池塘|湖|周围|四周|一周)).*", "{large}/{small}"),
    (f"{_PLANTING}(?=.*{_SIDES})(?=.*(?:两[端头]都?[要也]?[栽种植装插放安有]|从头到尾)).*", "({large}/{small}+1)*2"),
    (f"{_PLANTING}(?!.*{_SIDES})(?=.*(?:两[端头]都?[要也]?[栽种植装插放安有]|从头到尾)).*", "{large}/{small}+1"),
    (f"{_PLANTING}(?!.*{_SIDES})(?=.*(?:两[端头]都?不|楼房?之间)).*", "{large}/{small}-1"),
    (".*[锯剪截]成#段[^#]*#分钟?[^#]*[锯剪截]成#段[^#]*(?:多少|几)分钟?", "{1}/({0}-1)*({2}-1)"),
    (".*[锯剪截]成#段,[^#]*(?:一次|每次)[^#]*#分钟?[^#]*(?:多少|几)分钟?", "({0}-1)*{1}"),
    (".*(?:一次|每次)[^#]*#分钟?[^#]*[锯剪截]成#段[^#]*(?:多少|几)分钟?", "{0}*({1}-1)"),
    (".*[锯剪截]成#段,?[^#]*(?:多少|几)[次刀]", "{0}-1"),
    (".*从#楼.?到#楼[^#]*#[^#]*从#楼.?到#楼[^#]*", "{2}/({1}-{0})*({4}-{3})"),
    ("(?!.*已知).*从[前左][^#]*#.*从[后右][^#]*#.*(?:共|这一?[排队行列])有?(?:多少|几).*", "{0}+{1}-1"),
    (".*[前左][面边]有#.*[后右][面边]有#.*(?:共|这一?[排队行列])有?(?:多少|几).*", "{0}+{1}+1"),
    (".*对折#次[^#]*几分之几", "1/2^{0}"),
    (".*长#[^#]*对折#次[^#]*每[段根][^#]*多少.{1,2}", "{0}/2^{1}"),
)
_SIGNED = f"{_BARE}#的平方根{_IS}|(?:一个|某)数的平方(?:是|等于)#,(?:求?这个数|它){_IS}"
_PAIR = re.compile("每[两2]|(?<=两)两")  # 每两人 holds no quantity,
_BOTH = re.compile("两[条座幢个](?=直角边|楼|内?角)")  # nor does 两条直角边


def series(problem: Problem) -> list[Working]:
    """The sum of an arithmetic series written with dots: 1+2+3+…+100."""
    if not re.fullmatch(rf"{_BARE}(?:#\+){{2,}}[.·]+(?:\+#)+(?:的和)?{_IS}", problem.sketch):
        return []
    first, second, *_, last = problem.values
    opening = problem.values[: re.split("[.·]", problem.sketch)[0].count("#")]
    steps = {after - before for before, after in pairwise(opening)}
    if len(steps) > 1 or second <= first or (last - first) % (second - first):
        return []
    return [Working(formula("({0}+{1})*(({1}-{0})/{2}+1)/2", first, last, second - first))]


def digits(problem: Problem) -> list[Working]:
    """How many numbers of some length can be made of different digits, none of which is used twice."""
    found = re.fullmatch(
        r"[用由从有]((?:\d[、,和]?)+)[^\d]*组成(?:多少|几)个[^\d]*?([两二三四五])位数[.?]?", problem.text
    )
    if not found or re.search("[奇偶单双]数|可以?重复|[大小]于", problem.text):
        return []
    given = re.findall(r"\d", found[1])
    if len(set(given)) < len(given):
        return []
    template = "({0}-1)*perm({0}-1, {1}-1)" if "0" in given else "perm({0}, {1})"
    return [Working(formula(template, Fraction(len(given)), read_number(found[2])))]


def by_wording(problem: Problem) -> list[Working]:
    """The first formula whose pattern fits."""
    if (text := _BOTH.sub("", _PAIR.sub("每@", problem.text))) != problem.text:
        problem = Problem.of(text)
    values = problem.values
    if re.fullmatch(_SIGNED, problem.sketch):
        return [Working(formula("x^2={0}", *values), is_signed=True)]
    for pattern, template in _FORMULAS:
        if len(set(re.findall(r"\{\w+\}", template))) == len(values) and re.fullmatch(pattern, problem.sketch):
            sizes = {"small": min(values), "large": max(values)}
            return [Working(formula(part, *values, **sizes)) for part in template.split("&")]
    return []
