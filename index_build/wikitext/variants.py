"""Language-converter markup, -{...}- and NoteTA, read as a mainland reader sees it."""

import re
from collections.abc import Iterable

from gaokao_qa.text import fold

_RULE = re.compile(r"-\{([^{}]*+)\}-")
_FLAGS = re.compile(r"\s*([A-Z;\s-]*+|zh[a-z;\s-]*+)\|")
_CHOICE = re.compile(r"(?:^|;|=>)\s*(zh(?:-[a-z]{2,4})?)\s*:([^;]*)", re.I)
_PAGE_RULE = re.compile(r"-\{\s*([AHT])\s*\|([^{}]*+)\}-")
_ARGUMENT = re.compile(r"\s*(\w+)\s*=(?!>)")
_ONE_WAY = re.compile(r"([^;:=]++)=>\s*(zh(?:-[a-z]{2,4})?)\s*:([^;]*)", re.I)
_MOST_WORDS, _LONGEST_RULE = 500, 1000  # keep a page's rendering linear in its length
PREFERRED = ("zh-cn", "zh-hans", "zh-sg", "zh-my", "zh")


def choose_variants(text: str) -> str:
    """Replace each rule that holds no template by the text that it shows."""
    return _RULE.sub(_shown, text)


def _shown(match: re.Match[str]) -> str:
    rule = match[1]
    if flags := _FLAGS.match(rule):
        if set(flags[1]) & set("HT") or flags[1].strip() == "-":
            return ""
        rule = rule[flags.end() :]
    choices = _choices(rule)
    if not choices:
        return rule
    return next((choices[code] for code in PREFERRED if code in choices), next(iter(choices.values())))


def _choices(rule: str) -> dict[str, str]:
    return {code.lower(): text.strip() for code, text in _CHOICE.findall(rule)}


class Conversions:
    """A page's own rules for regional words, such as 賽局理論 for 博弈论. Shared groups (G1=...) lie in other pages."""

    def __init__(self, wikitext: str, note_arguments: Iterable[str]) -> None:
        rules = _PAGE_RULE.findall(wikitext)
        for argument in note_arguments:
            name = _ARGUMENT.match(argument)
            rules.append((name[1].upper(), argument[name.end() :]) if name else ("", argument))
        self._titles: list[str] = []
        self._mainland: dict[str, str] = {}
        for name, rule in rules:
            if name == "T":
                self._titles += _choices(rule[:_LONGEST_RULE]).values()
            elif len(self._mainland) < _MOST_WORDS:
                self._mainland |= _mainland_words(rule[:_LONGEST_RULE])

    def apply(self, text: str) -> str:
        """The text with the mainland's words. A word that differs only in script stays as written."""
        if not self._mainland:
            return text
        longest_first = sorted(self._mainland, key=len, reverse=True)
        return re.sub("|".join(map(re.escape, longest_first)), lambda word: self._mainland[word[0]], text)

    def other_titles(self, title: str) -> list[str]:
        """What the page is called in other regions."""
        if not (self._titles or self._mainland):
            return []
        names = {fold(name): name for name in [*self._titles, self.apply(title)] if name}
        return [name for folded, name in names.items() if folded != fold(title)]


def _mainland_words(rule: str) -> dict[str, str]:
    """Each word that a rule names, with what is shown for it."""
    if "=>" in rule:
        one_way = filter(None, map(_ONE_WAY.match, rule.split(";")))
        pairs = [(it[1].strip(), it[3].strip()) for it in one_way if it[2].lower() in ("zh-cn", "zh-hans")]
    else:
        choices = _choices(rule)
        mainland = choices.get("zh-cn") or choices.get("zh-hans") or ""
        pairs = [(word, mainland) for word in choices.values()]
    pairs = [(word, shown) for word, shown in pairs if word and shown]
    # The mainland's word stands for itself, so that no shorter word within it is replaced.
    return {shown: shown for _, shown in pairs} | {
        word: word if fold(word) == fold(shown) else shown for word, shown in pairs
    }
