"""The formats that are not text and hold a document, recognised by their first bytes."""

from gaokao_qa.common.files import zip_members
from gaokao_qa.errors import InputError
from gaokao_qa.questions.formats.document import Document
from gaokao_qa.questions.formats.word import word_lines


def document_in(data: bytes, name: str, unzipped_limit: int) -> Document | None:
    """The document in a file's content, or None if that is text, a workbook or of no known format."""
    if data.startswith(b"%PDF"):
        from gaokao_qa.questions.formats.printed.pdf import pdf_document

        return pdf_document(data, name)
    if data.startswith(b"{\\rtf"):
        raise InputError(f"{name}: an RTF file; save it as .docx", "unreadable_document")
    if data.startswith(b"PK\x03\x04") and any(it.startswith("word/") for it in zip_members(data, name, unzipped_limit)):
        return Document(word_lines(data, name))
    return None
