"""Scores only the rows whose key is not in a table of predictions yet, and adds them to it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.options import Names
from sqlnb.core.types import NUMERIC, ColumnType, Family, Name
from sqlnb.engines.base import writable
from sqlnb.engines.session import PREDICTION_MARK, DbObject
from sqlnb.inputs.source import Source
from sqlnb.method.columns import match_column
from sqlnb.store.handle import Job


def append(job: Job, target: Name, found: DbObject | None, key: Names, select: Callable[[Job], Sql]) -> None:
    """`select` scores a job's rows and keeps their key. The session holds the lock on `target`."""
    source, db = job.source, writable(job.source.db)
    if not (names := source.match_all(key)):
        raise SqlnbError("--append needs the column that tells rows apart.", "Name it with --key.")
    if found is None:
        _check_key(source, names)
        db.save_prediction(target, select(job), view=False, replacing=None)
        db.run([db.render("append/index_key", table=db.dialect.table(target), key=names)])
        return
    if found.kind != "TABLE":
        raise SqlnbError(f"{target.name!r} is a view, so rows cannot be added to it.", "Choose another name.")
    db.run([db.render("append/before_append", table=db.dialect.table(found.name), mark=PREDICTION_MARK)])
    _check_key(source, names)
    # Scoring reads its rows several times, so the new ones are found once and set aside.
    with db.staged(_new_rows(source, found.name, names), found.name.suffixed("_new")) as new:
        rows = replace(
            source, relation=db.dialect.table(new), table=DbObject(new, "TABLE", None), volatile=False
        )
        rows = replace(rows, position=db.expand("position", rows.has_row_ids))
        db.append_prediction(found.name, select(replace(job, source=rows)))


def _check_key(source: Source, names: Sequence[str]) -> None:
    """In all the rows, since a new one that repeats a scored one's key would be passed over."""
    db = source.db
    unique = source.table is not None and not db.keys(source.table.name).isdisjoint(names)
    key = [_compared(source, source.kept(name), source.types[name]) for name in names]
    for (missing,) in db.query("append/bad_key", relation=source.relation, key=key, unique=unique):
        raise SqlnbError(
            f"The key {listing(names)} {'is NULL' if missing else 'repeats'} in some rows of {source.description}.",
            "Give --key the columns that tell each row from all others, or leave those rows out with a --query.",
        )


def _new_rows(source: Source, scored: Name, names: Sequence[str]) -> Sql:
    db, table = source.db, source.db.dialect.table(scored)
    types = dict(db.describe(table, scored))
    new, old = [], []
    for name in names:
        there = match_column(name, types, f"table {scored.name!r}")
        both = source.types[name], types[there]
        new.append(_compared(source, source.kept(name), *both))
        old.append(_compared(source, db.dialect.name("scored", there), *both))
    return db.render("append/new_rows", relation=source.relation, scored=table, new=new, old=old)


def _compared(source: Source, part: Sql, *types: ColumnType) -> Sql:
    """A part of the key as a join can index it, where it meets columns of these types."""
    families = {kind.family for kind in types}
    if len(families) > 1 and not families <= NUMERIC:
        part = source.db.expand("as_text", part)
    return source.db.expand("text_key", part) if Family.TEXT in families else part
