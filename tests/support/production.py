"""A small model to replace, and the other users and threads that meet it."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import sqlalchemy

import sqlnb
from sqlnb.method.schema import STATE

COLUMNS = {"colour": "VARCHAR", "size": "VARCHAR", "y": "VARCHAR"}
ROWS = [("red", "big", "A"), ("red", "small", "A"), ("blue", "big", "A"), ("blue", "small", "B")] * 2
OTHER_ROWS = [("teal", "big", "C"), ("teal", "small", "D"), ("pink", "big", "D")] * 2
CLASSES, OTHER_CLASSES = {"A": 6, "B": 2}, {"C": 2, "D": 4}
PASSWORD = "s3cret-w0rd"


def filled(box):
    """Model m, trained on table t. Table other has other values and classes."""
    box.create("t", COLUMNS, ROWS)
    box.create("other", COLUMNS, OTHER_ROWS)
    return sqlnb.train(box.db, table="t", model="m")


def retrain(box, table="other", **options):
    return sqlnb.train(box.db, table=table, model="m", replace=True, **options)


def take_rows_of(box, other, model="m"):
    """Put another model's rows in this one's table, as replication or a script would."""
    columns = ", ".join(map(box.quote, STATE))
    box.sql(f"DELETE FROM {model}__store")
    box.sql(f"INSERT INTO {model}__store ({columns}) SELECT {columns} FROM {other}__store")


def classes(box):
    return dict(box.sql("SELECT label, n FROM m_class_counts"))


class User:
    """One who may connect, and do nothing else until it is granted."""

    def __init__(self, box):
        self.box, name = box, f"user_{secrets.token_hex(4)}"
        self.postgres = box.engine == "postgresql"
        self.name = name if self.postgres else f"{name}@localhost"
        box.sql(f"CREATE USER {self.name} {'PASSWORD' if self.postgres else 'IDENTIFIED BY'} '{PASSWORD}'")
        url = sqlalchemy.make_url(box.db).set(username=name, password=PASSWORD)
        self.db = url.render_as_string(hide_password=False)

    def may_select(self, *tables):
        for table in tables:
            self.box.sql(f"GRANT SELECT ON {table} TO {self.name}")

    def sql(self, statement):
        with sqlalchemy.create_engine(self.db, poolclass=sqlalchemy.NullPool).connect() as connection:
            return connection.exec_driver_sql(statement).fetchall()


@contextmanager
def meanwhile(*jobs):
    """Repeat each job in a thread of its own, at least once, until the block ends. Their failures are raised."""
    stop = threading.Event()

    def repeat(job):
        job()
        while not stop.wait(0.005):
            job()

    with ThreadPoolExecutor() as pool:
        running = [pool.submit(repeat, job) for job in jobs]
        try:
            yield
        finally:
            stop.set()
    for thread in running:
        thread.result()
