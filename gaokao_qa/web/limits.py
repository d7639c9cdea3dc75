"""What one request may hold."""

import re
import zipfile
import zlib
from dataclasses import dataclass

from fastapi import HTTPException

from gaokao_qa.common.files import open_zip
from gaokao_qa.errors import InputError
from gaokao_qa.questions import MAX_QUESTION_CHARACTERS

_LINE_END = re.compile(rb"</w:p>|</row>")
_CONTENT = re.compile(rb"</(?:w:t|v|is)>")


@dataclass(frozen=True)
class Limits:
    """Text has a lower limit than Office files, most of whose bytes are pictures."""

    upload_bytes: int = 10 * 2**20
    unzipped_bytes: int = 20 * 2**20
    text_bytes: int = 2 * 2**20
    lines: int = 20_000
    questions: int = 1000
    question_characters: int = MAX_QUESTION_CHARACTERS


LIMITS = Limits()


def check_size(data: bytes, name: str) -> None:
    """Refuse, without parsing it, a file that would take long to parse. The reader refuses PDF and .doc."""
    if data.startswith(b"PK\x03\x04"):
        check_count(_office_lines(data, name), LIMITS.lines, "paragraphs or rows")
    elif not data.startswith((b"%PDF", b"\xd0\xcf")):
        if len(data) > LIMITS.text_bytes:
            raise HTTPException(413, f"the text is larger than the limit of {LIMITS.text_bytes >> 20} MB; split it")
        check_count(sum(1 for line in data.splitlines() if line.strip()), LIMITS.lines, "lines")


def check_count(count: int, limit: int, what: str) -> None:
    """Refuse too many of something."""
    if count > limit:
        raise HTTPException(413, f"{count:,} {what} are more than the limit of {limit:,}; split them")


def _office_lines(data: bytes, name: str) -> int:
    """The paragraphs and rows that are not empty."""
    try:
        with zipfile.ZipFile(open_zip(data, name, LIMITS.unzipped_bytes)) as archive:
            parts = (archive.open(member).read(member.file_size) for member in archive.infolist())
            return sum(1 for part in parts for line in _LINE_END.split(part) if _CONTENT.search(line))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise InputError(f"{name}: damaged or password-protected; save it again") from None
