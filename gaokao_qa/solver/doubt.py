"""Signs that a problem is not of the kind that the methods learnt, so that their agreement proves less."""

import math
import re

from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.units import MEASURES, UNIT, dimension

_WORDINGS = {
    "shape": "[长正]方[形体]|圆|三角形|梯形|[面体容]积|周长|[直半]径",
    "puzzle": "至少|最[多少大小快短]|保证|一定|同时|既|不同|相同的数|位数|个位|十位|倍数|[奇偶]数|通知|种.?法",
    "gaps": "每隔|间隔|楼|层|锯|对折|敲|[排站]成|排队|两[端旁侧]|之间",
    "calendar": "月份|[0-9一二三四五六七八九十]月|星期|一周|一年|全年|半年|季度|岁|[0-9]:[0-9]{2}|[上下]午",
    "outside knowledge": "腿|脚|轮|[0-9几少]打|往返|来回|一[双对]|[几少]折|[几少]成",
    "condition": "如果|若|假如|否则|那么",
}
_ASKED_THING = re.compile(rf"(?:多少|几)(?:{UNIT})([^\W\d]{{1,3}})\W*$")


def warning_signs(problem: Problem) -> dict[str, float]:
    """Each sign's strength; most are 0 or 1."""
    text, units = problem.text, {quantity.unit for quantity in problem.quantities}
    facts = text[: max(text.rfind("多少"), text.rfind("几"))]
    thing = _ASKED_THING.search(text)
    measures = {unit for unit in (*units, problem.asked_unit) if unit in MEASURES}
    return {
        **{name: bool(re.search(wording, text)) for name, wording in _WORDINGS.items()},
        "one number": len(problem.values) == 1,
        "numbers": math.log1p(len(problem.values)),
        "length": len(problem.words) / 50,
        "shares": any(quantity.kind in ("fraction", "percent") for quantity in problem.quantities),
        "new thing asked": bool(thing and not set(thing[1]) & set(facts)),
        "new unit asked": bool(problem.asked_unit) and problem.asked_unit not in facts,
        "mixed units": len(measures) > len(set(map(dimension, measures))),
        "unread numeral": bool(re.search("两|[三四五六七八九十](?![年角月班])|半|一样|同样多", problem.sketch)),
    }
