"""The formats that are not text and hold a document, recognised by their first bytes."""

import re

from gaokao_qa.common.files import zip_members
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.document import Document
from gaokao_qa.questions.formats.word import word_document

_PHOTO = re.compile(rb"(?s)\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|BM....\0{4}|II\*\0|MM\0\*")
_HEIC = (b"ftypheic", b"ftypheix", b"ftypmif1")


def is_printed(data: bytes) -> bool:
    """Whether it is a PDF or a photo, whose text may have to be recognised."""
    return data.startswith(b"%PDF") or bool(_PHOTO.match(data)) or data[4:12] in _HEIC


def document_in(data: bytes, name: str, unzipped_limit: int) -> Document | None:
    """The document in a file's content, or None if that is text, a workbook or of no known format."""
    if data.startswith(b"%PDF"):
        from gaokao_qa.questions.formats.printed.pdf import pdf_document

        return pdf_document(data, name)
    if _PHOTO.match(data):
        from gaokao_qa.questions.formats.printed.ocr import photo_document

        return photo_document(data, name)
    if data[4:12] in _HEIC:
        advice = "读不了 HEIC 照片。请另存为 JPG，或截图后再提交。"
        raise InputError(f"{name}: a HEIC photo; save it as JPEG", "unreadable_document", advice=advice)
    if data.startswith(b"{\\rtf"):
        raise InputError(f"{name}: an RTF file; save it as .docx", "unreadable_document")
    if data.startswith(b"PK\x03\x04") and any(it.startswith("word/") for it in zip_members(data, name, unzipped_limit)):
        return word_document(data, name)
    return None


def cautions(document: Document, name: object) -> list[InputError]:
    """What a person must be told of a document that is wholly or partly a photo or scan."""
    notices = []
    if document.recognised:
        message = f"{name}: read by OCR, which makes mistakes; `gaokao-qa text` gives the text to check and correct"
        notices.append(InputError(message, "recognised", advice="这些文字由图片识别，可能有错，请核对。"))
    if pages := ", ".join(map(str, document.unread_pages)):
        message = f"{name}: scanned pages were left out ({pages}); they need the ocr extra, and a file of their own"
        notices.append(InputError(message, "scanned_pages", advice=f"第 {pages} 页是扫描图片，没有读出。"))
    return notices
