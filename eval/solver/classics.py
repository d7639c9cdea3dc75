"""Generated problems of types that are rare in the training sets: 鸡兔同笼, 和差, 盈亏, mensuration, mixed units."""

import random
import re

from gaokao_qa.solver.datasets import Example, to_example

PER_TYPE = 30
_OPENING = "[鸡兔同笼，|笼子里有若干只鸡和兔，|院子里养着鸡和兔子，|今有鸡兔共居一笼，|]"
_HEADS = "[共有{n}个头|从上面数有{n}个头|鸡和兔共{n}只|头共有{n}个|鸡、兔一共有{n}只]"
_FEET = "[，|，共有|，从下面数有|，一共有]{feet}[只脚|条腿]，[问|笼中|]"
_CAGE = _OPENING + _HEADS + _FEET
_WHEELS = "[停车场有自行车和三轮车共|车棚里的自行车和三轮车一共有]{n}辆，[共有|一共|数一数有]{wheels}个轮子，"
_SUM = "[两个数|甲、乙两数|大小两数]的和是{n}，[差是|它们的差是|两数相差]{gap}，"
_SHARING = "[老师给小朋友分糖|把一些苹果分给同学们|幼儿园分饼干]，[每人|如果每人]分{p}个，[则多|还剩|就多出]{over}个；"
_THING = "[|花坛|菜地|操场|水池|草坪|广场]"
_SQUARE = "[一个|一块|有一个]正方形" + _THING + "[的|，]边长[是|为|]{few}米，[它的|这个正方形的|]"
_OBLONG = "[一个|一块|有一个]长方形" + _THING + "[的|，]长[是|为|]{many}米，宽[是|为|]{few}米，[它的|这个长方形的|]"
_ROUND = "[一个圆|一个圆形花坛|一个圆形水池|一块圆形草坪]的"
_CUBE = "[一个|有一个]正方体[|木块|纸盒|水箱][的|，]棱长[是|为|]{few}[厘米|分米]，[它的|这个正方体的|]"
_LENGTH, _AREA = "周长[是|为|有]多少[米|]？", "面积[是|为|有]多少[平方米|]？"

# Wording (one choice is drawn from each bracket) and equation.
TYPES = (
    (_CAGE + "[兔有|兔子有|有兔][多少|几]只？", "({feet}-{n}*2)/(4-2)"),
    (_CAGE + "[鸡有|有鸡][多少|几]只？", "({n}*4-{feet})/(4-2)"),
    (_CAGE + "[鸡和兔|鸡、兔|鸡兔]各[有|][多少|几]只？", "x+y={n};2*x+4*y={feet}"),
    (_WHEELS + "[自行车和三轮车|两种车]各有[多少|几]辆？", "x+y={n};2*x+3*y={wheels}"),
    (_SUM + "[较大的数|大数]是多少？", "({n}+{gap})/2"),
    (_SUM + "[较小的数|小数]是多少？", "({n}-{gap})/2"),
    (_SUM + "[这两个数|两数][各|分别]是多少？", "x+y={n};x-y={gap}"),
    (
        _SHARING + "[每人|如果每人]分{q}个，[则少|还差|就缺]{short}个．[一共有|有][多少|几][人|个人]？",
        "({over}+{short})/({q}-{p})",
    ),
    (_SQUARE + _LENGTH, "{few}*4"),
    (_SQUARE + _AREA, "{few}*{few}"),
    ("[一个|一块]正方形" + _THING + "的周长[是|为]{feet}米，[它的|]边长[是|为]多少米？", "{feet}/4"),
    (_OBLONG + _LENGTH, "({many}+{few})*2"),
    (_OBLONG + _AREA, "{many}*{few}"),
    (
        "[一个|一块]三角形" + _THING + "[的|，]底[是|为|长]{many}米，高[是|为|]{few}米，[它的|]" + _AREA,
        "{many}*{few}/2",
    ),
    (_ROUND + "半径[是|为]{few}米，[它的|]" + _LENGTH, "2*3.14*{few}"),
    (_ROUND + "半径[是|为]{few}米，[它的|]" + _AREA, "3.14*{few}^2"),
    (_ROUND + "直径[是|为]{few}米，[它的|]" + _LENGTH, "3.14*{few}"),
    (_ROUND + "直径[是|为]{few}米，[它的|]" + _AREA, "3.14*({few}/2)^2"),
    (_CUBE + "体积[是|为]多少？", "{few}^3"),
    ("[一根|一条][铁丝|彩带|电线]长{p}米，[用去|剪掉|截去]{many}厘米，[还剩|剩下]多少厘米？", "{p}*100-{many}"),
    ("[一袋面粉|一包糖|一桶油]重{p}千克，[用去|吃了|用掉]{feet}克，[还剩|剩下]多少克？", "{p}*1000-{feet}"),
    ("[一条路|一条水渠|一段公路]长{p}千米，[已经修了|修好了]{feet}米，[还剩|还要修]多少米？", "{p}*1000-{feet}"),
    (
        "[有|一共有]{many}[名同学去划船，每条船坐|个人过河，每条船限乘]{p}人，[至少|最少][需要|要租][几|多少]条船？",
        "{many}/{p}",
    ),
)


def classic_examples() -> list[Example]:
    """The same problems on every run."""
    rng, examples = random.Random(0), []
    for wording, equation in TYPES * PER_TYPE:
        few, many, p = rng.randint(5, 20), rng.randint(25, 60), rng.randint(3, 7)
        q, over = p + rng.randint(2, 3), rng.randint(11, 24)
        numbers = {"n": few + many, "gap": many - few, "feet": 2 * many + 4 * few, "wheels": 2 * many + 3 * few}
        numbers |= {"few": few, "many": many, "p": p, "q": q, "over": over, "short": many * (q - p) - over}
        text = re.sub(r"\[(.*?)\]", lambda choices: rng.choice(choices[1].split("|")), wording)
        examples.append(to_example({"text": text.format(**numbers), "equation": equation.format(**numbers)}))
    return examples
