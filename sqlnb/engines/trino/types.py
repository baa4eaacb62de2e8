"""Trino's types, as sqlnb reads them and as results have them."""

import re

from sqlnb.core.types import ColumnType, Family

_FAMILIES = {
    Family.TEXT: r"(var)?char(\(\d+\))?|uuid|ipaddress",
    Family.INTEGER: r"(tiny|small|big)int|integer",
    Family.DECIMAL: r"decimal\(.*\)",
    Family.FLOAT: r"real|DOUBLE",
    Family.BOOLEAN: r"boolean",
    Family.LIST: r"array\((var)?char(\(\d+\))?\)",
    Family.TIME: r"(date|time|interval).*",
}
#: Iceberg lacks these types, so a table of predictions has another that holds the same values.
_STORED_AS = {r"(tiny|small)int": "integer", r"char\(\d+\)|ipaddress|unknown|interval.*": "varchar"}


def column_type(declared: str) -> ColumnType:
    native = "DOUBLE" if declared == "double" else declared
    family = next((f for f, pattern in _FAMILIES.items() if re.fullmatch(pattern, native)), Family.OTHER)
    return ColumnType(family, "trino", "varchar" if native.startswith("varchar") else native)


def result_type(declared: str) -> str | None:
    if re.fullmatch(r"(tiny|small|big)int|integer|double|boolean|date|decimal\(.*\)", declared):
        return declared.upper().replace(" ", "")
    renamed = {"real": "FLOAT", "varbinary": "BLOB", "varchar": "VARCHAR", "array(varchar)": "VARCHAR[]"}
    return (renamed | {"array(bigint)": "BIGINT[]"}).get(re.sub(r"\(\d+\)", "", declared))


def stored_type(declared: str) -> str:
    for lacking, other in _STORED_AS.items():
        declared = re.sub(rf"\b(?:{lacking})(?!\w)", other, declared)
    return declared
