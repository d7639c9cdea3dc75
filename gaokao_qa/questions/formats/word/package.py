"""The parts of a .docx. Each is opened only when wanted, so a link to a missing part does no harm."""

import posixpath
import zipfile
from typing import Any
from urllib.parse import unquote

from lxml import etree

from gaokao_qa.common.files import open_zip

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"


def tag_of(element: Any) -> str:
    """An element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str) -> str | None:
    """An attribute's value, in whatever namespace it is."""
    return None if element is None else next((v for k, v in element.items() if k.rpartition("}")[2] == name), None)


def value(element: Any, *path: str) -> str | None:
    """The `val` of a descendant."""
    found = None if element is None else element.find("/".join(W + step for step in path))
    return None if found is None else found.get(W + "val")


class Package:
    """A document's main part, and the parts that it links to."""

    def __init__(self, data: bytes, name: object) -> None:
        self._zip = zipfile.ZipFile(open_zip(data, name))
        self._names = {member.lower(): member for member in self._zip.namelist()}
        main = next(path for kind, path in self._links("").values() if kind == "officeDocument")
        self._linked = self._links(main)
        self.body = _xml(self._read(main)).find(W + "body")

    def part(self, link: str | None) -> bytes:
        """What a link leads to; nothing if that is missing or outside the file."""
        return self._read(self._linked[link][1]) if link in self._linked else b""

    def children(self, kind: str) -> list[Any]:
        """The elements of the "styles" or "numbering" part."""
        parts = (self._read(path) for its_kind, path in self._linked.values() if its_kind == kind)
        return list(_xml(data)) if (data := next(parts, b"")) else []

    def _read(self, path: str) -> bytes:
        return self._zip.read(self._names[path.lower()]) if path.lower() in self._names else b""

    def _links(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each link of a part, by its id."""
        folder, name = posixpath.split(path)
        data = self._read(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {
            link.get("Id"): (
                posixpath.basename(link.get("Type", "")),
                posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in (_xml(data) if data else ())
        }


def _xml(data: bytes) -> Any:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(data.replace(_STRICT, W[1:-1].encode()), parser)
