"""Logical replication between two databases of one PostgreSQL server."""

import time
from contextlib import contextmanager

import sqlalchemy


@contextmanager
def subscribed(box, copy, publication):
    """`copy` gets the changes that are made to `box` from now on."""
    box.sql(f"CREATE PUBLICATION everything {publication}")
    for (table,) in box.sql("SELECT tablename FROM pg_publication_tables"):
        copy.sql(f"CREATE TABLE IF NOT EXISTS {table} ()")
    # Within one server, a subscription cannot make its own slot.
    box.sql(f"SELECT pg_create_logical_replication_slot('{copy.database}', 'pgoutput')")
    host = sqlalchemy.make_url(box.db).query["host"]
    copy.sql(f"""CREATE SUBSCRIPTION {copy.database} CONNECTION 'host={host} user=postgres dbname={box.database}'
        PUBLICATION everything WITH (create_slot = false, copy_data = false)""")
    try:
        yield copy
    finally:
        copy.sql(f"DROP SUBSCRIPTION {copy.database}")


def until(arrived):
    deadline = time.monotonic() + 20
    while not arrived():
        assert time.monotonic() < deadline, "The subscription has stopped."
        time.sleep(0.02)
