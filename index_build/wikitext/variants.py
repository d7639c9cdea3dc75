"""Language-converter markup, -{...}-, read as a mainland reader sees it."""

import re

_RULE = re.compile(r"-\{([^{}]*+)\}-")
_FLAGS = re.compile(r"\s*([A-Z;\s-]*+|zh[a-z;\s-]*+)\|")
_CHOICE = re.compile(r"(?:^|;|=>)\s*(zh(?:-[a-z]{2,4})?)\s*:([^;]*)", re.I)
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
    choices: dict[str, str] = {code.lower(): text.strip() for code, text in _CHOICE.findall(rule)}
    if not choices:
        return rule
    return next((choices[code] for code in PREFERRED if code in choices), next(iter(choices.values())))
