"""Reads files as people save them, and writes results to files."""

from sqlnb.files.options import FileOptions
from sqlnb.files.outputs import write_text
from sqlnb.files.reading import FileTable, open_file
from sqlnb.files.writing import write_file, write_rows

__all__ = ["FileOptions", "FileTable", "open_file", "write_file", "write_rows", "write_text"]
