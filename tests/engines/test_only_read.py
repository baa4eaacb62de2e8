"""An engine that supplies only the methods for reading, and gives no hints, serves a model that is kept elsewhere."""

from contextlib import contextmanager
from copy import copy

import pytest
from contract import drop_hints
from oracle import KINDS, MIXED, close, mixed_rows, probabilities, textbook

import sqlnb
from sqlnb import SqlnbError
from sqlnb.engines.base import ReadConnector
from sqlnb.engines.connect import connect
from sqlnb.engines.session import Session

pytestmark = pytest.mark.engines("sqlite", "postgresql", "mariadb")

ROWS, LATER, ASKED = mixed_rows(90), mixed_rows(12, seed=2, first_id=90), mixed_rows(9, seed=1)


class OnlyRead(Session):
    """A real engine's session, less every method that it need not have."""

    def __init__(self, real, dialect):
        self._real, self.dialect = real, dialect

    def fetch(self, sql):
        return self._real.fetch(sql)

    def stream(self, sql):
        return self._real.stream(sql)

    def describe(self, relation, table=None):
        return self._real.describe(relation, table)

    def qualify(self, name):
        return self._real.qualify(name)

    def objects(self, schema, ending=""):
        return self._real.objects(schema, ending)


class OnlyReadConnector(ReadConnector):
    def __init__(self, db):
        self._real = connect(db)
        self.dialect = drop_hints(copy(self._real.dialect))

    @contextmanager
    def session(self):
        with self._real.session() as real:
            yield OnlyRead(real, self.dialect)

    def __str__(self):
        return str(self._real)


@pytest.fixture
def tables(box):
    for name, rows in {"t": ROWS, "later": LATER, "ask": ASKED}.items():
        box.create(name, MIXED, rows)
    return OnlyReadConnector(box.db)


def test_it_trains_predicts_and_measures(tables, duck):
    model = sqlnb.train(tables, store=duck.db, table="t", **KINDS)
    assert probabilities(model) == close(textbook(ROWS, ASKED))
    model.update(table="later")
    assert probabilities(model) == close(textbook(ROWS + LATER, ASKED))
    model.refresh(replace=True)
    assert probabilities(model) == close(textbook(ROWS, ASKED))

    duck.create("t", MIXED, ROWS)
    beside = sqlnb.load(duck.db)
    assert model.evaluate(table="t").accuracy == close(beside.evaluate(table="t").accuracy)
    assert len(model.explain(table="ask").to_dicts()) > len(ASKED)


@pytest.mark.slow
def test_it_searches_cross_validates_and_finds_drift(tables, duck):
    model = sqlnb.train(tables, store=duck.db, table="t", auto=True, exclude="id")
    assert 0.4 < model.evaluate(table="t", folds=3).accuracy < 1
    assert {row["column"] for row in model.drift(table="later").to_dicts()} >= {*model.columns}


def test_whatever_would_write_is_refused(tables, duck, box):
    model, before = sqlnb.train(tables, store=duck.db, table="t", **KINDS), box.names()
    for write in (
        lambda: sqlnb.train(tables, table="t", **KINDS),
        lambda: model.predict(table="ask", into="scored"),
        lambda: model.predict(table="ask", into="scored", key="id", append=True),
    ):
        with pytest.raises(SqlnbError, match=rf"can only read from {box.engine}.*--store"):
            write()
    assert box.names() == before
