"""The user's own textbooks and notes. Each section becomes a page, titled by its heading."""

import re
from collections.abc import Iterator
from pathlib import Path

from gaokao_qa.common import files
from gaokao_qa.errors import InputError
from gaokao_qa.index.page import Page, Source
from gaokao_qa.questions.formats.json_records import json_entries
from gaokao_qa.questions.reading import Entry
from gaokao_qa.text import fold
from index_build.sources.batch import from_text
from index_build.sources.corpora import contents_record
from index_build.sources.note_files import MARKDOWN, text_of

SUFFIXES = (".txt", ".md", ".markdown", ".docx", ".pdf", ".pptx", ".jsonl", ".json")
_NUMERAL = r"[\d一二三四五六七八九十百]{1,4}"
_LESSON = rf"第 ?{_NUMERAL} ?(?:课|課|章|节|節|单元|單元)[^\S\n]*+[:：、]?[^\S\n]*+"
_HEADING = re.compile(rf"^[^\S\n]*+(?:(#{{1,6}}) +|(?={_LESSON}[^\n。，]{{1,40}}$))(.+)", re.M)
_NUMBERING = re.compile(rf"^(?:{_LESSON}|[(（]{_NUMERAL}[)）]|{_NUMERAL}(?:\.\d+)*[、.．](?!\d))\s*(?=\S)")
_ASPECT_LEVEL = 7  # below all of Markdown's
# A heading such as 背景 names no subject, so its section stays on the page above.
_ASPECT = re.compile(
    "(?:历史|主要|根本|基本)?(?:背景|原因|条件|目的|内容|措施|过程|经过|概况|概述|结果|影响|意义|作用|评价|特点|性质|局限|小结|[与和及、])+[:：]?"
)


def storable(name: str | Path) -> str:
    """A file's name or path as valid text, which on Linux it need not be."""
    return str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")


def pages(path: Path) -> Iterator[Page]:
    """The pages of one file."""
    source, suffix = Source(path.name, "notes"), path.suffix.lower()
    text = text_of(path)
    if suffix.startswith(".json"):
        yield from (page for entry in json_entries(text) for page in _record(path, source, entry))
        return
    for title, body in _sections(storable(path.stem), text):
        yield from_text(Page(title, source), files.plain_markdown(body) if suffix in MARKDOWN else body)


def _sections(name: str, text: str) -> list[tuple[str, str]]:
    """Each heading that has text, with that text after the headings above it.

    In an outline the facts are themselves headings, so one with nothing under it is a line of the section above.
    """
    opening, *parts = _HEADING.split(text)
    sections, above = [(name, "", [opening])], list[tuple[int, str, list[str]]]()
    titles = [_NUMBERING.sub("", files.plain_markdown(heading).strip("# \t")) or name for heading in parts[1::3]]
    levels = list(map(_level, parts[::3], parts[1::3], titles))
    for level, following, title, body in zip(levels, [*levels[1:], 0], titles, parts[2::3], strict=False):
        if level == _ASPECT_LEVEL:
            sections[-1][2].extend([title, body])
            continue
        above = [parent for parent in above if parent[0] < level]
        is_bare = not body.strip() and following <= level
        if is_bare and above:
            above[-1][2].append(title)
            continue
        sections.append((title, " / ".join(parent for _, parent, _ in above), [title if is_bare else body]))
        above.append((level, title, sections[-1][2]))
    return [(title, "\n".join([parents, *lines])) for title, parents, lines in sections if "".join(lines).strip()]


def _level(marks: str | None, heading: str, title: str) -> int:
    if _ASPECT.fullmatch(fold(title)):
        return _ASPECT_LEVEL
    return len(marks) if marks else 0 if re.match(r"第\S{1,6}?(?:单元|章)", fold(heading)) else 1


def _whole(text: str) -> str:
    """JSON can spell half of a surrogate pair, which cannot be stored."""
    return text.encode(errors="replace").decode()


def _record(path: Path, source: Source, entry: Entry) -> list[Page]:
    match entry.record:
        case {"title": str(title), "text": str(text)}:
            return [from_text(Page(_whole(title).strip() or storable(path.stem), source), _whole(text))]
        case {"id": str() | int() as name, "contents": str(text)} if str(name).strip() and type(name) is not bool:
            given = {"id": name, "title": entry.record.get("title") or "", "contents": text}
            return contents_record(source, {field: _whole(str(value)) for field, value in given.items()})
        case InputError() as error:
            raise InputError.at(path, entry.line, error)
    raise InputError.at(path, entry.line, 'expected an object whose "title" and "text" are text')
