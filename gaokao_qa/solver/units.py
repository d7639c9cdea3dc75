"""Units of measure and measure words."""

from fractions import Fraction

_SCALES: dict[str, dict[str, int | str]] = {
    "length": {"千米 公里 km": 1000, "米 m": 1, "分米 dm": "0.1", "厘米 cm": "0.01", "毫米 mm": "0.001"},
    "area": {
        "平方千米 平方公里 km2": 10**6,
        "公顷": 10**4,
        "平方米 m2": 1,
        "平方分米 dm2": "0.01",
        "平方厘米 cm2": "0.0001",
    },
    "volume": {"立方米 m3": 1000, "立方分米 dm3 升": 1, "立方厘米 cm3 毫升 ml": "0.001"},
    "mass": {"吨": 1000, "千克 公斤 kg": 1, "斤": "0.5", "克 g": "0.001"},
    "time": {"小时 h": 3600, "分钟 min": 60, "秒钟 秒": 1},
    "money": {"亿元": 10**8, "万元": 10**4, "元": 1, "角": "0.1"},
}
MEASURES = {
    name: (dimension, Fraction(scale))
    for dimension, scales in _SCALES.items()
    for names, scale in scales.items()
    for name in names.split()
}
COUNTERS = frozenset(
    "个只人名位本页张支枝棵株朵条根件台辆架艘头匹双副套把块颗粒袋箱盒包瓶桶筐篮盘碗杯盆束捆堆份道题次下场层排行列组队班间户"
    "座幢节段片面封枚顶篇首字圈步车船"
)
_OTHERS = {"天", "年", "周", "星期", "个月", "月", "日", "岁", "倍", "度", "分", "时", "亩", "千瓦时", "万", "亿"}
UNIT = "|".join(sorted({*MEASURES, *COUNTERS, *_OTHERS}, key=lambda name: (-len(name), name)))

# Units that convert only when one is named beside the other, as 分 may be a minute, a cent or a mark.
_LADDERS = (
    {
        "周": 604_800,
        "星期": 604_800,
        "天": 86_400,
        "日": 86_400,
        "小时": 3600,
        "时": 3600,
        "分钟": 60,
        "分": 60,
        "秒": 1,
    },
    {"元": 100, "角": 10, "分": 1},
    {"世纪": 1200, "年": 12, "个月": 1, "月": 1},
)


def dimension(unit: str) -> str:
    """What a unit measures; all measure words count things."""
    return MEASURES[unit][0] if unit in MEASURES else "count" if unit in COUNTERS else unit


def ratio(source: str, target: str) -> Fraction | None:
    """How many of `target` make one `source`, if they measure the same thing."""
    if source in MEASURES and target in MEASURES and dimension(source) == dimension(target):
        return MEASURES[source][1] / MEASURES[target][1]
    return next((Fraction(sizes[source], sizes[target]) for sizes in _LADDERS if {source, target} <= set(sizes)), None)


def conversion(source: str, target: str) -> Fraction:
    """The ratio of two units; 1 where they do not measure the same thing."""
    return ratio(source, target) or Fraction(1)
