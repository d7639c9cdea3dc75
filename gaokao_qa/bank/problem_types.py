"""The type of a math word problem, such as 行程 or 鸡兔同笼."""

import re
from collections.abc import Sequence

from gaokao_qa.bank.terms import Vectors, terms

# The first rule that matches a cleaned text wins.
_RULES = {
    "鸡兔同笼": r"鸡.*兔|兔.*鸡|头.{0,12}[脚腿足]|[答做]对.*[答做]?错.*扣|三轮车.*轮子",
    "浓度": r"浓度|[盐糖药]水|溶液|含[盐糖]",
    "年龄": r"年龄|\d岁",
    "植树": r"每隔.*[棵根盏面]|锯成|两端都",
    "盈亏": r"每人.*[多剩余].*每人.*[少缺差]|每人.*[少缺差].*每人.*[多剩余]",
    "工程": r"合[作做修]|单独|独做|工作效率|一[项件]工[程作]",
    "行程": r"速度|时速|相遇|相向|相对[开而]|追[上及]|[顺逆][水流]"
    r"|每(?:小时|分钟?|秒钟?)[行走跑飞骑]|[米里]/[时小分秒]",
    "几何": r"面积|周长|体积|容积|[半直]径|[边棱]长|[长正]方[形体]|圆[柱锥]|三角形|梯形",
    "平均数": r"平均(?:数|成绩|分[是为数]|身高|体重)",
    "价格": r"[单原现售进定标]价|[降涨提]价|[\d一二三四五六七八九]折|利[润息率]|找回|[买卖售].*元|元.*[买卖售]",
    "和差": r"(?:共|和是|和为).*(?:比.{1,8}[多少大小]|倍).*(?:各|分别)|[和差][是为]\d.*(?:倍|[和差][是为]\d)",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _RULES.items()}
_MIN_MARGIN = 0.0


def type_by_rule(text: str) -> str:
    """The type that a cleaned text's keywords give, or an empty string."""
    return next((name for name, pattern in _PATTERNS.items() if pattern.search(text)), "")


class ProblemTypes:
    """The types of math word problems: by keyword, else by what else the problems of each type say."""

    def __init__(self, texts: Sequence[str]) -> None:
        labelled = {text: name for text in texts if (name := type_by_rule(text))}
        self._model = None
        if len(set(labelled.values())) > 2:
            from sklearn.svm import LinearSVC  # takes a second to import, and only math needs it

            self._vectors = Vectors(map(_without_keywords, labelled))
            self._model = LinearSVC(C=0.3, random_state=0).fit(self._vectors.matrix, list(labelled.values()))

    def of(self, texts: Sequence[str]) -> list[str]:
        """The type of each cleaned text, or an empty string where neither rule nor classifier is sure."""
        names = list(map(type_by_rule, texts))
        if self._model and (unknown := [at for at, name in enumerate(names) if not name]):
            margins = self._model.decision_function(self._vectors.of(_without_keywords(texts[at]) for at in unknown))
            for at, row in zip(unknown, margins, strict=True):
                names[at] = str(self._model.classes_[row.argmax()]) if row.max() > _MIN_MARGIN else ""
        return names


def _without_keywords(text: str) -> list[str]:
    return [term for term in terms(re.sub(r"\d+", "0", text)) if len(term) == 1 or not type_by_rule(term)]
