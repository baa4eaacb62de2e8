"""Parts rows into those to train on and those to test, the same way on every run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlnb.choose.design import Design, design_model
from sqlnb.choose.targets import label_counts
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import Options
from sqlnb.core.render import macros, select_sql
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.jobs.evaluate.copies import copies, repeats
from sqlnb.jobs.evaluate.periods import periods
from sqlnb.method.columns import Column

USUAL_FOLDS, MAX_FOLDS = 5, 100
#: Up to this many rows or groups, each class is spread evenly over the folds. Beyond it chance does about as well.
STRATIFIED_ROWS = 100_000
#: Models are compared on this many blocks of rows.
BLOCKS = 20

FOLD, LABEL, BLOCK = "sqlnb_fold", "sqlnb_label", "sqlnb_block"
#: What the scratch relations of a cross-validation are named after.
NEAR = Name((), "sqlnb_folds")


@dataclass(frozen=True)
class Split:
    """Which rows to hold out. False if none are to be."""

    folds: int | None = None
    split_by: str | None = None
    group_by: str | None = None
    #: In a comparison, the options of another model, whose copies of a row are to share a fold for this one too.
    copies_of: Options | None = None

    def __post_init__(self) -> None:
        if self.folds is not None and (type(self.folds) is not int or not 2 <= self.folds <= MAX_FOLDS):
            raise SqlnbError(
                f"--folds cannot be {self.folds!r}.", f"Use a whole number from 2 to {MAX_FOLDS}."
            )
        if self.split_by is not None and (self.folds, self.group_by) != (None, None):
            raise SqlnbError(
                "--split-by makes one split, into earlier and later rows.",
                "Leave out --folds and --group-by, or else --split-by.",
            )

    def __bool__(self) -> bool:
        return (self.folds, self.split_by, self.group_by) != (None, None, None)


@dataclass(frozen=True)
class Dealt:
    """A source whose rows also have FOLD. Each fold from 1 to `folds` is held out in turn, and fold 0 never."""

    source: Source
    folds: int
    #: The SELECT that deals them, if each statement has to run it again.
    select: Sql | None
    #: How the rows were dealt, as a sentence, unless that was one by one.
    how: str
    #: The labels that LABEL counts through.
    labels: Sequence[str]

    def without(self, fold: int) -> Source:
        return self._where(self.source.relation, "<>", fold)

    def only(self, fold: int) -> Source:
        """For sql/evaluate/measure.sql, which runs `select` once for all folds."""
        return self._where(Sql("sqlnb_dealt") if self.select else self.source.relation, "=", fold)

    def _where(self, relation: Sql, operator: str, fold: int) -> Source:
        where = Sql(f"src.{FOLD} {operator} {fold}")
        select = select_sql(self.source.db.dialect, [Sql("src.*")], relation, where=where)
        return replace(self.source, relation=Sql(f"({select})"))

    def by_fold(self, rows: Labelled) -> Labelled:
        """The same rows with the fold as part of the label, so that one count serves every fold."""
        label = Column(self.source.db.dialect, LABEL, ColumnType(Family.INTEGER), self.source.kept(LABEL))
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
def dealt(design: Design, split: Split, *, auto: bool, blocks: bool = False) -> Iterator[Dealt]:
    """`auto` says that each fold will search for its own terms. With `blocks`, the rows also have BLOCK."""
    source, label = design.rows.source, design.rows.label.text
    group = [] if split.group_by is None else [_column(source, split.group_by).group]
    marked = in_blocks(source, group) if blocks else source
    columns = [*map(source.kept, source.types), *([source.kept(BLOCK)] if blocks else [])]
    if split.split_by is not None:
        select, how = periods(design.rows, marked, columns, _column(source, split.split_by))
        folds, cheap, labels = 1, False, []
    else:
        folds = split.folds or USUAL_FOLDS
        if group:
            size, how = repeats(source, group, label)[1], f"Rows of one {split.group_by!r} share a fold."
        else:
            other = split.copies_of
            reader = design_model(source, other, guess=True, search=False) if other else design
            size, group = copies(reader, folds, auto=other.auto if other else auto)
            how = "Identical rows share a fold, as do those that the model reads alike." if group else ""
        if size < folds:
            raise SqlnbError(
                f"{size:,} {'groups' if group else 'rows'} cannot fill {folds} folds.",
                "Use fewer --folds, or more rows.",
            )
        labels = labels_of(design.rows)
        context = {"columns": columns, "label": label, "folds": folds, "stratified": size <= STRATIFIED_ROWS}
        shuffled = _shuffled(marked, [Sql("src.*")], group)
        select = source.db.render("evaluate/folds", shuffled=shuffled, labels=labels, **context)
        # A table is scanned again for less than it costs to copy it, and a copy's strings would be slower to score.
        # But tokenising or normalising the group's values in each scan would cost more.
        as_stored = {column.group for column in design.rows.columns.values() if not column.derived}
        plain_group = split.group_by is not None or as_stored.issuperset(group)
        cheap = marked.has_row_ids and not context["stratified"] and plain_group
    if cheap:
        yield Dealt(replace(source, relation=Sql(f"({select})"), table=None), folds, None, how, labels)
    elif source.db.dialect.local_tables:
        with source.db.scratch(select, NEAR) as table:
            yield Dealt(replace(source, relation=table, table=None, volatile=False), folds, None, how, labels)
    else:
        yield Dealt(replace(source, relation=Sql(f"({select})"), volatile=True), folds, select, how, labels)


def in_blocks(source: Source, group: Sequence[Sql] = ()) -> Source:
    """The same rows with BLOCK, which depends on no model. A group stays in one block."""
    shuffled = _shuffled(source, list(map(source.kept, source.types)), group)
    columns = [
        *map(source.kept, source.types),
        Sql("src.sqlnb_number AS sqlnb_position"),
        Sql(f"src.sqlnb_number % {BLOCKS} AS {BLOCK}"),
    ]
    select = select_sql(source.db.dialect, columns, Sql(f"({shuffled})"))
    return replace(source, relation=Sql(f"({select})"), table=None, position=Sql("src.sqlnb_position"))


def labels_of(rows: Labelled) -> list[str]:
    if rows.multi_label:
        return sorted(label_counts(rows, rows.label))
    source, text = rows.source, rows.label.grouped(Sql("r.label")).text
    found = source.db.query("evaluate/labels", source=source.relation, group=rows.label.group, text=text)
    return sorted(label for (label,) in found)


def _column(source: Source, name: str) -> Column:
    column = source.read({name: None})[name]
    return replace(column, value=printable(source, column.value))


def printable(source: Source, cell: Sql) -> Sql:
    return Sql(macros(source.db.dialect, "evaluate/printable").printable(cell))


def _shuffled(source: Source, columns: Sequence[Sql], group: Sequence[Sql]) -> Sql:
    return source.db.render(
        "evaluate/shuffled",
        source=source.relation,
        columns=columns,
        group=group,
        position=source.position if source.db.dialect.local_tables and not source.volatile else None,
        contents=[printable(source, source.kept(name)) for name in source.types],
    )
