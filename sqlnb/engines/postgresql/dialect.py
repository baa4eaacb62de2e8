"""PostgreSQL."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from ipaddress import IPv4Address, IPv6Address, ip_interface
from typing import Any, ClassVar

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.tokens import ALONE, WORD
from sqlnb.core.types import Family


class PostgreSQL(Dialect):
    engine = "postgresql"
    folders = ("postgresql",)
    types: ClassVar[Mapping[Family, str]] = {
        Family.TEXT: "TEXT",
        Family.INTEGER: "BIGINT",
        Family.DECIMAL: "NUMERIC",
        Family.FLOAT: "DOUBLE PRECISION",
        Family.BOOLEAN: "BOOLEAN",
    }
    respelled_types = ("inet", "bpchar", "bytea", "interval", "time with time zone")
    indexed = True
    public_definitions = True
    arrays = True
    lists = True
    fixed_view_types = True
    case_sensitive_names = True
    max_name_bytes = 63
    max_columns = 1_600
    pack_groups = 600
    # A scan with GROUPING SETS is not split among workers, but each worker can take one.
    grouping_scans = 3
    # Each join copies all the columns before it.
    stage_joins = 3
    #: Whether the database can hold, compose and lower-case every letter.
    unicode = True

    def text(self, value: str) -> Sql:
        """An E string means the same whatever standard_conforming_strings says."""
        quoted = super().text(value)
        return Sql("E" + quoted.replace("\\", "\\\\")) if "\\" in value else quoted

    def cell_text(self, value: object) -> str | None:
        # An inet that is one host's is cast with its mask.
        if type(value) in (IPv4Address, IPv6Address):
            return str(ip_interface(str(value)))
        return super().cell_text(value)

    def bytes_text(self, value: bytes) -> str:
        return "\\x" + value.hex()

    def double(self, value: float) -> Sql:
        """A bare literal would be NUMERIC, which is slow and rounds differently."""
        return Sql(f"{super().double(value)}::float8")

    def array(self, items: Sequence[Any], family: Family) -> Sql:
        """One literal, which parses much faster than a list of them."""
        exact = {Family.INTEGER: int, Family.FLOAT: float}.get(family)
        listed = ",".join(
            "NULL" if x is None else repr(exact(x)) if exact else _element(str(x)) for x in items
        )
        return Sql(f"{self.text('{' + listed + '}')}::{self.type(family)}[]")

    def json(self, value: object) -> Sql:
        return self.text(json.dumps(value, ensure_ascii=False))

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        lists = (self.array([row[i] for row in rows], family) for i, family in enumerate(columns.values()))
        return Sql(f"SELECT * FROM unnest({', '.join(lists)}) AS v ({', '.join(columns)})")

    @cached_property
    def token_characters(self) -> tuple[str, str]:
        """Those in tokens, and those that stand alone, as ranges: PostgreSQL's own classes follow the locale."""
        import regex

        every = "".join(map(chr, range(0xF0000)))  # The planes above are for private use.
        within, alone = (
            "".join(f"{run[0]}-{run[-1]}" for run in regex.findall(f"[{kind}]+", every))
            for kind in (WORD + ALONE, ALONE)
        )
        return within, alone


def _element(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class AsciiPostgreSQL(PostgreSQL):
    """A database that is not in UTF-8, or a server without ICU or before version 13."""

    unicode = False
    spaces = " \t\r\n"

    def __init__(self, encoding: str) -> None:
        self._codec = encoding.replace("WIN", "CP").replace("KOI8", "KOI8-")

    def holds(self, text: str) -> bool:
        try:
            text.encode(self._codec)
        except UnicodeEncodeError:
            return False
        except LookupError:
            return text.isascii()
        return True


DIALECT = PostgreSQL()
ascii_dialect = cache(AsciiPostgreSQL)
