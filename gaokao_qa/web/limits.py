"""What one request may hold."""

import re
import zipfile
import zlib
from dataclasses import dataclass

from gaokao_qa.common.files import open_zip
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.questions import MAX_QUESTION_CHARACTERS
from gaokao_qa.questions.formats.binary import is_printed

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
TEACHERS_UPLOAD_BYTES = 2**30  # a backup holds every picture


def check_size(data: bytes, name: str) -> None:
    """Refuse, without parsing it, a file that would take long to parse. PDFs and photos have limits of their own."""
    if data.startswith(b"PK\x03\x04"):
        check_count(_office_lines(data, name), LIMITS.lines, "paragraphs or rows", "行")
    elif not (is_printed(data) or data.startswith(b"\xd0\xcf")):
        if len(data) > LIMITS.text_bytes:
            raise Refused(
                f"the text is larger than the limit of {LIMITS.text_bytes >> 20} MB; split it", "too_large", status=413
            )
        check_count(sum(1 for line in data.splitlines() if line.strip()), LIMITS.lines, "lines", "行")


def check_count(count: int, limit: int, what: str, unit: str) -> None:
    """Refuse too many of something, which is `what` in English and `unit` in Chinese."""
    if count > limit:
        message = f"{count:,} {what} are more than the limit of {limit:,}; split them"
        raise Refused(message, "too_many", status=413, limit=limit, unit=unit)


def _office_lines(data: bytes, name: str) -> int:
    """The paragraphs and rows that are not empty."""
    try:
        with zipfile.ZipFile(open_zip(data, name, LIMITS.unzipped_bytes)) as archive:
            parts = (archive.open(member).read(member.file_size) for member in archive.infolist())
            return sum(1 for part in parts for line in _LINE_END.split(part) if _CONTENT.search(line))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise InputError(f"{name}: damaged or password-protected; save it again", "unreadable_document") from None
