"""Options that several commands share."""

from collections.abc import Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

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
ModelName = Annotated[str | None, Option("--model", metavar="NAME", help="The model, if there are several.")]
Replace = Annotated[bool, Option("--replace", help="Replace what sqlnb made under that name.")]
Formatted = Annotated[Format | None, Option("--format", help="Default: a table on a terminal, else csv.")]
Output = Annotated[str | None, Option(metavar="FILE", help="Write to this file.")]
Into = Annotated[str | None, Option(metavar="TABLE", help="Write to this new table.")]
Keep = Annotated[list[str] | None, Option(metavar="C,..", help="Pass only these input columns through.")]
Prefix = Annotated[str, Option(metavar="P", help="Put this before the names of the added columns.")]
Proba = Annotated[bool, Option("--proba", help="Add each class's probability, as p_<label>.")]
Scores = Annotated[bool, Option("--scores", help="Add each class's log joint probability, as score_<label>.")]

Table = Annotated[str | None, Option(metavar="NAME", help="Read this table or view.")]
Query = Annotated[str | None, Option(metavar="SQL", help="Read this query's rows.")]
File = Annotated[
    str | None,
    Option("--file", metavar="FILE", help="Read CSV, TSV, Parquet, JSON Lines or xlsx; a glob; - for stdin."),
]
NoHeader = Annotated[bool, Option("--no-header", help="The file has no header: its columns are column1, ...")]
Delimiter = Annotated[str | None, Option(metavar="CHAR", help="What separates the file's cells.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The file's encoding, if not UTF-8.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet to read.")]

_ROWS = ("table", "query", "file", "no_header", "delimiter", "encoding", "sheet")


def rows_of(options: Mapping[str, Any], *, required: bool = True) -> dict[str, Any]:
    """The keywords that name rows, out of a command's options."""
    given = sum(options[name] is not None for name in _ROWS[:3])
    if given > 1 or (required and not given):
        raise typer.BadParameter("give one of --table, --query and --file.")
    return {name: options[name] for name in _ROWS}


def picked(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names}


def load(options: Mapping[str, Any]) -> "Model":
    return sqlnb.load(options["db"], options["model"], store=options["store"])
