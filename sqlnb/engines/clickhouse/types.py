"""ClickHouse's types, as sqlnb reads them and as results have them."""

import re

from sqlnb.core.types import ColumnType, Family

_STRINGS = r"String|FixedString\(\d+\)|Enum\d+\(.*\)|UUID|IPv[46]"
_FAMILIES = {
    Family.TEXT: _STRINGS,
    Family.INTEGER: r"U?Int(8|16|32)|Int64",
    Family.DECIMAL: r"U?Int\d+|Decimal\(.*\)",
    Family.FLOAT: r"FLOAT|DOUBLE|BFloat16",
    Family.BOOLEAN: r"Bool",
    Family.LIST: rf"Array\((LowCardinality\()?(Nullable\()?({_STRINGS})\)+",
    Family.TIME: r"(Date|Time).*",
}
#: The engine has these names for its floats too, and shared code knows them.
_FLOATS = {"Float32": "FLOAT", "Float64": "DOUBLE"}
_RESULTS = {
    **{name: name for name in _FLOATS.values()},
    **{"Int8": "TINYINT", "Int16": "SMALLINT", "Int32": "INTEGER", "Int64": "BIGINT", "UInt64": "UBIGINT"},
    **{"UInt8": "SMALLINT", "UInt16": "INTEGER", "UInt32": "BIGINT", "Bool": "BOOLEAN"},
    **{"Date": "DATE", "Date32": "DATE", "String": "VARCHAR", "Array(String)": "VARCHAR[]"},
    "Array(Int64)": "BIGINT[]",
}


def bare(declared: str) -> str:
    """A type less what says only how its values are stored."""
    while found := re.fullmatch(
        r"(?:Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )(.*)\)", declared, re.S
    ):
        declared = found[1]
    return _FLOATS.get(declared, declared)


def column_type(declared: str) -> ColumnType:
    native = bare(declared)
    family = next(
        (f for f, pattern in _FAMILIES.items() if re.fullmatch(pattern, native, re.S)), Family.OTHER
    )
    # A timestamp is an instant, and its zone says only how to print it.
    native = re.sub(r"\('.*'\)$|, '.*'(?=\)$)", "", native) if family is Family.TIME else native
    return ColumnType(family, "clickhouse", native)


def result_type(declared: str) -> str | None:
    native = bare(declared)
    return native.upper().replace(" ", "") if native.startswith("Decimal") else _RESULTS.get(native)
