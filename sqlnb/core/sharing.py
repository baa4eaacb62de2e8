"""Works out a costly expression once a row, however often a SELECT mentions it.

SQL has no name for a part of an expression, so fifty keys of a JSON column would each parse the document, and
DuckDB would keep the memory of all fifty parsers. `shared` puts comments round such a part. Where a template reads
its rows through `scan` of render.py, the part moves into an earlier step:

    SELECT <parse(src.d)> -> 'a', <parse(src.d)> -> 'b' FROM t AS src

    WITH sqlnb_step0 AS (SELECT parse(src.d) AS sqlnb_shared0 FROM t AS src)
    SELECT src.sqlnb_shared0 -> 'a', src.sqlnb_shared0 -> 'b' FROM sqlnb_step0 AS src

Anywhere else the comments do nothing, and the SQL gives the same answer.
"""

import re
from functools import cache
from typing import NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.fingerprint import fingerprint

_START = "/*shared "


def shared(expression: Sql) -> Sql:
    """It may read only the row `src`, and must not fail on any row, as it leaves any CASE that guards it."""
    key = fingerprint(expression)
    return Sql(f"{_START}{key}*/{expression}{_end(key)}")


def abridged(dialect: Dialect, expression: Sql) -> Sql:
    """With each shared part spelled out only at its first mention, as nested parts would grow exponentially.

    Only `scan` can read the result. Anywhere else the engine refuses it.
    """
    pieces, seen, at = [], set(), 0
    while token := _tokens(dialect).search(expression, at):
        pieces.append(expression[at : token.end()])
        key, at = token["key"], token.end()
        if key in seen:
            pieces.append("sqlnb_needs_scan")
            at = expression.index(_end(key), at)
        elif key:
            seen.add(key)
    return Sql("".join(pieces) + expression[at:])


def _end(key: str) -> str:
    return f"/*end {key}*/"


@cache
def _tokens(dialect: Dialect) -> re.Pattern[str]:
    """The start of a shared part, or a column of `src`. Strings and names match whole, so no user's text is either."""
    quoted, mark = "|".join(dialect.quotations), dialect.name_quote
    column = rf"(?:\bsrc|{mark}src{mark})\.(?P<column>(?:{mark}[^{mark}]*{mark})+|\w+|\*)"
    return re.compile(rf"{re.escape(_START)}(?P<key>\w+)\*/|{column}|{quoted}", re.DOTALL)


class _Part(NamedTuple):
    #: With the name of each shared part in place of that part.
    sql: str
    #: The columns of `src` that it reads.
    reads: list[str]
    #: How many steps must come before it.
    depth: int


class _Parts:
    """The shared parts of one SELECT."""

    def __init__(self, dialect: Dialect) -> None:
        self._token = _tokens(dialect)
        self._names: dict[str, str] = {}
        self.by_name: dict[str, _Part] = {}

    def without_shared(self, sql: str) -> _Part:
        pieces, reads, at = [], [], 0
        while token := self._token.search(sql, at):
            key, column, end = token["key"], token["column"], token.end()
            if key:
                body_end = sql.index(_end(key), end)
                column, end = self._name(key, sql[end:body_end]), body_end + len(_end(key))
            pieces.append(f"{sql[at : token.start()]}src.{column}" if key else sql[at:end])
            reads += [column] if column else []
            at = end
        depth = max((self.by_name[name].depth + 1 for name in reads if name in self.by_name), default=0)
        return _Part("".join(pieces) + sql[at:], list(dict.fromkeys(reads)), depth)

    def _name(self, key: str, sql: str) -> str:
        if key not in self._names:
            part = self.without_shared(sql)
            self._names[key] = f"sqlnb_shared{len(self._names)}"
            self.by_name[self._names[key]] = part
        return self._names[key]


def split_shared(dialect: Dialect, select: str) -> tuple[str, list[list[Sql]]]:
    """The SELECT with names for its shared parts, and the columns of each step that must come before it.

    `src.*` then has the shared parts too.
    """
    if _START not in select:
        return select, []
    parts = _Parts(dialect)
    outer = parts.without_shared(select)
    steps, needed = [], outer.reads
    for depth in reversed(range(outer.depth)):
        made = {name: part for name, part in parts.by_name.items() if part.depth == depth}
        passed = ["*"] if "*" in needed else [name for name in needed if name not in made]
        listed = [f"src.{name}" for name in passed]
        listed += [f"{made[name].sql} AS {name}" for name in needed if name in made]
        steps.append(list(map(Sql, dict.fromkeys(listed))))
        needed = [read for name in needed for read in (made[name].reads if name in made else [name])]
    return outer.sql, steps[::-1]
