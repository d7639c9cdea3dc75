"""Lengths, areas and volumes of one plain shape, forwards or backwards."""

import re
from fractions import Fraction
from string import Formatter

from gaokao_qa.solver.expression import Expression, Node
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.rules.working import Working, formula
from gaokao_qa.solver.values import answers

_CIRCLE = {"直径": "2*{半径}", "周长": "2*3.14*{半径}"}
_SHAPES = {
    "正方形": {"周长": "{边长}*4", "面积": "{边长}^2"},
    "长方形": {"周长": "({长}+{宽})*2", "面积": "{长}*{宽}"},
    "平行四边形": {"面积": "{底}*{高}"},
    "三角形": {"面积": "{底}*{高}/2"},
    "梯形": {"面积": "({上底}+{下底})*{高}/2"},
    "正方体": {"体积": "{棱长}^3", "表面积": "{棱长}^2*6", "棱长总和": "{棱长}*12"},
    "长方体": {
        "体积": "{长}*{宽}*{高}",
        "表面积": "({长}*{宽}+{长}*{高}+{宽}*{高})*2",
        "棱长总和": "({长}+{宽}+{高})*4",
    },
    "圆柱": _CIRCLE
    | {
        "底面积": "3.14*{半径}^2",
        "体积": "3.14*{半径}^2*{高}",
        "侧面积": "2*3.14*{半径}*{高}",
        "表面积": "2*3.14*{半径}*({半径}+{高})",
    },
    "圆锥": _CIRCLE | {"底面积": "3.14*{半径}^2", "体积": "3.14*{半径}^2*{高}/3"},
    "圆": _CIRCLE | {"面积": "3.14*{半径}^2"},
}
_SYNONYMS = {
    "容积": "体积",
    "深": "高",
    "占地": "面积",
    "底边": "底",
    "棱长之和": "棱长总和",
    "棱长和": "棱长总和",
    "立方体": "正方体",
}
_MEASURE = "棱长总和|[表侧底]?面积|体积|[周边棱]长|[半直]径|[上下]?底|长|宽|高"
_GIVEN = re.compile(f"({_MEASURE})度?(?:大?约)?[是为有]?#")
_ASKED = re.compile(f"({_MEASURE})度?(?:应该?|大?约)?(?:[是为有]|等于)?(?:多少|几)|求[^,#]*?({_MEASURE})$")
_BARE_LENGTH = 40  # characters; a longer problem may give a measure in words
_NOT_PLAIN = re.compile(
    "增|减|扩|缩|剪|切|截|锯|拼|挖|靠|墙|半圆|最大|无盖|比|倍|剩|每|等[底高腰边]|相等|圆环|展开|旋转|[水油]的|水深"
)


def mensuration(problem: Problem) -> list[Working]:
    """Applies where one shape is named, every number is one of its measures, and another measure is asked."""
    sketch = re.sub("|".join(_SYNONYMS), lambda word: _SYNONYMS[word[0]], problem.sketch).replace("面积面积", "面积")
    sketch = re.sub("每条?边的?长", "边长", re.sub("每条?棱的?长", "棱长", sketch))
    shapes = set(re.findall("|".join(_SHAPES), sketch))
    names, asked = _GIVEN.findall(sketch), _ASKED.search(sketch)
    if len(shapes) != 1 or not asked or len(set(names)) != len(problem.values) or _NOT_PLAIN.search(sketch):
        return []
    formulas, wanted = _SHAPES[shapes.pop()], asked[1] or asked[2]
    known: dict[str, Expression] = dict(zip(names, problem.values, strict=False))
    derived = [name for name in names if name in formulas]
    sides = {side for name in (*derived, wanted) for side in _sides(formulas.get(name, f"{{{name}}}"))}
    missing = sides - set(known)
    if (
        len(missing) > len(derived)
        and wanted in formulas
        and len(names) == 1
        and "正" not in sketch
        and len(sketch) < _BARE_LENGTH
    ):
        raise ArithmeticError(f"it does not give the shape's {'、'.join(sorted(missing))}")
    if wanted in known or set(names) - sides - set(derived) or len(missing) != len(derived) or len(derived) > 1:
        return []
    if derived:
        side = missing.pop()
        if side not in _sides(formulas[derived[0]]):
            return []
        equation = Node("=", formula(formulas[derived[0]], **known, **{side: "x"}), known[derived[0]])
        if side == wanted:
            return [Working(equation)]
        if not isinstance(length := max(answers(equation)), Fraction):
            return []
        known[side] = length
    return [Working(formula(formulas[wanted], **known))] if wanted in formulas else []


def _sides(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name}
