"""Deals rows into folds, the same way on every run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import render
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column

MAX_FOLDS = 100
#: Up to this many rows, each class is spread evenly over the folds. Beyond it chance does about as well.
STRATIFIED_ROWS = 100_000

FOLD, LABEL = "sqlnb_fold", "sqlnb_label"
#: What the scratch relations of a cross-validation are named after.
NEAR = Name((), "sqlnb_folds")


def check_folds(folds: object) -> None:
    if type(folds) is not int or not 2 <= folds <= MAX_FOLDS:
        raise SqlnbError(f"--folds cannot be {folds!r}.", f"Use a whole number from 2 to {MAX_FOLDS}.")


@dataclass(frozen=True)
class Dealt:
    """A source whose rows also have FOLD and LABEL."""

    source: Source
    folds: int
    large: bool
    #: The SELECT that deals them, if each statement has to run it again.
    select: Sql | None

    def without(self, fold: int) -> Source:
        return self._where(self.source.relation, "<>", fold)

    def only(self, fold: int) -> Source:
        """For sql/evaluate/measure.sql, which runs `select` once for all folds."""
        return self._where(Sql("sqlnb_folded") if self.select else self.source.relation, "=", fold)

    def _where(self, relation: Sql, operator: str, fold: int) -> Source:
        where = Sql(f"src.{FOLD} {operator} {fold}")
        select = render(
            self.source.db.dialect, "select", columns=[Sql("src.*")], relation=relation, where=where
        )
        return replace(self.source, relation=Sql(f"({select})"))

    def by_fold(self, rows: Labelled) -> Labelled:
        """The same rows with the fold as part of the label, so that one count serves every fold."""
        label = Column(self.source.db.dialect, LABEL, ColumnType(Family.TEXT), self.source.kept(LABEL))
        return _ByFold(self.source, label, rows.weight, rows.columns, rows, self.folds)


@dataclass(frozen=True)
class _ByFold(Labelled):
    plain: Labelled
    folds: int

    def count_classes(self) -> int:
        return self.plain.count_classes() * self.folds

    def distinct(self, name: str) -> int:
        return self.plain.distinct(name)

    def centre(self, name: str) -> float:
        return self.plain.centre(name)


@contextmanager
def dealt(source: Source, label: Column, folds: int) -> Iterator[Dealt]:
    db = source.db
    [(size,)] = db.fetch(
        render(db.dialect, "evaluate/size", source=source.relation, limit=STRATIFIED_ROWS + 1)
    )
    if size < folds:
        raise SqlnbError(f"{size:,} rows cannot fill {folds} folds.", "Use fewer --folds, or more rows.")
    large = size > STRATIFIED_ROWS
    select = render(
        db.dialect,
        "evaluate/folds",
        source=source.relation,
        label=label.text,
        folds=folds,
        stratified=not large,
        position=source.position if db.dialect.local_tables and not source.volatile else None,
        contents=list(map(source.kept, source.types)),
    )
    if db.dialect.local_tables:
        with db.scratch(select, NEAR) as table:
            yield Dealt(replace(source, relation=table, table=None, volatile=False), folds, large, None)
    else:
        yield Dealt(replace(source, relation=Sql(f"({select})"), volatile=True), folds, large, select)
