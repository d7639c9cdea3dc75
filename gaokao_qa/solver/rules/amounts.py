"""Converting an amount, sharing it into groups, and keeping a running total."""

import re

from gaokao_qa.solver.candidates import counts_things, rounding_asked
from gaokao_qa.solver.expression import Expression, Node
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.restating import scaled
from gaokao_qa.solver.rules.working import Working, formula, in_two_units
from gaokao_qa.solver.units import COUNTERS, UNIT, ratio

_NAME = f"个?(世纪|{UNIT})"
_CONVERSION = re.compile(
    rf"(?:[^#]*?[,:]|[^#,每]*?)#{_NAME},?(?:=|等于|[也就]*是|有|合|[折换化改][合算写]?[成为]|相当于|一?共[是有]?)"
    rf"(?:多少|几){_NAME}(?:(?:多少|几){_NAME})?"
)
_ASKS_REST = re.compile(r"(?:剩|余|多出?)下?(?:多少|几)(\w{0,2})[^,?]{0,4}$")
_ASKS = re.compile(rf"(?:多少|几)({UNIT}|\w)")
_GAIN = (
    "买[来回进了]|又[种栽做采摘捡]|[运飞游跑走开搬拿送抱进转]+[来进入]|接上|加[入上进]|倒[入进]|"
    "上来|上车|来了|增加|添|迁入|收入|存入|放[入进]|送给[他她]|给了[他她]"
)
_LOSS = (
    "吃[了掉]|喝[了掉]|用[了去掉]|花[了去掉]|卖[了出掉]|[借拿运飞游跑开搬送抱取转][走出去]|"
    "走了|下去|下车|剪[去掉下]|减少|迁出|丢了"
)
_LEFT = "(?:[^#]*后|现在)?(?:还?剩下?|找回)了?#.{1,3}"
_NOT_A_TALLY = re.compile(
    "每|各|倍|比|平均|同样|一样|相等|半|分之|原来?有?(?:多少|几)|这时.*#|[剩余]下?#|还有#|现在?有#|后.?#|其中"
)


def conversion(problem: Problem) -> list[Working]:
    """3米=多少厘米, or 135分=几时几分."""
    if len(problem.values) != 1 or not (found := _CONVERSION.fullmatch(problem.sketch)):
        return []
    given, asked, smaller = found.groups()
    if not (factor := ratio(given, smaller or asked)) or re.search("[一两半]|方|圆", problem.sketch.split("#")[0]):
        return []
    amount = scaled(problem.values[0], factor)
    return in_two_units(amount, asked, smaller) if smaller else [Working(amount)]


def bare_conversion(problem: Problem) -> list[Working]:
    """3.2亿=多少万, which restating has left as a number and a change of scale."""
    return [Working(problem.values[0])] if re.fullmatch(r"#(?:=|等于|是|改写成)(?:多少|几)", problem.sketch) else []


def grouping(problem: Problem) -> list[Working]:
    """Division that does not come out: the groups that can be filled or are needed, what is left over, or both."""
    if len(problem.values) != 2 or re.search("倍|比|半|[剩余]下?#|还[差缺]|一?共.{0,3}(?:多少|几)元", problem.sketch):
        return []
    size, total = sorted(problem.quantities, key=lambda quantity: quantity.value)
    if not size.value or not total.value % size.value or {size.kind, total.kind} - {"integer", "decimal"}:
        return []
    before, after = re.split("[,.;?](?!\\d)", problem.text[: size.start])[-1], problem.text[size.end :]
    is_size = re.search("每|一[^共]", before) or re.match("[^,.]{0,6}一[^共]", after)
    is_shared = re.search("平均分|平均[放装插]", before)
    is_alike = size.unit == total.unit or {size.unit, total.unit} <= {"人", "名", "个", "位"}
    asked = _ASKS.findall(problem.text)
    if _ASKS_REST.search(problem.sketch) and (is_shared or (is_size and is_alike)) and len(asked) <= 2:
        rest = Working(
            formula("mod({0}, {1})", total.value, size.value), asked[-1] if asked[-1] in COUNTERS else total.unit
        )
        if len(asked) == 2:
            return [Working(formula("floor({0}/{1})", total.value, size.value), asked[0]), rest]
        return [rest] if is_shared or re.search("每#|#[^,.]{0,6}一|最多|尽|满", problem.sketch) else []
    is_count = (
        counts_things(problem)
        and len(asked) == 1
        and not re.search("[过渡]河|[盘场]|每隔|间隔|相[距隔]|锯|每.{0,9}每", problem.text)
    )
    if is_count and is_size and is_alike and (asked[0] != total.unit or f"每{asked[0]}" in before):
        rounding = rounding_asked(problem)
        return [Working(formula(rounding + "({0}/{1})", total.value, size.value))] if rounding else []
    return []


def spent(problem: Problem) -> list[Working]:
    """An amount, what is left of it, and how much went."""
    clauses = re.split("[,.;]", problem.sketch)
    if len(problem.values) != 2 or len({quantity.unit for quantity in problem.quantities} - {""}) != 1:
        return []
    has_both = re.search("(?:有|带了?|[长重])#", clauses[0]) and any(re.fullmatch(_LEFT, it) for it in clauses[1:-1])
    is_asked = re.search(f"(?:{_LOSS}|[看修做]了)(?:多少|几)|多少钱", clauses[-1])
    is_plain = (
        not re.search("每|倍|比|各|平均|半|又|两|来|一[只个支本].*多少", problem.sketch) and problem.quantities[1].unit
    )
    return [Working(Node("-", *problem.values))] if has_both and is_asked and is_plain else []


def tally(problem: Problem) -> list[Working]:
    """An amount, what came and went, and how much there is now."""
    question = "".join(problem.question)
    units = {quantity.unit for quantity in problem.quantities}
    clauses = [clause for clause in re.split("[,.;]", problem.sketch) if "#" in clause]
    if len(clauses) < 2 or len(clauses) != len(problem.values) or units != {problem.asked_unit} or "" in units:
        return []
    if _NOT_A_TALLY.search(problem.sketch) or not re.search("现在|这时|剩|还有", question) or "#" in question:
        return []
    if not re.search("有|[长重]#|带了", clauses[0]) or re.search(_LOSS, clauses[0]) or re.search(_LOSS, question):
        return []
    signs = [(bool(re.search(_GAIN, clause)), bool(re.search(_LOSS, clause))) for clause in clauses[1:]]
    if any(gains == loses for gains, loses in signs):
        return []
    total: Expression = problem.values[0]
    for (gains, _), change in zip(signs, problem.values[1:], strict=True):
        total = Node("+" if gains else "-", total, change)
    return [Working(total)]
