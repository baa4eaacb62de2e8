"""A workbook's `_xHHHH_` escapes, for the characters that XML cannot hold or would change."""

import re

_UNSAFE = "\0-\x08\x0b-\x1f\ufffe\uffff"
#: An underscore is escaped if it would start an escape, also one that the next escape's underscore would end.
_TO_ESCAPE = re.compile(f"[{_UNSAFE}]|_(?=x[0-9A-Fa-f]{{4}}[_{_UNSAFE}])")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


def escaped(text: str) -> str:
    """A carriage return becomes `_x000D_`, and `a_x0020_b` becomes `a_x005F_x0020_b`."""
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    # An escape is a unit of UTF-16, so an emoji takes two.
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
