"""What a problem asks: its separate questions, and whether what it gives can answer them."""

import re

from gaokao_qa.solver.clock import clocks
from gaokao_qa.solver.problem import Problem
from gaokao_qa.solver.units import MEASURES, UNIT, dimension

MAX_QUESTIONS = 6
_ASKS = re.compile(r"(?<!十)几(?![十百何个]?[天次]?后)(?![十百何])|多少|多[长高远重大宽深久]|呢")
_ENDS_ASKING = re.compile(f"(?:多少|几)(?:{UNIT})?[,.;]*$")
_IDLE = re.compile(r"^多少\W*$|[的成]几.[,.]|[先再]算")  # a blank for the answer, or 几 as "several"
_CLAUSE = re.compile(r"(?:[^,.;?]|(?<=\d)\.(?=\d))+[,.;?]*")
_PART_LABEL = re.compile(r"(?<![^.;?,:])\(\d\)(?!班)")
_MEASURE = (
    "[表侧底]?面积|[和差积商](?=[和与、及各分])|[体容]积|[周边]长|[半直]径|最大公[因约]数|最小公倍数|平方根?|立方根?"
)
_TWO_MEASURES = re.compile(rf"(.*?)({_MEASURE})[和与、及]({_MEASURE})(?:各|分别)?([^,]*)")
_NAME = re.compile("小[明红华刚丽强军芳亮英兰东林伟青云李王张]|爸爸|妈妈|爷爷|奶奶|哥哥|姐姐|弟弟|妹妹")
_ASKS_FOR_THING = re.compile(rf"[^共剩还现每]*有(?:多少|几)(?:{UNIT})([^\W\d]{{1,3}})\W*")
_PLAIN_COUNT = re.compile(r"[^\d每共]*[有了]\d+[^每倍比共/%]*")
# Ideas that the methods never learnt, so that only a rule can be trusted with them.
_NEEDS_A_RULE = re.compile(
    "[平立]方根|根号|质数|合数|素数|[几少]个[因约]数|公[因约倍]数|中位数|众数|方差|找规律|[时分]针.*[夹角度]|斜边长?[是为]?多"
    "|(?:多少|几)种.*[排站选坐摆走拿取分]法|排列[^?]*(?:几|多少)|最[大小]的.位数|四舍五入到|[0-9]打(?![折字])|\\+\\.\\.|次品.*称|闰年"
)
# What a problem must mention for an answer of each dimension to follow from it.
_SOURCES = {
    "岁": "岁|年|龄",
    "money": "元|角|钱|价|[0-9]分|[0-9]块|费|币|款|万",
    "mass": "克|吨|斤|kg|[0-9]g|[0-9]t|重量|质量",
    "length": "米|m|[0-9公海华]里|尺|寸|丈|公顷|亩|升|长[是为]?[0-9]|径|面积|体积",
    "time": "时|分|秒|天|日|点|h|s|min|周|年|月|[0-9]:[0-9]",
}


def questions(problem: Problem) -> list[Problem]:
    """One problem for each thing asked, each with the facts that come before its question."""
    if found := _TWO_MEASURES.fullmatch(problem.text):
        opening, first, second, ending = found.groups()
        if not re.search(r"\d|比|相等", ending):
            ending = re.sub(f"(?<=多少)(?:{UNIT})", "", ending)
            return [Problem.of(opening + measure + ending) for measure in (first, second)]
    facts, asked = "", []
    for clause in _CLAUSE.findall(_PART_LABEL.sub("", problem.text)):
        if _ASKS.search(clause) and (clause.endswith("?") or _ENDS_ASKING.search(clause)) and not _IDLE.search(clause):
            asked.append(facts + clause.rstrip(",.;?") + "?")
        else:
            facts += clause
    parts = [Problem.of(text) for text in asked]
    return parts if 1 < len(parts) <= MAX_QUESTIONS and parts[0].values else [problem]


def unanswerable(problem: Problem) -> str | None:
    """Why no arithmetic on the problem's numbers should be trusted to answer it, or None."""
    if found := _NEEDS_A_RULE.search(problem.text):
        return f"it is of a kind that no rule here covers ({found[0]})"
    *facts, question = _CLAUSE.findall(problem.text) or [""]
    given = "".join(facts) + re.sub(f"(?:多少|几)(?:{UNIT}|钱)|今年|年龄", "", question)
    unit = problem.asked_unit
    kind = _asked_dimension(question, unit)
    has_units = all(quantity.unit or quantity.kind != "integer" for quantity in problem.quantities)
    if kind in _SOURCES and has_units and not re.search(_SOURCES[kind], given):
        return f"nothing in it gives the {'age' if kind == '岁' else kind} that it asks for"
    known, wanted = set(_NAME.findall("".join(facts))), set(_NAME.findall(question))
    if len(known) > 1 and wanted and not wanted & known and re.fullmatch(r"\D{2}(?:今年|有)(?:多少|几)\D*", question):
        return f"it says nothing about {min(wanted)}"
    asks_time = re.search("几点|几时|什么时[候间]", question) or (unit in MEASURES and kind == "time")
    if asks_time and len(clocks(problem.text)) > 1:
        return "its clock times fit no rule"
    thing = _ASKS_FOR_THING.fullmatch(question)
    if thing and not set(thing[1]) & set("".join(facts)) and all(map(_PLAIN_COUNT.fullmatch, facts)):
        return f"it says nothing about {thing[1]}"
    if re.search("几点|几时几分|哪一?年|星期几|几月几", question):
        return "it asks for a time or a date that no rule gives"
    return None


def _asked_dimension(question: str, unit: str) -> str:
    if "多少钱" in question:
        return "money"
    return "岁" if re.search("年龄是多|多大年|今年多大", question) else dimension(unit)
