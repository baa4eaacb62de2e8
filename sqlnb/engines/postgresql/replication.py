"""Changes a table that logical replication publishes, without stopping its subscribers.

A subscriber applies all tables' changes in order, so one that it cannot apply stops the user's own tables too.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlnb.core.errors import SqlnbError, listing, warn
from sqlnb.core.types import Name
from sqlnb.engines.session import Session


class Published(NamedTuple):
    """A table's place in one publication."""

    publication: str
    sends_deletes: bool
    sends_truncates: bool
    #: Whether a subscriber can find each row by a key.
    keyed: bool
    #: Whether a trigger, or another table's foreign key, acts on each deleted row.
    watches_deletes: bool
    #: Whether the database has a subscriber, though perhaps to another publication.
    subscribed: bool


def publications(db: Session, table: Name) -> list[Published]:
    return [Published(*row) for row in db.query("replication/published", table=table)]


def must_truncate(db: Session, table: Name) -> bool:
    """Whether DELETE cannot empty the table.

    Without a key PostgreSQL refuses it, unless the replica identity is FULL. A subscriber then scans its table for
    each row, and fails for ever on a column that has no equality, such as json, xml or point.
    """
    unkeyed = [each for each in publications(db, table) if each.sends_deletes and not each.keyed]
    for each in unkeyed:
        if each.watches_deletes or not each.sends_truncates:
            why = "a trigger or foreign key" if each.watches_deletes else "the publication"
            raise SqlnbError(
                f"{table.name!r} is in publication {each.publication!r} and has no primary key, so only TRUNCATE can "
                f"empty it, which {why} would miss.",
                "Give it a primary key, here and on each subscriber.",
            )
    return bool(unkeyed)


def check_new_columns(db: Session, table: Name, columns: Sequence[str]) -> None:
    if name := _subscribed(db, table):
        raise SqlnbError(
            f"{table.name!r} is in publication {name!r}, and the result has more columns: {listing(columns)}. "
            "A subscriber that lacks one would stop.",
            "Add them with ALTER TABLE on each subscriber, and then here.",
        )


def check_new_format(db: Session, table: Name, alter: str) -> None:
    if name := _subscribed(db, table):
        raise SqlnbError(
            f"{table.name!r} is in publication {name!r}, and this release stores a model with more columns. "
            "A subscriber that lacks one would stop.",
            "When the subscribers have caught up, run `sqlnb update` on each, now and again after the next write here. "
            f"Before that write, run this here: {alter}",
        )


def warn_of_new_table(db: Session, table: Name) -> None:
    """PostgreSQL replicates no CREATE TABLE, and a publication of all tables cannot leave one out."""
    if name := _subscribed(db, table):
        warn(
            f"The new table {table.name!r} is in publication {name!r}, and a subscriber stops until it has that table. "
            "Create it there, then run ALTER SUBSCRIPTION ... REFRESH PUBLICATION."
        )


def _subscribed(db: Session, table: Name) -> str | None:
    return next((each.publication for each in publications(db, table) if each.subscribed), None)
