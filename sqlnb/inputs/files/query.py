"""Runs a user's query on a file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.render import render
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files.columns import ColumnReader
from sqlnb.inputs.files.file import File, Part
from sqlnb.inputs.files.patterns import raw
from sqlnb.inputs.files.scratch import Scratch, UnreadableError
from sqlnb.inputs.files.stacking import Stack, stack_parts
from sqlnb.method.notation import Notation


def queried(
    scratch: Scratch, stack: Stack, stem: str, query: str, notations: Mapping[str, Notation]
) -> Stack:
    """The query's rows, to be read as those of a file. It calls the file `file`, or by its stem."""
    reader, names, parquet = stack.reader(scratch), dict.fromkeys(["file", stem.lower()]), scratch.new_path()
    reader.expected = notations
    mentioned = [name for name in reader.types if _mentions(query, name)]
    stack.notes.check_saved(mentioned)
    columns = {name: _value(reader, name) if name in mentioned else raw(name) for name in reader.types}
    context = {"relation": stack.relation, "columns": columns, "names": names, "query": Sql(query)}
    relation = render(DUCKDB, "inputs/files/queried", **context)
    try:
        selected = [name for name, *_ in scratch.run("describe", relation=relation)]
        scratch.run("copy_query", relation=relation, width=len(selected), parquet=str(parquet))
    except UnreadableError as error:
        raise SqlnbError(
            f"The query of the file failed: {error}",
            f"Write it in DuckDB's SQL, as SELECT ... FROM file. The columns are {listing(columns)}.",
        ) from None
    result = Part(
        File("the query's result", parquet, b""), parquet, selected, lambda index: f"row {index + 1}"
    )
    rows = stack_parts(scratch, [result], ())
    return replace(
        stack,
        relation=rows.relation,
        places=rows.places,
        mixed={*selected}.intersection(stack.mixed).difference(mentioned),
        repeated={*selected}.intersection(stack.repeated),
        notations=reader.notations,
        sheet=None,
    )


def _mentions(query: str, name: str) -> bool:
    spelled = re.escape(name.replace('"', '""'))
    return bool(re.search(rf"(?<!\w){spelled}(?!\w)", query, re.IGNORECASE))


def _value(reader: ColumnReader, name: str) -> Sql:
    """Numbers as numbers, so that they compare. A column with stray words stays text, for the query to mend."""
    with suppress(SqlnbError):
        return reader.read({name: None}, {})[name][0]
    return raw(name)
