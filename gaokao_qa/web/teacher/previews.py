"""Files that have been read and wait to be imported. They are held in memory only."""

import secrets
from dataclasses import dataclass
from threading import Lock

from gaokao_qa.bank.finder import Incoming
from gaokao_qa.errors import Refused
from gaokao_qa.questions import Reading

_KEPT = 8


@dataclass(frozen=True)
class Preview:
    """`incoming` has each question of the reading beside any that it is like."""

    name: str
    reading: Reading
    incoming: list[Incoming]


@dataclass(frozen=True)
class Recognised:
    """The text of a photo or scan, which waits to be corrected."""

    name: str
    text: str


class Previews:
    """The latest few, by token."""

    def __init__(self) -> None:
        self._held: dict[str, Preview | Recognised] = {}
        self._changing = Lock()
        self.importing = Lock()  # so that a double click imports a file once

    def add(self, preview: Preview | Recognised) -> str:
        """Hold one, and give its token."""
        token = secrets.token_hex(8)
        with self._changing:
            self._held[token] = preview
            if len(self._held) > _KEPT:
                del self._held[next(iter(self._held))]
        return token

    def get(self, token: str) -> Preview | Recognised:
        """One that is still held."""
        if not (found := self._held.get(token)):
            advice = "这个文件已经导入，或预览已过期。请到题库里查看，必要时重新上传。"
            raise Refused("the preview is gone", "no_preview", status=404, advice=advice)
        return found

    def drop(self, token: str) -> None:
        """Forget one."""
        with self._changing:
            self._held.pop(token, None)
