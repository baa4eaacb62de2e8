"""The table or query that a model was trained on."""

import ast
import hashlib
from dataclasses import replace
from datetime import UTC, datetime

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import select_sql
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.engines.session import MODEL_MARK, Session
from sqlnb.inputs.source import Input, Source, look_up
from sqlnb.method.counting import counted_columns
from sqlnb.method.history import Batch, History
from sqlnb.method.schema import ModelNames
from sqlnb.method.spec import Spec
from sqlnb.store.revision import Revision


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def trained_on(
    spec: Spec, rows: Input, source: Source, batch: Batch | None, store: Database, names: ModelNames
) -> Spec:
    """`spec` for a model whose counts are those of `rows` alone."""
    table = table_parts(source.table.name, source.db, store, names) if source.table else ()
    types = column_types(source, spec) if rows.lasting and source.db is store else ""
    history = History(
        now(), table, (rows.lasting and rows.query) or "", batch, unlisted=False, column_types=types
    )
    return replace(spec, source=source.description, source_id=source.identity, history=history)


def column_types(source: Source, spec: Spec) -> str:
    """A fingerprint of the types of the columns that are counted."""
    types = [source.types[source.match(name)] for name in counted_columns(spec)]
    return fingerprint(repr([(str(kind.family), kind.native, kind.choices) for kind in types]))


def table_parts(table: Name, db: Session, store: Database, names: ModelNames) -> tuple[str, ...]:
    """With no schema where table and model share the current one, since a restored database may have another name."""
    here = db.qualify(Name((), table.name))
    beside = table == here and (db is not store or names.model.schema == here.schema)
    return (table.name,) if beside else (*table.schema, table.name)


def recorded_table(db: Session, revision: Revision, *, together: bool) -> Name | None:
    """`db` has the tables, and with `together` the model too."""
    spec = revision.spec
    if spec.history.table:
        *schema, name = spec.history.table
        return Name(tuple(schema) or (revision.names.model.schema if together else ()), name)
    if not spec.source_id.startswith("table:"):
        return None
    # Format 1 has the name only as it was typed, in words such as: table 'sales.2024'.
    try:
        typed = str(ast.literal_eval(spec.source.partition(" ")[2]))
    except (SyntaxError, ValueError):
        return None
    found, _ = look_up(db, typed)
    return found.name if found else Name.parse(typed)


def recorded_rows(store: Database, db: Session, revision: Revision) -> Input:
    """The model's table, or its query if the current user may be made to run that."""
    query = revision.spec.history.query
    if table := recorded_table(db, revision, together=db is store):
        if look_up(db, quoted(table))[0] is None:
            raise SqlnbError(
                f"Model {revision.name!r} was trained on {str(table)!r}, and there is no such table now.",
                "Name the rows with --table, --query or --file, and pass --replace.",
            )
        return Input(table=quoted(table))
    if query and is_vouched_for(store, revision):
        return Input(query=query)
    if query:
        given = "was not given by this user" if store.dialect.tells_definers else "may be another user's"
        raise SqlnbError(
            f"The query of model {revision.name!r} {given}, so it is not run with this user's rights.",
            f"If you trust it, give it with --query. It is: {query}",
        )
    raise SqlnbError(
        f"Model {revision.name!r} was made from {revision.spec.source}, and has no table or query here to count again.",
        "Name the rows with --table, --query or --file.",
    )


def quoted(name: Name) -> str:
    """As one would type it to mean no other."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in (*name.schema, name.name))


def is_mine(db: Database, view: Name) -> bool:
    """Whether only someone with all of the current user's rights can have defined a view."""
    if not db.dialect.tells_definers:
        return False
    select = db.render("refresh/is_mine", view=view)
    return not select or bool(db.fetch(select))


def vouching(db: Database, names: ModelNames, query: str) -> list[Sql]:
    """Where there are users, the statements that vouch for a model's query in a view, whose owner cannot be forged.

    Anyone who may update the model can rewrite the query in its table, and `refresh` runs it with other rights.
    """
    view, statements = _query_view(names), []
    if not db.render("refresh/is_mine", view=view):
        return []
    if found := db.find(view):
        if found.mark != MODEL_MARK or not is_mine(db, view):
            return []
        statements.append(db.dropping(view, "VIEW IF EXISTS"))
    if query:
        select = Sql(f"SELECT {db.dialect.text(_digest(query))} AS digest")
        statements += db.view_statements(view, select, MODEL_MARK, invoker=False)
    return statements


def drop_query_view(db: Database, names: ModelNames) -> None:
    if (found := db.find(_query_view(names))) and found.mark == MODEL_MARK:
        db.drop([found])


def is_vouched_for(db: Database, revision: Revision) -> bool:
    """Whether the model's query is one that the current user may be made to run."""
    if not (proofs := proofs_of_query(db, revision)):
        return db.dialect.tells_definers
    found = db.find(_query_view(revision.names))
    return bool(found and found.mark == MODEL_MARK) and all(map(db.fetch, proofs))


def proofs_of_query(db: Database, revision: Revision) -> list[Sql]:
    """SELECTs that each return a row, in this order, if the user who runs them gave the model's query."""
    view, digest = _query_view(revision.names), db.dialect.text(_digest(revision.spec.history.query))
    if not (mine := db.render("refresh/is_mine", view=view)):
        return []
    return [
        mine,
        select_sql(db.dialect, [Sql("1")], db.dialect.table(view), where=Sql(f"src.digest = {digest}")),
    ]


def _query_view(names: ModelNames) -> Name:
    return names.model.suffixed("__query")


def _digest(query: str) -> str:
    return hashlib.sha256(ascii(query).encode()).hexdigest()
