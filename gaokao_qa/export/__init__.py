"""Writes results for Excel, Word and the browser."""

from gaokao_qa.export.paper import Section, add_table, document_bytes, paper_document
from gaokao_qa.export.table import set_cell, table_bytes, workbook_bytes

__all__ = [
    "Section",
    "add_table",
    "document_bytes",
    "paper_document",
    "set_cell",
    "table_bytes",
    "workbook_bytes",
]
