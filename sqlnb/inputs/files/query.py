"""Runs a user's query on a file.

A file's cells are text. A column becomes numbers only if the query works with its values. One that it merely passes
on keeps its spelling, and is read afterwards as any file's column is.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.render import render
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files.columns import ColumnReader
from sqlnb.inputs.files.file import File, Part
from sqlnb.inputs.files.patterns import expand, raw
from sqlnb.inputs.files.scratch import Scratch, UnreadableError
from sqlnb.inputs.files.stacking import Stack, stack_parts
from sqlnb.method.notation import Notation

#: Types of node in DuckDB's syntax tree: those that take a value as it is written, and those that put values in order.
_AS_WRITTEN = ("SELECT_NODE", "OPERATOR_IS_")
_EQUALITIES = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN")
_ORDERINGS = (
    "COMPARE_LESS",
    "COMPARE_GREATER",
    "COMPARE_BETWEEN",
    "ORDER_DEFAULT",
    "ASCENDING",
    "DESCENDING",
)


class _Uses:
    """What a query does with each name of a column. All names are in lower case."""

    def __init__(self, tree: object) -> None:
        nodes = list(_nodes(tree, {}))
        #: The column that each alias stands for, or None if it is worked out.
        self.aliases = {node["alias"].lower(): _column(node) for node, _ in nodes if node.get("alias")}
        self.named, self.computed, self.ordered = set[str](), set[str](), set[str]()
        for node, parent in nodes:
            if name := _column(node):
                names = {name, self.aliases.get(name) or name}
                self.named |= names
                if not (parent["type"].startswith(_AS_WRITTEN) or _equals_text(parent)):
                    self.computed |= names
                if parent["type"].startswith(_ORDERINGS):
                    self.ordered |= names


def _nodes(tree: Any, parent: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(tree, dict) and isinstance(tree.get("type"), str):
        yield tree, parent
        parent = tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(child, parent)


def _column(node: Any) -> str | None:
    return str(node["column_names"][-1]).lower() if node["type"] == "COLUMN_REF" else None


def _equals_text(node: Any) -> bool:
    """As in `version = '3.10'`."""
    operands = (child for child, parent in _nodes(node, None) if parent is node)
    return node["type"] in _EQUALITIES and any(x.get("literal", {}).get("kind") == "STRING" for x in operands)


def queried(
    scratch: Scratch, stack: Stack, stem: str, query: str, notations: Mapping[str, Notation]
) -> Stack:
    """The query's rows, to be read as those of a file. It calls the file `file`, or by its stem.

    `notations` are a model's, by the names that the columns have after the query.
    """
    reader, parquet = stack.reader(scratch), scratch.new_path()
    uses = _Uses(json.loads(scratch.run("syntax_tree", query=query)[0][0]))
    stack.notes.check_saved(uses.named)
    reader.expected = {uses.aliases.get(name) or name: x for name, x in notations.items()}
    columns = {name: _value(reader, name, uses) for name in reader.types}
    context = {"columns": columns, "names": dict.fromkeys(["file", stem.lower()]), "query": Sql(query)}
    relation = render(DUCKDB, "inputs/files/queried", relation=stack.relation, **context)
    try:
        types = {name: type for name, type, *_ in scratch.run("describe", relation=relation)}
        scratch.run("copy_query", relation=relation, width=len(types), parquet=str(parquet))
    except UnreadableError as error:
        raise SqlnbError(
            f"The query of the file failed: {error}",
            f"Write it in DuckDB's SQL, as SELECT ... FROM file. The columns are {listing(columns)}.",
        ) from None
    result = Part(
        File("the query's result", parquet, b""), parquet, [*types], lambda index: f"row {index + 1}"
    )
    rows, own = stack_parts(scratch, [result], ()), {name.lower(): name for name in columns}
    origins = {name: own.get(uses.aliases.get(name.lower(), name.lower()) or "", "") for name in types}
    return replace(
        stack,
        relation=rows.relation,
        places=rows.places,
        mixed=[name for name, x in origins.items() if x in stack.mixed and types[name] == "VARCHAR"],
        repeated=[name for name, x in origins.items() if x in stack.repeated],
        notations={name: reader.notations[x] for name, x in origins.items() if x in reader.notations},
        sheet=None,
    )


def _value(reader: ColumnReader, name: str, uses: _Uses) -> Sql:
    """A column with stray words stays text, for the query to mend."""
    value, type = raw(name), reader.types[name]
    if name.lower() in uses.computed and name not in reader.repeated:
        with suppress(SqlnbError):
            value, type = reader.read({name: None}, {})[name]
    written_dates = type == "DATE" and reader.types[name] == "VARCHAR"
    if (
        written_dates
        and name.lower() in uses.ordered
        and reader.cells.run("any", condition=expand("is_not_iso", value))
    ):
        raise SqlnbError(
            f"The dates in column {name!r} are not written as 2024-05-31, so the query would put them in the wrong order.",
            f"Convert them in it, as with strptime({DUCKDB.name(name)}, '%d/%m/%Y').",
        )
    return value
