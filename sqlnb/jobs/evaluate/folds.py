"""Parts rows into those to train on and those to test, the same way on every run."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlnb.choose.design import Design
from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, counted, warn
from sqlnb.core.render import select_sql
from sqlnb.core.types import NUMERIC, ColumnType, Family, Name
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Text

USUAL_FOLDS, MAX_FOLDS = 5, 100
#: Up to this many rows or groups, each class is spread evenly over the folds. Beyond it chance does about as well.
STRATIFIED_ROWS = 100_000
#: So few different rows are taken to repeat by nature, whatever their columns.
FEW_ROWS = 20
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
def dealt(design: Design, split: Split, *, blocks: bool = False) -> Iterator[Dealt]:
    """With `blocks`, the rows also have BLOCK."""
    source, label = design.rows.source, design.rows.label.text
    group = [] if split.group_by is None else [_column(source, split.group_by).group]
    marked = in_blocks(source, group) if blocks else source
    columns = [*map(source.kept, source.types), *([source.kept(BLOCK)] if blocks else [])]
    if split.split_by is not None:
        select, how = _periods(source, marked, columns, label, _column(source, split.split_by))
        folds, cheap, labels = 1, False, []
    else:
        folds = split.folds or USUAL_FOLDS
        if group:
            size, how = _repeats(source, group, label)[1], f"Rows of one {split.group_by!r} share a fold."
        else:
            size, group = _copies(design, folds)
            how = "Identical rows share a fold." if group else ""
        if size < folds:
            raise SqlnbError(
                f"{size:,} {'groups' if group else 'rows'} cannot fill {folds} folds.",
                "Use fewer --folds, or more rows.",
            )
        labels = _labels(design.rows)
        context = {"columns": columns, "label": label, "folds": folds, "stratified": size <= STRATIFIED_ROWS}
        shuffled = _shuffled(marked, [Sql("src.*")], group)
        select = source.db.render("evaluate/folds", shuffled=shuffled, labels=labels, **context)
        # A table is scanned again for less than it costs to copy it, and a copy's strings would be slower to score.
        cheap = marked.has_row_ids and not context["stratified"]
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


def _labels(rows: Labelled) -> list[str]:
    source, text = rows.source, rows.label.grouped(Sql("r.label")).text
    found = source.db.query("evaluate/labels", source=source.relation, group=rows.label.group, text=text)
    return sorted(label for (label,) in found)


def _column(source: Source, name: str) -> Column:
    return source.read({name: None})[name]


def _shuffled(source: Source, columns: Sequence[Sql], group: Sequence[Sql]) -> Sql:
    return source.db.render(
        "evaluate/shuffled",
        source=source.relation,
        columns=columns,
        group=group,
        position=source.position if source.db.dialect.local_tables and not source.volatile else None,
        contents=list(map(source.kept, source.types)),
    )


def _repeats(source: Source, keys: Sequence[Sql], label: Sql) -> Sequence[int]:
    return source.db.query("evaluate/repeats", source=source.relation, keys=keys, label=label)[0]


def _copies(design: Design, folds: int) -> tuple[int, list[Sql]]:
    """How many rows or groups there are to deal, and the values in which copies of a row are equal, if it has any.

    A copy in another fold would give its label away. But where repeats are natural, new rows will repeat too, and
    keeping them together would test the model only on what it cannot know. They are natural if they often differ
    in their label, or if the rows cover half of the combinations that the columns' values allow.
    """
    source, spec = design.rows.source, design.spec
    keys = [column.group for column in source.read(spec.inputs).values()]
    rows, different, with_label = _repeats(source, keys, design.rows.label.text)
    if different == rows or different < max(folds, FEW_ROWS) or with_label > 1.2 * different:
        return rows, []
    if any(isinstance(term, Text) for term in spec.terms):
        return different, keys
    allowed = 1
    for some in chunked(keys, 8):
        [sizes] = source.db.query("evaluate/variety", source=source.relation, keys=some)
        if (allowed := allowed * math.prod(map(int, sizes))) > 2 * different:
            return different, keys
    return rows, []


def _periods(
    source: Source, marked: Source, columns: Sequence[Sql], label: Sql, column: Column
) -> tuple[Sql, str]:
    """The SELECT that parts the earlier of the `marked` rows from the later, and a sentence that says where."""
    db, name, family = source.db, column.name, column.type.family
    if family not in (*NUMERIC, Family.TIME, Family.TEXT):
        raise SqlnbError(f"Column {name!r} cannot put rows in order.", "Give --split-by a time or a number.")
    moment = column.text if family is Family.TEXT else column.value
    context = {"source": source.relation, "moment": moment, "label": label}
    boundary = db.render("evaluate/boundary", **context)
    [(shown, missing, unordered)] = db.query(
        "evaluate/times", boundary=boundary, text=family is Family.TEXT, **context
    )
    if unordered is not None:
        raise SqlnbError(
            f"Column {name!r} holds text such as {unordered[:40]!r}, which does not sort by time.",
            "Write its dates as 2024-05-31, or convert them in a --query.",
        )
    if shown is None:
        raise SqlnbError(f"Column {name!r} has fewer than two values.", "Choose another --split-by.")
    if missing:
        warn(f"Left out {counted(missing, 'row')} without {name!r}.")
    context["source"] = marked.relation
    select = db.render("evaluate/periods", columns=columns, boundary=boundary, **context)
    return select, f"They are those whose {name!r} is {shown} or later, and the model saw only earlier ones."
