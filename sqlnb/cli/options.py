"""Options that several commands share."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import sqlnb

if TYPE_CHECKING:
    from sqlnb.model import Model

DEFAULT_DB = "sqlnb.duckdb"


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Db = Annotated[
    str, Option("--db", envvar="SQLNB_DB", metavar="DB", help="A DuckDB or SQLite file, or a URL.")
]
Store = Annotated[str | None, Option(metavar="DB", help="The database that keeps the model, if not --db.")]
Values = Annotated[
    list[str] | None,
    Argument(
        metavar="FILE | COL=VALUE", help="The same as --file, or one row. A feature not given is missing."
    ),
]
File = Annotated[str | None, Argument(metavar="FILE", help="The same as --file.")]
Named = Annotated[str | None, Argument(metavar="MODEL", help="The same as --model.")]
Positive = Annotated[
    str | None, Option(metavar="CLASS", help="The class to find. Default: the rarer of two.")
]
Again = Annotated[bool, Option("--again", help="Count rows that have been counted already.")]
Replace = Annotated[bool, Option("--replace", help="Replace what sqlnb made under that name.")]
Formatted = Annotated[Format | None, Option("--format", help="Default: a table on a terminal, else csv.")]
OutputFile = Annotated[str | None, Option(metavar="FILE", help="Write to this file.")]
Into = Annotated[str | None, Option(metavar="TABLE", help="Write to this new table.")]
Keep = Annotated[list[str] | None, Option(metavar="C,..", help="Pass only these input columns through.")]
Prefix = Annotated[str, Option(metavar="P", help="Put this before the names of the added columns.")]


@dataclass
class DecisionOptions:
    """What `predict` and `export` share."""

    proba: Annotated[bool, Option("--proba", help="Add each class's probability, as p_<label>.")] = False
    scores: Annotated[
        bool, Option("--scores", help="Add each class's log joint probability, as score_<label>.")
    ] = False
    prefix: Prefix = ""
    top: Annotated[int, Option(metavar="N", help="Give the N likeliest classes, or labels.")] = 1
    min_probability: Annotated[float | None, Option(metavar="P", help="Leave predictions below P NULL.")] = (
        None
    )
    costs: Annotated[
        str | None,
        Option(metavar="FILE", help="Pick the least expected cost. Columns: actual, predicted, cost."),
    ] = None
    positive: Positive = None
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="Predict the positive class, or any of several labels, from P up."),
    ] = None


@dataclass
class InputOptions:
    table: Annotated[str | None, Option(metavar="NAME", help="Read this table or view.")] = None
    query: Annotated[
        str | None, Option(metavar="SQL", help="Read this query's rows. With a file, select FROM file.")
    ] = None
    file: Annotated[
        str | None,
        Option(
            "--file",
            metavar="FILE",
            help="Read CSV, TSV, Parquet, JSON Lines, xlsx or mail; a glob; a folder; - for stdin.",
        ),
    ] = None
    no_header: Annotated[
        bool, Option("--no-header", help="The file has no header: its columns are column1, ...")
    ] = False
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="What separates the file's cells.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's encoding, if not UTF-8.")] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet to read.")] = None

    @property
    def given(self) -> int:
        return sum(x is not None for x in (self.table, self.query, self.file))

    def keywords(self, path: str | None, *, required: bool = True) -> dict[str, Any]:
        """`path` is the file that was given as an argument."""
        files = (self.file is not None) + (path is not None)
        given = (self.table is not None) + (files or self.query is not None)
        if given > 1 or (required and not given):
            raise typer.BadParameter("give one file, or one of --table and --query.")
        return asdict(self) | ({} if path is None else {"file": path})


@dataclass
class Address:
    """Where a stored model is."""

    model: Annotated[
        str | None, Option("--model", metavar="NAME", help="The model, if there are several.")
    ] = None
    db: Db = DEFAULT_DB
    store: Store = None

    def named(self, name: str | None) -> "Address":
        """With the model given as an argument."""
        if name and self.model and name != self.model:
            raise typer.BadParameter("name one model.")
        return Address(name or self.model, self.db, self.store)

    def load(self) -> "Model":
        # With no store, a JSON file would be opened in memory, and what a command stored would be lost.
        return sqlnb.load(self.db, self.model, store=self.store or self.db)


def load_with_rows(
    pairs: list[str] | None, rows: InputOptions, address: Address, *, required: bool = True
) -> tuple["Model", dict[str, Any]]:
    """The model, and the keywords that name the rows."""
    if pairs and len(pairs) == 1 and "=" not in pairs[0]:
        named = rows.keywords(pairs[0])
        return address.load(), named
    named = rows.keywords(None, required=False)
    if (pairs and rows.given) or (required and not pairs and not rows.given):
        raise typer.BadParameter("give one file, or one of --table and --query, or else COL=VALUE.")
    if stray := [pair for pair in pairs or [] if "=" not in pair]:
        raise typer.BadParameter(f"{stray[0]!r} is not COL=VALUE. Put quotes round a value with spaces.")
    model = address.load()
    return model, {"row": _typed_row(pairs, model)} if pairs else named


def _typed_row(pairs: list[str], model: "Model") -> dict[str, Any]:
    """An empty value is missing. A list of tokens is typed with commas."""
    lists = {name.lower() for name, reading in model.columns.items() if reading == "list"}
    row: dict[str, Any] = {}
    for pair in pairs:
        name = next(
            (name for name in model.columns if "=" in name and pair.startswith(f"{name}=")),
            pair.split("=")[0],
        )
        if name in row:
            raise typer.BadParameter(f"{name!r} is given twice.")
        value = pair[len(name) + 1 :]
        row[name] = None if not value else value.split(",") if name.lower() in lists else value
    return row
