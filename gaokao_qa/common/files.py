"""Bytes and text from users' files."""

import io
import logging
import os
import re
import shutil
import sys
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import platformdirs

from gaokao_qa.errors import InputError

MAX_FILE_BYTES = 200 * 2**20
OWNER_ONLY = 0o600  # the mode of a file with students' names, marks or the password's hash
_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|\x00-\x1f]')
_BIG5_AS_GB = re.compile("[\ue000-\ue7ff].{0,9}[\ue000-\ue7ff].{0,9}[\ue000-\ue7ff]", re.S)
_FORMULA = re.compile(r"'*+(?![-+]?[\d.]*%?\Z)\s*[-=+@]")  # with any marks that already disarm it
_MARKDOWN = re.compile(r"(?m)^[ \t]*+(?:[>#]+|[-*+](?= ))[ \t]*+|^[ \t]*+(?:```.*|-{3,})$|\*\*|`|\\(?=[.()\[\]*_])")
_MARKDOWN_LINK = re.compile(r"(!?)\[([^\[\]\n]*+)\]\([^()\n]*+\)")
_MARKDOWN_ITALICS = re.compile(r"(?<![0-9A-Za-z*_)\\])(\*|(?<!\S)_)(?=[^\s*_])([^*_\n]{1,300}+)(?<=\S)\1(?![0-9*_(])")
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # what it warns of is raised as an error


def data_folder() -> Path:
    """Where the user's own index, bank and models are kept."""
    return platformdirs.user_data_path("gaokao-qa")


def cache_folder() -> Path:
    """Where the starter index and other things that can be made again are kept."""
    return platformdirs.user_cache_path("gaokao-qa")


def default_database() -> Path:
    """Where the teacher's database is unless another is named."""
    return data_folder() / "bank.sqlite"


def read_bytes(path: str | Path) -> bytes:
    """The content of a file, or of standard input for "-"."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else open(path, "rb") as file:
            megabytes = iter(lambda: file.read(2**20), b"")
            data = b"".join(islice(megabytes, (MAX_FILE_BYTES >> 20) + 1))
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}", "cannot_open", advice="打不开这个文件。请检查文件名和权限。"
        ) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB; split it", "too_large")
    return data


def as_file_name(text: str) -> str:
    """With _ for each character that some system allows in no name."""
    return _NOT_IN_FILE_NAMES.sub("_", text)


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one existing file, under whatever names."""
    return one.exists() and other.exists() and one.samefile(other)


@contextmanager
def written_whole(path: Path, *, is_private: bool = False) -> Iterator[BinaryIO]:
    """A file to write, which replaces `path` only once it is complete.

    Links to that file are kept. So is its mode, unless the new one is private: only its owner can then read it.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if is_private:
            draft.touch(OWNER_ONLY)
        with open(draft, "wb") as file:
            if path.exists() and not is_private:
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def decode(data: bytes | str, name: object) -> str:
    """Text saved as UTF-8, UTF-16 with a BOM or GB18030, with its line ends made "\\n"."""
    text = data if isinstance(data, str) else _unicode(data, name)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def _unicode(data: bytes, name: object) -> str:
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "gb18030"])
    text = decoded.unicode_markup or ""
    encoding = str(decoded.original_encoding)
    is_known = encoding.startswith("utf-") or (encoding == "gb18030" and not _BIG5_AS_GB.search(text))
    if text and (not is_known or decoded.contains_replacement_characters or "\0" in text):
        raise InputError(
            f"{name}: not text in UTF-8, UTF-16 or GB18030; save it as UTF-8 text, .docx or .xlsx", "not_text"
        )
    return text


def read_text(path: str | Path) -> str:
    """The text of a file, or of standard input for "-"."""
    return decode(read_bytes(path), path)


def zip_members(data: bytes, name: object, limit: int = MAX_FILE_BYTES) -> list[str]:
    """The names in a zip archive, whose unzipped size must be within the limit."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(
            f"{name}: damaged, password-protected or in an older format; save it again", "unreadable_document"
        ) from None
    if sum(member.file_size for member in members) > limit:
        raise InputError(f"{name}: unzips to more than the limit of {limit >> 20} MB", "too_large")
    return [member.filename for member in members]


def open_zip(data: bytes, name: object, limit: int = MAX_FILE_BYTES) -> io.BytesIO:
    """A .docx or .xlsx as a stream, once its unzipped size is known to be within the limit."""
    zip_members(data, name, limit)
    return io.BytesIO(data)


def as_csv_text(text: str) -> str:
    """CSV has no types, so text that a spreadsheet would run as a formula gains a leading `'`."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_csv_text(cell: str) -> str:
    """What `as_csv_text` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def plain_markdown(text: str) -> str:
    """Text without its Markdown marks, line for line."""
    plain = _MARKDOWN.sub("", _MARKDOWN_LINK.sub(lambda link: "[图]" if link[1] else link[2], text))
    return _MARKDOWN_ITALICS.sub(r"\2", plain)
