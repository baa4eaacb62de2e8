"""The table of Li Hang's Statistical Learning Methods, examples 4.1 and 4.2."""

from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Family, Name
from sqlnb.engines.connect import connect
from sqlnb.inputs.source import look_up

TABLE = "textbook"
COLUMNS = {"x1": Family.INTEGER, "x2": Family.TEXT, "y": Family.INTEGER}
ROWS = [
    (int(x1), x2, int(y))
    for x1, x2, y in zip("111112222233333", "SMMSSSMMLLLMMLL", "001100011111110", strict=True)
]


def put_table(db: Any) -> None:
    """Create the table, unless it is there already. Another table of that name is left alone."""
    with connect(db).session(write=True, create=True) as session:
        dialect, found = session.dialect, look_up(session, TABLE)[0]
        if found is None:
            table = dialect.table(session.qualify(Name((), TABLE)))
            session.execute(session.expand("create_table", table, dialect.rows(COLUMNS, ROWS), "sqlnb:demo"))
            return
        rows = session.select([Sql("src.*")], dialect.table(found.name), limit=len(ROWS) + 1)
        if sorted(rows, key=repr) != sorted(ROWS, key=repr):
            raise SqlnbError(
                f"This database has another table called {TABLE!r}.", "Run the demo without --db."
            )
