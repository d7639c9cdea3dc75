"""Internal links, categories, files and external links."""

import re

CATEGORY_PREFIXES = frozenset(["category", "cat", "分类", "分類"])
_FILE_PREFIXES = frozenset(["file", "image", "media", "文件", "档案", "檔案", "图像", "圖像", "图片", "圖片", "媒体"])
_NAMESPACE = re.compile(
    r"(?:wikipedia|wp|template|t|help|h|portal|p|user|special|talk|draft|module|mediawiki|project|wikiproject|"
    r"w|s|q|b|n|v|d|m|c|wikt|wikisource|wiktionary|wikiquote|wikibooks|commons|meta|"
    r"维基百科|維基百科|模板|帮助|幫助|主题|主題|用户|用戶|使用者|特殊|讨论|討論|草稿|模块|模組)"
    r"(?:[ _]?(?:talk|讨论|討論))?"
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z-]+)?|simple")
_PLAIN = re.compile(r"\[\[([^\[\]|:\n]*+)(?:\|([^\[\]]*+))?\]\]")
_ANY = re.compile(r"\[\[(?!\[)([^\[\]|\n]*+)(?:\|((?:[^\[\]]++|\[(?!\[)[^\[\]]*+\])*+))?\]\]")
_EXTERNAL = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ ?([^\[\]\n]*+)\]")


def in_other_namespace(title: str) -> bool:
    """Whether a title's prefix takes it out of the articles."""
    prefix, colon, _ = title.lower().partition(":")
    return bool(colon and (prefix in CATEGORY_PREFIXES or prefix in _FILE_PREFIXES or _NAMESPACE.fullmatch(prefix)))


def strip_links(text: str) -> tuple[str, list[str], list[str]]:
    """The text as shown, the titles that it links to, and its categories."""
    parts = _PLAIN.split(text)  # nearly all links, without a call for each
    targets = parts[1::3]
    parts[1::3] = [label or target for target, label in zip(targets, parts[2::3], strict=True)]
    del parts[2::3]
    categories = []

    def prefixed(match: re.Match[str]) -> str:
        target = match[1].strip()
        inline = target.startswith(":")
        target = target.lstrip(":")
        prefix, colon, name = target.partition(":")
        kind = prefix.strip().lower() if colon else ""
        foreign = colon and _LANGUAGE.fullmatch(prefix)
        if not inline and kind in CATEGORY_PREFIXES:
            categories.append(name.strip())
            return ""
        if not inline and (kind in _FILE_PREFIXES or (foreign and not match[2])):
            return ""
        if foreign or in_other_namespace(target):
            return match[2] or name
        targets.append(target)
        return match[2] or target

    text = _EXTERNAL.sub(r"\1", "".join(parts))
    for _ in range(3):  # a caption may hold a prefixed link
        text, found = _ANY.subn(prefixed, text)
        if not found:
            break
    return text, [target for target in targets if "{" not in target], [name for name in categories if "{" not in name]
