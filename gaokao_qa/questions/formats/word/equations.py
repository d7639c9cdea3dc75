"""Word's equations and its older EQ fields, each on one line with the same meaning."""

import re
import unicodedata
from typing import Any

from gaokao_qa.questions.formats.notation import FORMULA, bracketed, fraction, lowered, raised, symbol
from gaokao_qa.questions.formats.word.package import attribute, tag_of

_WRAPPERS = "oMath e num den sub sup deg lim fName r box borderBox ins moveTo sdt sdtContent smartTag"
_UNSEEN = frozenset(["del", "moveFrom", "bookmarkStart", "bookmarkEnd", "proofErr", "lastRenderedPageBreak", "br"])
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_ARROW = re.compile(r"[=＝→⟶←⇌⇋⇄⇔⇒↔─—-]+")
_ACCENTS = {"→": "\u20d7", "¯": "\u0304", "‾": "\u0304", "^": "\u0302", "⌒": "\u0311", "⏜": "\u0311", "︵": "\u0311"}
_SWITCH = re.compile(r"\\([A-Za-z])((?:\s*\\[A-Za-z]{2}\s*(?:-?\d+|\\[^A-Za-z]|\\[A-Za-z](?![A-Za-z(\\ ]))?)*)\s*\(")
_EMPHASIS_MARKS = frozenset(["", ".", "．", "·", "•", "﹒"])


def equation_text(element: Any) -> str:
    """An Office Math element. A structure that is not known shows as FORMULA."""
    tag = tag_of(element)
    if tag.endswith("Pr") or tag in _UNSEEN:
        return ""

    def part(name: str) -> str:
        return "".join(map(equation_text, element.iterfind("{*}" + name)))

    def parts(name: str, parent: Any = element) -> list[str]:
        return [equation_text(child) for child in parent.iterfind("{*}" + name)]

    def setting(name: str, default: str) -> str:
        given = attribute(element.find(f"{{*}}{tag}Pr/{{*}}{name}"), "val")
        return default if given is None else given

    match tag:
        case "t":
            return re.sub("[\u200b\u2061-\u2064]", "", element.text or "")
        case "sym":
            return symbol(int(attribute(element, "char") or "0", 16), attribute(element, "font") or "")
        case "oMathPara":
            return " ".join(parts("oMath"))
        case "f" if setting("type", "bar") == "noBar":
            return f"{part('num')},{part('den')}"
        case "f":
            return fraction(part("num"), part("den"))
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts("e")) + setting("endChr", ")")
        case "rad":
            return _root(part("deg"), part("e"))
        case "sSup" | "sSub" | "sSubSup":
            base = part("e")
            is_stacked = any(tag_of(it) in ("f", "sSup") for it in element.iterfind("{*}e/*"))
            base = bracketed(base) if is_stacked else base
            return base + lowered(part("sub"), base) + raised(part("sup"))
        case "sPre":
            return raised(part("sup")) + lowered(part("sub")) + part("e")
        case "nary":
            return f"{setting('chr', '∫')}{lowered(part('sub'))}{raised(part('sup'))} {part('e')}"
        case "func":
            argument = part("e")
            return part("fName") + (argument if argument.startswith("(") else bracketed(argument))
        case "limLow" | "limUpp":
            return _annotated(part("e"), part("lim"))
        case "acc" | "bar":
            return _accented(part("e"), setting("chr", "^" if tag == "acc" else "¯"))
        case "groupChr":
            sign = setting("chr", "")
            is_arrow = _ARROW.fullmatch(sign)
            return _annotated(sign, part("e")) if is_arrow else _accented(part("e"), _ACCENTS.get(sign, ""))
        case "eqArr":
            return "; ".join(parts("e")).replace("&", "")
        case "m":
            return "; ".join(", ".join(parts("e", row)) for row in element.iterfind("{*}mr"))
        case "phant":
            return "" if setting("show", "1") in ("0", "off", "false") else part("e")
    return "".join(map(equation_text, element)) if tag in _WRAPPERS.split() else FORMULA


def _root(degree: str, body: str) -> str:
    """The body is in brackets unless it is one term."""
    return (_ROOTS.get(degree.strip()) or f"{raised(degree)}√") + bracketed(body.strip())


def _annotated(base: str, note: str) -> str:
    """Something with a note above or below it: a limit, or the conditions of a reaction."""
    if note.strip() in _ACCENTS and not _ARROW.fullmatch(base):
        return _accented(base, note.strip())
    return f"{base}({note.strip()})" if note.strip() else base


def _accented(base: str, sign: str) -> str:
    mark = _ACCENTS.get(sign, sign)
    if len(base) > 1 and mark in ("\u20d7", "\u0311"):
        return ("向量" if mark == "\u20d7" else "弧") + base
    return (bracketed(base) if mark else base) + mark


def field_text(code: str) -> str | None:
    """What an EQ or SYMBOL field draws; None for any other field, which stores its result."""
    if found := re.match(r'(?i)\s*symbol\s+(\d{1,5})(?:.*\\f\s*"([^"]*)")?', code):
        return symbol(int(found[1]), found[2] or "Symbol")
    if not (found := re.match(r"(?is)\s*eq\b(.*)", code)):
        return None
    body = re.sub(r'\\\*\s*(?:"[^"]*"|\w+)', "", found[1]).strip()
    try:
        return ",".join(_arguments(body, 0)[0]).strip()
    except (ValueError, RecursionError):
        return FORMULA


def _arguments(code: str, at: int) -> tuple[list[str], int]:
    """The texts between commas from a place up to the closing bracket, and the place after that."""
    texts, depth = [""], 0
    while at < len(code):
        char = code[at]
        if switch := _SWITCH.match(code, at):
            inner, at = _arguments(code, switch.end())
            texts[-1] += _drawn(switch[1].lower(), switch[2].lower(), [it.strip() for it in inner], texts[-1])
            continue
        at += 1
        if char == "\\":
            if code[at : at + 1].isalpha():
                raise ValueError(code)
            texts[-1] += code[at : at + 1]
            at += 1
        elif char == ")" and not depth:
            break
        elif char == "," and not depth:
            texts.append("")
        else:
            depth += (char == "(") - (char == ")")
            texts[-1] += char
    return texts, at


def _drawn(switch: str, options: str, texts: list[str], before: str) -> str:
    match switch, texts:
        case "f", [over, under]:
            return fraction(over, under)
        case "r", [body]:
            return _root("", body)
        case "r", [degree, body]:
            return _root(degree, body)
        case "s", [text]:
            return (
                text if re.search(r"\\(?:up|do)\s*0", options) else lowered(text) if "do" in options else raised(text)
            )
        case "s", [over, under]:
            return lowered(under, before) + raised(over)
        case "o", _:
            return _overstruck(texts, is_left="al" in options)
        case "b", _:
            sides: dict[str, str] = dict(re.findall(r"\\([lrb])c\s*\\(.)", options)) or {"b": "("}
            left = sides.get("l", sides.get("b", ""))
            right = sides.get("r", sides.get("b", "").translate(str.maketrans("([{<", ")]}>")))
            return left + ",".join(texts) + right
        case "a", _:
            return "; ".join(filter(None, texts))
        case "x", [text]:
            return _accented(text, "¯") if options.strip() == "\\to" else text
        case "i", [low, high, body]:
            return f"{'∑' if 'su' in options else '∏' if 'pr' in options else '∫'}{lowered(low)}{raised(high)} {body}"
        case "l" | "d", _:
            return ",".join(texts)
    raise ValueError(switch)


def _overstruck(texts: list[str], is_left: bool) -> str:
    """Texts printed over each other: a circled number, a charge over an index, pinyin, or a reaction's conditions."""
    unmarked = [re.sub(r"^[_^](?:\((.*)\)|(.*))$", lambda it: it[1] or it[2] or "", text) for text in texts]
    plain = [unicodedata.normalize("NFKC", text) for text in unmarked]
    if len(texts) == 2 and plain[0] in ("○", "◯", "〇"):
        number = int(plain[1]) if plain[1].isdecimal() else 0
        return chr(ord("①") + number - 1) if 1 <= number <= 20 else f"({plain[1]})"
    if len(texts) == 2 and is_left:
        return lowered(plain[1], " ") + raised(plain[0])
    if _ARROW.fullmatch(plain[0]):
        return _annotated(texts[0][-1] if "→" in texts[0] else texts[0], ",".join(filter(None, plain[1:])))
    if len(texts) == 2 and plain[1] in _EMPHASIS_MARKS:
        return texts[0]
    if len(texts) == 2 and plain[1] in (*_ACCENTS, "-"):
        return _accented(texts[0], plain[1].replace("-", "¯"))
    is_ruby = len(texts) == 2 and re.fullmatch("[\u3400-\u9fff]+", texts[1])
    return texts[1] if is_ruby else FORMULA
