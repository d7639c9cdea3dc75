"""Powers, indices, fractions and symbol fonts, written as plain text that means the same."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

UNKNOWN = "[?]"
FORMULA = "[公式]"
RAISED, LEVEL, LOWERED = 1, 0, -1

_UP = dict(zip("0123456789+-−﹣－＋=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻⁺⁼⁽⁾", strict=True))
_UP |= zip("abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ", strict=True)
_UP |= {"∘": "°", "–": "⁻"}
_DOWN = dict(zip("0123456789+-−﹣－＋=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₋₊₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_NO_POWER = re.compile(r"[\W_①-⑳]*|\[.*\]")  # primes, degrees, note marks and punctuation are no exponents
_TERM = re.compile(r"√?(?:\d+(?:\.\d+)?|[^\W\d_]|[\u4e00-\u9fff]+|\[[^\[\]]+\]|\([^()]*\))[⁰¹²³⁴-⁹ⁿ₀-₉]*")
_PRODUCT = re.compile(r"[\w.√]+")
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"  # noncharacters, which no text holds
_FRACTION = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_BINDS_NEXT = re.compile(f"[0-9A-Za-zα-ω÷/√^{_CLOSE}]")
_BINDS_LAST = re.compile(f"[0-9A-Za-zα-ω(√⁰¹²³⁴-⁹ⁿ^{_OPEN}]")

# What each font draws for the codes from 0x20, or from 0xA0. A space stands for a piece of a tall bracket or a gap.
_SYMBOL_LOW = " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"
_SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√·¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑(  [  ⎧{⎩  〉∫⌠⎮⌡)  ]  ⎫}⎭"
_FONTS = {
    "symbol": dict(enumerate(_SYMBOL_LOW, 0x20)) | dict(enumerate(_SYMBOL_HIGH, 0xA0)),
    "wingdings": dict(enumerate("⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x80))
    | dict(zip(b" lnopqu\x9e\x9f\xa1\xa7\xa8\xab\xd8\xfb\xfc\xfd\xfe", " ●■□□□◆·•○▪□★➢✗✓☒☑", strict=True))
    | dict(zip(b"\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0", "←→↑↓←→↑↓⇦⇨", strict=True)),
    "wingdings2": dict(enumerate("⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x69)) | dict(zip(b" OPRT\xa3", " ✗✓☑☒□", strict=True)),
}
_SYMBOL_AREA = range(0xF020, 0xF100)  # where Windows puts a symbol font's codes
_RADICALS = str.maketrans(
    "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳⺟⻁⻫⻭⻯⻲戶黑",
    "民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟母虎斉歯竜亀户黑",
)
_UNUSUAL = re.compile("[\u2e80-\u2fdf\uf900-\ufb06\U0001d400-\U0001d7ff]")


def usual_characters(text: str) -> str:
    """Text as it would be typed. PDFs, and files converted from them, often hold the radical ⼈ for 人."""
    return _UNUSUAL.sub(lambda it: unicodedata.normalize("NFKC", it[0]).translate(_RADICALS), text)


def in_font(text: str, font: str) -> str:
    """What text shows as in a font, which may draw other signs in the places of letters."""
    if font and _family(font) in (*_FONTS, "wingdings3", "webdings", "mtextra"):
        return "".join(symbol(ord(char), font) for char in text)
    return re.sub("[\uf020-\uf0ff]", UNKNOWN, text)


def symbol(code: int, font: str) -> str:
    """The sign that a symbol font draws for a code, or UNKNOWN."""
    if code > 0xFF and code not in _SYMBOL_AREA:
        return chr(code)
    return _FONTS.get(_family(font), {}).get(code & 0xFF, UNKNOWN)


def _family(font: str) -> str:
    return re.sub(r"^\w{6}\+|[ -]|regular$|mt$", "", font.lower())  # a PDF names a subset as in ABCDEF+SymbolMT


def raised(text: str) -> str:
    """An exponent or a charge: ² where Unicode has the signs, else ^(…)."""
    text = settled(text)
    core = text.strip()
    if core and all(char in _UP for char in core.replace(" ", "")):
        return text.replace(core, "".join(_UP.get(char, "") for char in core))
    return text if _NO_POWER.fullmatch(core) else text.replace(core, "^" + bracketed(core))


def lowered(text: str, before: str = "", after: str = "") -> str:
    """An index. A number stays as people type it, as in CO2, unless it would run into its neighbours, as in log₂8."""
    text = settled(text)
    core = text.strip()
    runs_together = before[-1:].isdecimal() or before.endswith("log") or after[:1].isdecimal()
    if _NO_POWER.fullmatch(core) or (core.isdecimal() and before and not runs_together):
        return text
    if all(char in _DOWN for char in core):
        return text.replace(core, "".join(_DOWN[char] for char in core))
    return text.replace(core, "_" + bracketed(core))


def with_scripts(parts: Iterable[tuple[str, int]]) -> str:
    """The text of parts that are each RAISED, LEVEL or LOWERED."""
    filled = (part for part in parts if part[0])
    spans = [("".join(text for text, _ in same), level) for level, same in groupby(filled, lambda part: part[1])]
    written: list[str] = []
    for (text, level), (after, next_level) in zip(spans, [*spans[1:], ("", LEVEL)], strict=False):
        if level == LOWERED:
            text = lowered(text, written[-1] if written else "", after if next_level == LEVEL else "")
        written.append(raised(text) if level == RAISED else text)
    return "".join(written)


def bracketed(text: str) -> str:
    """Text as one operand: in brackets, unless it is one number, letter or word."""
    text = settled(text)
    return text if _TERM.fullmatch(text) else f"({text})"


def fraction(over: str, under: str) -> str:
    """A fraction on one line, between marks that `settled` removes once its neighbours are known."""
    over, under = settled(over).strip(), settled(under).strip()
    return f"{_OPEN}{over if _PRODUCT.fullmatch(over) else bracketed(over)}/{bracketed(under)}{_CLOSE}"


def settled(text: str) -> str:
    """Text whose fractions have the brackets that their neighbours call for. Three and a half is 3又1/2."""

    def written(found: re.Match[str]) -> str:
        before, after = text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
        if before.isdecimal() and re.fullmatch(r"\d+/\d+", found[1]):
            return f"又{found[1]}"
        return f"({found[1]})" if _BINDS_NEXT.match(before) or _BINDS_LAST.match(after) else found[1]

    return _FRACTION.sub(written, text) if _OPEN in text else text
