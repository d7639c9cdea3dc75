"""Which notes and banks a build replaces, and what the others are called so that no two share a name."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import PurePath, PurePosixPath

from gaokao_qa.index.page import Page
from index_build.sources.batch import Batch
from index_build.sources.notes import storable

_FOLDERS_SHOWN = 2  # names appear in evidence, so they never spell out a whole path
_SHARED_BY_AN_EDIT = 0.5  # of the old text


@dataclass(eq=False)
class Claim:
    """Notes or a bank that want a place in an index. `origin` is the file that they came from, where that is known."""

    written: str  # the source's name on its pages, as they are read
    origin: str | None
    is_bank: bool
    pages: Callable[[], Iterable[Page | str]]
    name: str | None = None  # its name in the index; None once it is replaced

    @cached_property
    def lines(self) -> set[str]:
        """The distinct lines of its text."""
        return {line for page in self.pages() if isinstance(page, Page) for line in page.text.split("\n")}

    @cached_property
    def is_adrift(self) -> bool:
        """Whether its file is unknown or gone, so that only its text can tell whether it comes again."""
        return not (self.origin and os.path.exists(self.origin))


def settle(held: Sequence[Claim], incoming: Sequence[Claim], reserved: Iterable[str]) -> list[str]:
    """Name each incoming claim, and unname those that it replaces. Returns notices of the doubtful cases."""
    taken = {*reserved, *(claim.written for claim in held)}
    wanted = Counter(claim.written for claim in incoming)
    namesakes = defaultdict[tuple[str, bool], list[Claim]](list)
    from_origin: dict[tuple[str | None, bool], Claim] = {(claim.origin, claim.is_bank): claim for claim in held}
    for claim in held:
        claim.name = claim.written
        namesakes[_file_name(claim)].append(claim)
    doubts = []
    for claim in incoming:
        adrift = [it for it in namesakes[_file_name(claim)] if it.name and (it.is_adrift or claim.is_adrift)]
        old = from_origin.get((claim.origin, claim.is_bank))
        if not (claim.origin and old and old.name):
            old = next((it for it in adrift if _is_edit(it, claim)), None)
        if old:
            claim.name, old.name = old.name, None
        else:
            claim.name = next(name for name in _names(claim, wanted[claim.written] > 1) if name not in taken)
            taken.add(claim.name)
            doubts += [(it, claim) for it in adrift if it in held]
        from_origin[claim.origin, claim.is_bank] = claim
        namesakes[_file_name(claim)].append(claim)
    return [
        f"kept the earlier {old.name} beside {new.name}, as their texts differ; `gaokao-qa sources remove` removes one"
        for old, new in doubts
        if old.name and new.name
    ]


def _file_name(claim: Claim) -> tuple[str, bool]:
    return PurePosixPath(storable(claim.written)).name, claim.is_bank


def _is_edit(old: Claim, new: Claim) -> bool:
    return sum(map(len, old.lines & new.lines)) > _SHARED_BY_AN_EDIT * sum(map(len, old.lines))


def _names(claim: Claim, is_contested: bool) -> Iterator[str]:
    """笔记.md, 地理/笔记.md, 高一/地理/笔记.md, then numbered ones."""
    file_name, _ = _file_name(claim)
    folders = PurePath(claim.origin or "").parent.parts[2:]  # without the root and the folder at the top
    if not (is_contested and folders):
        yield storable(claim.written)
    for depth in range(1, min(len(folders), _FOLDERS_SHOWN) + 1):
        yield "/".join([*folders[-depth:], file_name])
    yield from (f"{number}/{file_name}" for number in count(2))


def renamed(batch: Batch, names: dict[str, str | None]) -> Iterator[Page | str]:
    """A batch's pages under their sources' new names, without those whose source is now named None."""
    for page in batch():
        if isinstance(page, str) or (name := names.get(page.source.name, page.source.name)) == page.source.name:
            yield page
        elif name:
            is_question = page.source.kind == "bank"  # whose title starts with the bank's name
            title = page.title.replace(page.source.name, name, 1) if is_question else page.title
            yield replace(page, title=title, source=replace(page.source, name=name))
