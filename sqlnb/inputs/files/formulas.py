"""Keeps a spreadsheet from running text in a CSV or TSV file as a formula."""

import re

# Both patterns are read by Python and by DuckDB, and must match the whole text.
#: How a formula starts, with any blanks that a spreadsheet would skip.
FORMULA = r"(?s)[ \t\r\n]*[-+=@].*"
#: A signed number in any notation, or a sign alone.
HARMLESS = r" *[-+][0-9., ]*([eE][-+]?[0-9]+)?%?"

_formula, _harmless = re.compile(FORMULA).fullmatch, re.compile(HARMLESS).fullmatch


def defused(text: str) -> str:
    return f"'{text}" if _formula(text) and not _harmless(text) else text
