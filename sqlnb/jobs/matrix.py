"""Trains on a sparse matrix of counts, and scores one.

The matrix is in memory already, and may have a million columns. So counting and scoring are each one product
of matrices. In between, the SQL of any other model smooths the counts.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import select_sql
from sqlnb.core.types import ColumnType, Family, Name, Reading
from sqlnb.jobs.write import write
from sqlnb.method.kinds.vector import Vector
from sqlnb.method.priors import parse_priors
from sqlnb.method.schema import COUNTS, EVIDENCE
from sqlnb.method.smoothing import whole_sql
from sqlnb.method.spec import Spec
from sqlnb.method.summary import check_size
from sqlnb.method.target import EVERY_ROW, Multilabel
from sqlnb.method.views import settings_sql
from sqlnb.store import catalog
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle
from sqlnb.store.summarise import summarise

_TERM = 1
_ARROW_TYPES = {Family.TEXT: pa.string(), Family.INTEGER: pa.int64(), Family.FLOAT: pa.float64()}


@dataclass(frozen=True, eq=False)
class MatrixModel:
    """Classes are numbered from 0. Nothing is stored until a model is asked for.

    With several labels a row, two more follow them: all the rows, and those that have none of the labels.
    """

    #: Its one term is a `Vector`.
    spec: Spec
    class_count: Any
    #: A sparse matrix of classes by columns.
    feature_count: Any

    @classmethod
    def empty(
        cls, target: str, classes: int, columns: int, alpha: float, model: str, *, multi_label: bool
    ) -> "MatrixModel":
        term, several = Vector("x", Reading.LIST, model), Multilabel("list") if multi_label else None
        spec = Spec(
            target, ColumnType(Family.INTEGER), (term,), alpha, source="a matrix", multi_label=several
        )
        classes += 2 * multi_label
        return cls(spec, np.zeros(classes), sparse.csr_array((classes, columns)))

    def adding(self, matrix: Any, indicator: Any, weights: Any, priors: Any) -> "MatrixModel":
        """`indicator` is a sparse matrix of the rows by their classes."""
        if self.spec.multi_label:
            indicator = sparse.hstack([indicator, np.c_[np.ones(len(weights)), indicator.sum(axis=1) == 0]])
        by_class = sparse.csr_array(sparse.csr_array(indicator.T) * weights)
        return MatrixModel(
            replace(self.spec, priors=parse_priors(priors, Reading.NUMBER)),
            self.class_count + by_class.sum(axis=1),
            self.feature_count + by_class @ self._read(matrix),
        )

    def sums(self, matrix: Any) -> tuple[Any, Any]:
        """For each row and class that has rows: the score less any factors of 0, and their number if there can be any."""
        matrix = self._read(matrix)
        row_of, tables = self._evidence
        # All the columns of zeros become one.
        matrix = sparse.csr_array(
            (matrix.data, row_of[matrix.indices], matrix.indptr), shape=(matrix.shape[0], len(self._columns))
        )
        sums, *zeros = (table[-1] + matrix @ table[:-1] for table in tables)
        return sums, zeros[0] if zeros else None

    def _read(self, matrix: Any) -> Any:
        """NaN and infinity are missing, as in any column."""
        matrix = sparse.csr_array(matrix, dtype=float, copy=True)
        matrix.sum_duplicates()
        matrix.data[~np.isfinite(matrix.data)] = 0
        if self._term.model in ("binary", "bernoulli"):
            matrix.data = (matrix.data > 0).astype(float)
        elif (matrix.data < 0).any():
            raise SqlnbError(
                "Negative values in data cannot be counts.",
                "For measurements, pass a dense array and leave out counts=.",
            )
        return matrix

    @property
    def _classes(self) -> int:
        return len(self.class_count) - (2 if self.spec.multi_label else 0)

    @property
    def _term(self) -> Vector:
        return next(term for term in self.spec.terms if isinstance(term, Vector))

    @cached_property
    def _columns(self) -> Any:
        """Those that the stored model names: each that has a count, and then one that has none, if there is any."""
        counted = self.feature_count.sum(axis=0) > 0
        return np.concatenate([np.flatnonzero(counted), np.flatnonzero(~counted)[:1]])

    @cached_property
    def _spec(self) -> Spec:
        """With the columns of zeros in its vocabulary."""
        last, more = self._columns[-1], self.feature_count.shape[1] - len(self._columns)
        if self.feature_count[:, [last]].sum():
            return self.spec
        return replace(self.spec, terms=(replace(self._term, unseen=f"x{last}", more_unseen=more),))

    @contextmanager
    def _session(self, databases: Databases) -> Iterator[tuple[Any, Sql]]:
        """A session, and the relation of the counts in it."""
        db: Any
        with databases.store.session(write=True) as db, db.registered("sqlnb_matrix", self._counts()):
            yield db, db.dialect.name("sqlnb_matrix")

    @cached_property
    def handle(self) -> Handle:
        """The model, in a database in memory."""
        with self._session(databases := Databases.of(":memory:")) as (db, counts):
            claim = catalog.claim(db, Name((), "model_nb"), replace=False)
            return Handle(databases, write(claim, self._spec, counts, summarise(db, self._spec, counts)))

    def _counts(self) -> Any:
        """The rows of schema.COUNTS."""

        def rows(part: Any, classes: Any, n: Any, **others: Any) -> Any:
            part = pa.repeat(part, len(n)) if isinstance(part, str) else part
            given = {"part": part, "label": labels.take(classes), **others}
            table = pa.table({name: (given | {"n": n}).get(name, pa.nulls(len(n))) for name in COUNTS})
            return table.cast(pa.schema({name: _ARROW_TYPES[kind] for name, kind in COUNTS.items()}))

        beyond = ["all", "empty"] if self.spec.multi_label else []
        labels = pa.array([*map(str, range(self._classes)), *[EVERY_ROW] * len(beyond)])
        counted = np.arange(self._classes + bool(beyond))
        cells = self.feature_count[counted].tocoo()
        parts = [
            rows(["class"] * self._classes + beyond, np.arange(len(labels)), self.class_count),
            rows("count", cells.row, cells.data, term=pa.repeat(_TERM, cells.nnz), value=_names(cells.col)),
        ]
        if self._term.model == "bernoulli":
            parts.append(
                rows("count", counted, self.class_count[counted], term=pa.repeat(_TERM, len(counted)))
            )
        return pa.concat_tables(parts).filter(pc.field("n") > 0)

    @cached_property
    def _evidence(self) -> tuple[Any, list[Any]]:
        """Each column's row in the tables by class: of log factors, and of any factors of 0. Constants come last."""
        size, labels = len(self._columns), list(map(str, np.flatnonzero(self.class_count[: self._classes])))
        check_size(self.spec, len(labels), size)
        fields = ["part", "value", "k", "shared", "evidence", *["zeros"] * self.spec.zeros]
        with self._session(Databases.of(":memory:")) as (db, counts):
            settings = Sql(f"({settings_sql(db.dialect, self._spec, {})})")
            state = whole_sql(
                db.dialect,
                self._spec,
                EVIDENCE,
                settings=settings,
                counts=counts,
                spellings=False,
                aliases=None,
            )
            columns, where = [Sql(f"src.{name}") for name in fields], Sql("src.evidence IS NOT NULL")
            found = db.arrow(select_sql(db.dialect, columns, Sql(f"({state})"), where=where), fields)
        # The constants and then the base follow the values' rows. A value that no class has seen adds 0 to the last.
        row = pc.index_in(found["value"], _names(self._columns)).fill_null(size).to_numpy()
        row, tables = row + pc.equal(found["part"], "base").to_numpy(), []
        for name in fields[4:]:
            table = np.zeros((size + 2, len(labels)))
            np.add.at(table, (row, found["k"].to_numpy()), found[name].to_numpy())
            table[:size] += table[-1]
            tables.append(table[:-1])
        tables[0] += np.bincount(row, found["shared"].fill_null(0).to_numpy(), size + 2)[:-1, None]
        row_of = np.full(self.feature_count.shape[1], size - 1)
        row_of[self._columns] = np.arange(size)
        return row_of, tables

    def __reduce__(self) -> tuple[Any, ...]:
        return MatrixModel, (self.spec, self.class_count, self.feature_count)


def _names(columns: Any) -> Any:
    return pc.binary_join_element_wise("x", pa.array(columns).cast(pa.string()), "")
