"""Reads files as people save them, and writes results to files."""

from sqlnb.inputs.files.file import FileOptions
from sqlnb.inputs.files.outputs import check_file, check_rows_file, write_text
from sqlnb.inputs.files.table import FileTable, open_file
from sqlnb.inputs.files.writing import write_rows

__all__ = [
    "FileOptions",
    "FileTable",
    "check_file",
    "check_rows_file",
    "open_file",
    "write_rows",
    "write_text",
]
