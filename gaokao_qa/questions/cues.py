"""What a question's wording says about it: that it needs a figure, or has several right options."""

import re

_PICTURE = re.compile(r"\[(?:图.?|公式|\?)\]|<img\b|!\[|\\includegraphics")
_KINDS = (
    "示意|分布|统计|曲线|柱状|折线|剖面|地形|形势|结构|流程|模式|关系|变化|景观"
    "|坐标|等值线|过程|系谱|简|略|局部|对比|构成|家系"
)
_NOT_A_FIGURE = "书|腾|谋|存|强|案|纸|们|画|灵|瓦|拉|例|层|标"
_FIGURE = re.compile(
    rf"""(?:(?<![以天之私手部属笔陛])下|(?<![以史际质本会治济想])[上左右]|如|(?<!解)读|[见据该附])图(?!{_NOT_A_FIGURE})
    | (?<![意企试力妄版蓝宏地构绘制插拼拉浮河])图
      (?:[ ]?\d{{1,2}}(?![\d年世个万])|[甲乙丙丁①]|[a-dA-D]\b|[一二三][^一-鿿]|[中示]|所示)
    | (?<![^。，；\s])图为 | 关于此图
    | [甲乙丙丁两]图(?!{_NOT_A_FIGURE})
    | (?:下[列面述边]|以下|[左右][侧边面]|如下|读|观察)[^，。；？\n]{{0,24}}?
      (?:(?:{_KINDS}|幅|[各四])图|漫画|(?<!的是)图片)(?![家]|{_NOT_A_FIGURE})
    | (?:下列|下面|以下|如下)的?(?:地?图(?!{_NOT_A_FIGURE})|照片) | [该这][幅张]?漫画 | 漫画《 | 这[幅张](?:地?图|照片)
    | (?:{_KINDS})图(?:中|如下|[”"]?[，,。．）)]?[ ]?(?:据此|回答|完成))""",
    re.VERBOSE,
)
_TABLE = re.compile(
    r"(?:(?<![以天之私])下|如|(?<![数依证根])[读见据]|根据|依据|(?<![以史际质本会])[上右左])表(?![现明达示述彰演决面层态扬皮])"
    r"|(?<![代发外地列年图钟仪])表(?: ?\d{1,2}(?![\d年世个万])|格?中)"
)
_CELLS = re.compile(r"[^\s|]+")
_SEVERAL = re.compile(
    r"(?:^|[(（【\[]|[本此]题[为是]?)\s?(?:[多双]项?选|不定项|可多选)(?![举用取])|有两项(?:是)?(?:正确|符合)|(?:多|两)个正确(?:选项|答案)"
)
_SEVERAL_TYPE = re.compile(r"[多双复]项?选|不定项|(?i:multi(?:ple)?[-_ ]?(?:select|answer|response)|multi[-_ ]?choice)")


def needs_figure(stem: str, options: dict[str, str]) -> bool:
    """Whether a question refers to a picture, or to a table that is not typed out in it."""
    if _PICTURE.search(" ".join([stem, *options.values()])):
        return True
    if ("图" in stem or "漫画" in stem or "照片" in stem) and _FIGURE.search(stem):
        return True
    return "表" in stem and bool(_TABLE.search(stem)) and not _holds_table(stem)


def _holds_table(stem: str) -> bool:
    rows = [len(_CELLS.findall(line)) for line in stem.split("\n") if "。" not in line.rstrip("。")]
    return "<table" in stem or "\\begin{" in stem or sum(cells > 1 for cells in rows) > 1 or max(rows, default=0) > 11


def is_multi_select(stem: str, kind: str | None) -> bool:
    """Whether the stem or the question's type says that several options are right."""
    return bool((kind and _SEVERAL_TYPE.search(kind)) or (("选" in stem or "项" in stem) and _SEVERAL.search(stem)))


def is_open_type(kind: object) -> bool:
    """Whether a type or a section heading names questions that have no options."""
    text = str(kind)
    return bool(
        re.search(r"非选择|主观|填空|判断|[简问解]答|论述|材料|综合|计算|应用|作文|探究|辨析|实验|证明", text)
    ) and not (re.search(r"(?<!非)选择|[单多双]选", text))
