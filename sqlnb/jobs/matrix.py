"""Trains on a sparse matrix of counts, and scores one.

The matrix is in memory already, and may have a million columns. So counting and scoring are each one product
of matrices. The counts become an ordinary model, whose views smooth them.
"""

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
from sqlnb.method.schema import COUNTS
from sqlnb.method.spec import Spec, parse_priors
from sqlnb.store import catalog
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle
from sqlnb.store.summarise import summarise

_TERM = 1
_ARROW_TYPES = {Family.TEXT: pa.string(), Family.INTEGER: pa.int64(), Family.FLOAT: pa.float64()}


@dataclass(frozen=True, eq=False)
class MatrixModel:
    """Classes are numbered from 0. Nothing is stored until a model or a score is asked for."""

    #: Its one term is a `Vector`.
    spec: Spec
    class_count: Any
    #: A sparse matrix of classes by columns.
    feature_count: Any

    @classmethod
    def empty(cls, target: str, classes: int, columns: int, alpha: float, model: str) -> "MatrixModel":
        term = Vector("x", Reading.LIST, model)
        spec = Spec(target, ColumnType(Family.INTEGER), (term,), alpha, source="a matrix")
        return cls(spec, np.zeros(classes), sparse.csr_array((classes, columns)))

    def adding(self, matrix: Any, labels: Any, weights: Any, priors: Any) -> "MatrixModel":
        rows = np.arange(len(labels))
        by_class = sparse.csr_array((weights, (labels, rows)), shape=(len(self.class_count), len(rows)))
        return MatrixModel(
            replace(self.spec, priors=parse_priors(priors, Reading.NUMBER)),
            self.class_count + by_class.sum(axis=1),
            self.feature_count + by_class @ self._read(matrix),
        )

    def sums(self, matrix: Any) -> tuple[Any, Any]:
        """For each row and class, the score less any factors of 0, and the number of those."""
        matrix = self._read(matrix)
        row_of, weights, zeros = self._weights
        # All the columns of zeros become one.
        matrix = sparse.csr_array(
            (matrix.data, row_of[matrix.indices], matrix.indptr), shape=(matrix.shape[0], len(weights) - 1)
        )
        return weights[-1] + matrix @ weights[:-1], zeros[-1] + matrix @ zeros[:-1]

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
    def _term(self) -> Vector:
        return next(term for term in self.spec.terms if isinstance(term, Vector))

    @cached_property
    def _columns(self) -> Any:
        """Those that the stored model names: each that has a count, and then one that has none, if there is any."""
        counted = self.feature_count.sum(axis=0) > 0
        return np.concatenate([np.flatnonzero(counted), np.flatnonzero(~counted)[:1]])

    @cached_property
    def handle(self) -> Handle:
        """The model, in a database in memory."""
        term, last = self._term, self._columns[-1]
        if not self.feature_count[:, [last]].sum():
            term = replace(
                term, unseen=f"x{last}", more_unseen=self.feature_count.shape[1] - len(self._columns)
            )
        databases = Databases.of(":memory:")
        with databases.store.session(write=True) as session:
            db: Any = session
            claim = catalog.claim(db, Name((), "model_nb"), replace=False)
            with db.registered("sqlnb_matrix", self._counts()):
                counts = db.dialect.name("sqlnb_matrix")
                revision = write(claim, replace(self.spec, terms=(term,)), counts, summarise(db, counts))
        return Handle(databases, revision)

    def _counts(self) -> Any:
        """The rows of schema.COUNTS."""

        def rows(part: str, labels: Any, n: Any, **others: Any) -> Any:
            given = {"part": pa.repeat(part, len(n)), "label": pa.array(labels), "n": pa.array(n), **others}
            table = pa.table({name: given.get(name, pa.nulls(len(n))) for name in COUNTS})
            return table.cast(pa.schema({name: _ARROW_TYPES[kind] for name, kind in COUNTS.items()}))

        cells, labels = self.feature_count.tocoo(), np.arange(len(self.class_count))
        parts = [
            rows("class", labels, self.class_count),
            rows("count", cells.row, cells.data, term=pa.repeat(_TERM, cells.nnz), value=_names(cells.col)),
        ]
        if self._term.model == "bernoulli":
            parts.append(rows("count", labels, self.class_count, term=pa.repeat(_TERM, len(labels))))
        return pa.concat_tables(parts).filter(pc.field("n") > 0)

    @cached_property
    def _weights(self) -> tuple[Any, Any, Any]:
        """Each column's row in two matrices by class: of log factors, and of factors of 0. Constants come last."""
        size = len(self._columns)
        row_of = np.full(self.feature_count.shape[1], size - 1)
        row_of[self._columns] = np.arange(size)
        with self.handle.reading() as (db, revision):
            names = ["value", "label", "weight", "zeros"]
            columns, relation = (
                [Sql(f"src.{name}") for name in names],
                db.dialect.table(revision.names.weights),
            )
            found = db.arrow(select_sql(db.dialect, columns, relation), names)
        row = pc.index_in(found["value"], _names(self._columns)).fill_null(size).to_numpy()
        cell = row * len(self.class_count) + found["label"].cast(pa.int64()).to_numpy()
        weights, zeros = (
            np.bincount(cell, found[name].cast(pa.float64()).to_numpy(), (size + 1) * len(self.class_count))
            for name in ("weight", "zeros")
        )
        return row_of, weights.reshape(size + 1, -1), zeros.reshape(size + 1, -1)

    def __reduce__(self) -> tuple[Any, ...]:
        return MatrixModel, (self.spec, self.class_count, self.feature_count)


def _names(columns: Any) -> Any:
    return pc.binary_join_element_wise("x", pa.array(columns).cast(pa.string()), "")
