"""Python values on their way into a file."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from sqlnb.core.chunks import chunked
from sqlnb.core.values import Survey, as_text
from sqlnb.inputs.files.scratch import Scratch, literal_path


class Written(NamedTuple):
    rows: int
    columns: int
    #: As in `Part`.
    real: Collection[int]
    mixed: Collection[int]


def rows_to_parquet(
    scratch: Scratch,
    rows: Iterable[Sequence[object]],
    names: Sequence[str],
    parquet: Path,
    named: bool = False,
    declared: Sequence[str | None] = (),
    long: bool = False,
) -> Written:
    """Write rows with their `declared` types, or else those of their values. Rows may be longer than `names`.

    The columns are called c0, c1, ... unless `named`. Beside a c3 that mixes floats with strings, real3 tells the floats.
    `long` rows are held, stored and later read in small groups, which saves memory and gives each core some.
    """
    surveys = [Survey(kind) for kind in declared or [None] * len(names)]
    longest, with_floats = 0, set[int]()
    spool = scratch.new_path()
    with spool.open("w", encoding="ascii") as stream:
        for chunk in chunked(rows, 100 if long else 1_000):
            columns = list(zip_longest(*chunk))
            surveys += [Survey() for _ in columns[len(surveys) :]]
            for survey, column in zip(surveys, columns, strict=False):
                survey.add(column)
            for row in chunk:
                floats = [] if named else [i for i, cell in enumerate(row) if type(cell) is float]
                with_floats.update(floats)
                line = json.dumps({"cells": [*map(_castable, row)], "floats": floats})
                longest = max(longest, stream.write(line + "\n"))
    # Parquet's intervals have no sign, and end at milliseconds.
    types = [survey.type.replace("INTERVAL", "VARCHAR") for survey in surveys]
    mixed = sorted(index for index in with_floats if types[index] == "VARCHAR")
    [(written,)] = scratch.run(
        "parse_values",
        path=literal_path(spool),
        columns=[(names[index] if named else f"c{index}", type) for index, type in enumerate(types)],
        mixed=mixed,
        long=long,
        longest=max(longest, 2**24),
        parquet=str(parquet),
    )
    spool.unlink()
    return Written(written, len(types), with_floats - set(mixed), mixed)


def _castable(value: object) -> str | None:
    """A list's text is not JSON to DuckDB's CAST, which knows no escapes but those of a quote and a backslash."""
    if not isinstance(value, list):
        return as_text(value)

    def item(x: object) -> str:
        return (
            '"' + x.replace("\\", "\\\\").replace('"', '\\"') + '"'
            if isinstance(x, str)
            else _castable(x) or "null"
        )

    return f"[{', '.join(map(item, value))}]"
