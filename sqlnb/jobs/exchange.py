"""Takes a model out of its database as JSON, and brings that back in."""

import json
from collections.abc import Collection
from dataclasses import replace

from sqlnb.core.annotations import check_type
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.engines.base import Database
from sqlnb.jobs.update import read_counts
from sqlnb.jobs.write import write
from sqlnb.method.schema import COUNTS
from sqlnb.method.spec import Spec
from sqlnb.method.validation import check_model
from sqlnb.store import catalog
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision
from sqlnb.store.summarise import summarise


def to_json(handle: Handle) -> str:
    with handle.databases.store.session() as db:
        revision, rows = read_counts(db, handle)
    rows.sort(key=lambda row: (row[0], row[1] or 0, row[2] or "", row[3] or ""))
    model = _moved(revision.spec).to_json()
    return json.dumps({**model, "name": revision.names.model.name, "columns": list(COUNTS), "counts": rows})


def from_json(
    databases: Databases, text: str | bytes, what: str, model: str | None, *, replace_model: bool
) -> Revision:
    """Every string in the file is quoted as data or as a name. None is run."""
    try:
        fields = json.loads(text)
        name, columns, rows = (fields.pop(key, None) for key in ("name", "columns", "counts"))
        spec = _moved(Spec.from_json(fields, what))
        if columns != list(COUNTS) or not isinstance(rows, list):
            raise ValueError("it has no counts")
        check_type(name, str, "its name")
        check_model(spec, rows)
    except (ArithmeticError, AttributeError, RecursionError, TypeError, ValueError) as error:
        raise SqlnbError(
            f"{what} is not a whole sqlnb model: {error}.", "Make one with `sqlnb export --format json`."
        ) from None
    spec = _with_label_type(spec, databases)
    with databases.store.session(write=True, create=True) as db:
        _check_labels(db, spec, [row[3] for row in rows if row[0] == "class"])
        claim = catalog.claim(
            db, Name((), name) if model is None else Name.parse(model), replace=replace_model
        )
        with db.scratch_rows(COUNTS, rows, claim.names.table) as counts:
            return write(claim, spec, counts, summarise(db, spec, counts))


def _moved(spec: Spec) -> Spec:
    return replace(spec, live=False, history=spec.history.moved())


def _with_label_type(spec: Spec, databases: Databases) -> Spec:
    """A type that a user defined, such as an enum, may not exist in this database."""
    if spec.label.defined_as:
        try:
            with databases.store.session() as db:
                db.fetch(Sql(f"SELECT CAST(NULL AS {db.dialect.native_type(spec.label)})"))
        except SqlnbError:
            return replace(spec, label=ColumnType(spec.label.family))
    return spec


def _check_labels(db: Database, spec: Spec, labels: Collection[str]) -> None:
    """The engine refuses a label that the target's type cannot hold."""
    relation = Sql(f"({db.dialect.rows({'label': Family.TEXT}, [(label,) for label in labels])})")
    typed = db.expand("label_as", Sql("src.label"), spec.label)
    db.select([typed], relation)
