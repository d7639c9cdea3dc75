"""An index's layers as its manifest lists them, in either format: whose pages lie where, and which are out of date."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64

from gaokao_qa import text
from gaokao_qa.common.ast_lock import map_array
from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from gaokao_qa.index.page import STARTER
from gaokao_qa.index.reader import Layer

Ranges = dict[str, list[list[int]]]  # for each source's name, the [first, end) ranges of its page numbers

# Format 1 stored no fingerprint; this is that of the libraries that it was released with.
_FORMAT_1_FINGERPRINTS = {("1.4.2", "rjieba 0.2.2"): "727358c4bbb4bde8"}
_PROBE_TEXT = (
    "乾隆年間，軍機處與內閣並存；《南京條約》簽訂於1842年8月29日，開放五口通商。"
    "中华人民共和国成立后实行第一个五年计划，ＧＤＰ增长9.2%，著名学者的著作研究生命起源。"
    "Renaissance文艺复兴与启蒙运动、C++和H2O、马克思列宁主义、布雷顿森林体系、光合作用、二次函数"
)
_PROBE_CHARACTERS = "中国人民大学生产业工农商文化政治经济法制度主义会战争革命天地年代王朝家日本东西南北新古"


class Stack(NamedTuple):
    """An index's open layers, and whether the embedded articles join them."""

    layers: list[Layer]
    starter: bool


def open_layers(folder: Path) -> Stack:
    """The layers of an index. If a build swaps them meanwhile, the new ones."""
    manifest = layout.read_manifest(folder)
    try:
        if manifest["version"] == 1:
            return _format_1(folder / manifest["data"], manifest)
        return Stack([Layer(folder / facts["data"], facts) for facts in manifest["layers"]], manifest["starter"])
    except InputError:
        if layout.read_manifest(folder) == manifest:
            raise
        return open_layers(folder)


def _format_1(data: Path, manifest: dict[str, Any]) -> Stack:
    """Format 1 had one layer, with the embedded articles of its day in it. Those give way to today's."""
    layer = Layer(data, {key: value for key, value in manifest.items() if key not in ("format", "version")})
    if STARTER not in layer.sources:
        return Stack([layer], False)
    if layer.page(layer.stored - 1).source == STARTER:  # as `build` put them last, a few reads find the first
        first = bisect_left(range(layer.stored), True, key=lambda number: layer.page(number).source == STARTER)
        rest = Layer(data, layer.facts | {"hidden": [[first, layer.stored]], "hidden_sources": [STARTER.name]})
    else:
        rest = hiding(layer, [STARTER.name])
    return Stack([rest] if rest.size else [], True)


def ranges_of(names: Iterable[tuple[int, str]]) -> Ranges:
    """The ranges of ascending page numbers, each given with the name of its source."""
    ranges: Ranges = {}
    for number, name in names:
        spans = ranges.setdefault(name, [])
        if spans and spans[-1][1] == number:
            spans[-1][1] += 1
        else:
            spans.append([number, number + 1])
    return ranges


def source_ranges(layer: Layer) -> Ranges:
    """Where each source's pages lie. Format 1 does not say, so its pages are read, except those of a sole wiki."""
    if "ranges" not in layer.facts:
        is_wiki = map_array(layer.data / "wiki.npy")
        wikis = [source.name for source in layer.sources if source.kind == "wiki"]
        unread = np.array(is_wiki) if len(wikis) == 1 else np.zeros(layer.stored, bool)
        wiki_ranges = np.flatnonzero(np.diff(unread, prepend=False, append=False)).reshape(-1, 2).tolist()
        for first, end in layer.hidden:
            unread[first:end] = True
        ranges = ranges_of((number, layer.page(number).source.name) for number in np.flatnonzero(~unread).tolist())
        layer.facts["ranges"] = ranges | ({wikis[0]: wiki_ranges} if wiki_ranges else {})
    found: Ranges = layer.facts["ranges"]
    return found


def page_count(layer: Layer, source: str) -> int:
    """How many pages a source has in a layer."""
    return sum(end - first for first, end in source_ranges(layer).get(source, []))


def hiding(layer: Layer, names: Collection[str]) -> Layer:
    """The same files, with these sources treated as absent."""
    ranges = source_ranges(layer)
    if not (gone := [source.name for source in layer.sources if source.name in names]):
        return layer
    hidden = [*map(list, layer.hidden), *(span for name in gone for span in ranges.get(name, []))]
    hidden_sources = [*layer.facts.get("hidden_sources", []), *gone]
    return Layer(layer.data, layer.facts | {"hidden": hidden, "hidden_sources": hidden_sources})


@cache
def text_fingerprint() -> str:
    """A hash of what the normaliser does to every character, and of how the segmenter cuts a fixed text."""
    digest = xxh3_64(text.fold(text.from_codes(np.r_[:0xD800, 0xE000:0x30000].astype(np.uint32))).encode())
    pairs = "".join(map("".join, product(_PROBE_CHARACTERS, repeat=2)))
    digest.update(" ".join(text.segment(_PROBE_TEXT + pairs)).encode())
    return digest.hexdigest()


def is_stale(facts: dict[str, Any]) -> bool:
    """Whether a layer's text was folded or segmented otherwise than questions now are."""
    if facts["normaliser"] != text.NORMALISER_VERSION:
        return True
    if fingerprint := facts.get("fingerprint") or _FORMAT_1_FINGERPRINTS.get((facts["opencc"], facts["segmenter"])):
        return bool(fingerprint != text_fingerprint())
    return any(facts[library] != version for library, version in text.text_versions().items())
