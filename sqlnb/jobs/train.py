"""Training: design a model, count its rows, check the counts, and only then put it in place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from sqlnb.choose.design import TARGET_NAMES, Design, design_model
from sqlnb.choose.profile import is_categorical
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.limits import MAX_COLUMNS
from sqlnb.core.options import Options, split_names
from sqlnb.core.render import select_sql
from sqlnb.core.types import Name, Reading
from sqlnb.engines.base import Database
from sqlnb.engines.session import Session
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.opening import open_source
from sqlnb.inputs.source import Input, Source
from sqlnb.jobs import routines
from sqlnb.jobs.batches import batch_of
from sqlnb.jobs.leaks import warn_of_leaks
from sqlnb.jobs.origin import trained_on, vouching
from sqlnb.jobs.recount import Recount, can_recount, whole_script
from sqlnb.jobs.refusals import unless_header
from sqlnb.jobs.spellings import warn_of_spellings
from sqlnb.jobs.storable import check_storable
from sqlnb.jobs.write import write
from sqlnb.method.counting import count_parts, count_sql
from sqlnb.method.kinds import Categorical
from sqlnb.method.schema import COUNTS, ModelNames
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary, check, check_size
from sqlnb.store import catalog
from sqlnb.store.catalog import Claim
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Job
from sqlnb.store.publish import publication, views_current
from sqlnb.store.revision import Revision
from sqlnb.store.summarise import summarise

_SCANS_OF_A_PART = 2


def train(
    databases: Databases, rows: Input, options: Options, model: str | None, *, replace: bool
) -> Revision:
    create = rows.outside or databases.store is not databases.tables
    with (
        databases.sessions(rows, write_model=True, create=create) as (store, db),
        open_for_training(db, rows, options) as source,
    ):
        return train_on(source, store, rows, options, model, replace=replace)


def train_on(
    source: Source, store: Database, rows: Input, options: Options, model: str | None, *, replace: bool
) -> Revision:
    with ExitStack() as scratch:
        claim = catalog.claim(store, _model_name(model, rows, source, store), replace=replace)
        design = _design(source, rows, options, store, guess=True)
        counts = scratch.enter_context(counted(design.rows, design.spec, store, claim.names))
        work, at_hand = store.at_hand(counts, COUNTS, small=True)
        summary = summarise(work, design.spec, at_hand)
        if doubtful := unconfirmed(design, summary):
            guessed, design = design, _checked(design.doubting(doubtful, options), store)
            if design.spec.terms != guessed.spec.terms:
                scratch.close()
                counts = scratch.enter_context(counted(design.rows, design.spec, store, claim.names))
                work, at_hand = store.at_hand(counts, COUNTS, small=True)
                summary = summarise(work, design.spec, at_hand)
        batch = None if options.live else batch_of(source, design.spec, work, at_hand)
        spec = trained_on(_with_notations(design.spec, source), rows, source, batch, store, claim.names)
        stored = _definition(design) if options.live else counts
        revision = write(claim, spec, stored, summary, vouch=True, rows=design.rows)
        warn_of_leaks(work, at_hand, spec, summary, design.rows)
        warn_of_spellings(Job(store, revision, source))
        return revision


def train_sql(
    databases: Databases, rows: Input, options: Options, model: str | None, *, replace: bool
) -> str:
    """The statements that `train` amounts to. Nothing is changed."""
    if not rows.lasting or databases.store is not databases.tables:
        raise SqlnbError(
            "--sql needs the rows and the model in one database.", "Use --table or --query, and no --store."
        )
    with databases.store.session() as db, open_source(db, rows) as source:
        db.private = False  # The statements will run where users can read the model.
        claim = catalog.claim(db, _model_name(model, rows, source, db), replace=replace, lock=False)
        design = _design(source, rows, options, db, guess=False)
        spec = trained_on(design.spec, rows, source, None, db, claim.names)
        counts = Sql(f"({count_sql(design.rows.to_count(spec), spec)})")
        summary = summarise(db, spec, counts, sizes=False)
        check(spec, summary)
        # A live model stores no counts. Where there are no transactions, one statement makes a new table of them.
        if recounts := not spec.live and can_recount(db):
            check_storable(db.dialect, spec, "--sql")
            script = partial(_training_script, claim, spec, design.rows)
            ready, revision = publication(claim, spec, counts, summary, script=script)
        else:
            ready, revision = publication(claim, spec, _definition(design), summary)
        statements = db.publish_statements(ready)
        statements += vouching(db, claim.names, spec.history.query)
        statements += routines.script(db, revision, design.rows)
        return whole_script(db, statements, recounts=recounts)


def _training_script(claim: Claim, spec: Spec, rows: Labelled, table: Sql, settling: list[Sql]) -> Sql:
    db, name = claim.db, claim.names.table
    # A script that leaves the views as they are is right only while they are these.
    keeps_views = views_current(claim, spec)
    guards = [unless_header(db.dialect, table, "views", claim.header["views"])] if keeps_views else []
    settling = [db.expand("clear", table), *settling]
    return Recount(rows, spec, name, guards, settling, None if keeps_views else table).script()


@contextmanager
def counted(rows: Labelled, spec: Spec, store: Database, names: ModelNames) -> Iterator[Sql]:
    """Count where the rows are, and hold the counts where the model is."""
    db, to_count = rows.source.db, rows.to_count(spec)
    # A statement takes memory for each column that it reads. A file or frame has the same rows for every statement.
    in_parts = to_count.scan_width and not (rows.source.table or to_count.volatile)
    selects = count_parts(to_count, spec, scans=_SCANS_OF_A_PART if in_parts else 0)
    with ExitStack() as stack:
        if db is store:
            parts = [stack.enter_context(store.scratch(select, names.table)) for select in selects]
        else:
            counts = [row for select in selects for row in db.fetch(select)]
            parts = [stack.enter_context(store.scratch_rows(COUNTS, counts, names.table))]
        yield parts[0] if len(parts) == 1 else _union(store, parts)


def _union(db: Database, relations: Sequence[Sql]) -> Sql:
    return Sql(f"({db.expand('union', [select_sql(db.dialect, [Sql('*')], each) for each in relations])})")


def _design(source: Source, rows: Input, options: Options, store: Database, *, guess: bool) -> Design:
    temporary = source.table is not None and source.table.name.schema[:1] == ("temp",)
    if options.live and (not rows.lasting or temporary or source.db is not store):
        raise SqlnbError(
            "A live model is a view of its table, so both must last in one database.",
            "Leave out --live, or load the rows into a table there.",
        )
    return _checked(design_model(source, options, guess=guess), store)


def _checked(design: Design, store: Database) -> Design:
    _check_names(design.spec)
    check_size(design.spec, design.rows.count_classes())
    if design.spec.live:
        check_storable(store.dialect, design.spec, "--live")
        if design.spec.multi_label and not store.dialect.lists_in_views:
            raise SqlnbError(
                "This engine cannot safely split a row's labels in a view, which --live needs.",
                "Leave out --live, and keep the model current with `sqlnb refresh`, or in SQL with its --sql.",
            )
    return design


def _check_names(spec: Spec) -> None:
    """The views tell terms apart by name, and a column may be called what sqlnb calls a term of its own."""
    for name, terms in Counter(term.feature for term in spec.terms).items():
        if terms > 1:
            raise SqlnbError(
                f"Column {name!r} has the name that the model's views give to another of its features.",
                "Rename it in a --query, or leave it out with --exclude.",
            )


def _with_notations(spec: Spec, source: Source) -> Spec:
    found = source.notations.items()
    return replace(spec, notations={name: x for name, x in found if spec.inputs.get(name) is Reading.NUMBER})


def _definition(design: Design) -> Sql:
    """The counts as a query that is kept, and so may come to read a table whose columns have other types."""
    rows, spec = design.rows, design.spec
    dialect = rows.source.db.dialect
    if dialect.typed_columns and not (spec.live and dialect.fixed_view_types):
        rows = Labelled.for_model(replace(rows.source, retypable=True), spec)
    return Sql(f"({count_sql(rows.to_count(spec), spec, in_view=True)})")


def unconfirmed(design: Design, summary: Summary) -> frozenset[str]:
    """The columns that were taken for categorical, and that their counts leave in doubt."""
    return frozenset(
        term.column
        for number, term in design.spec.numbered.items()
        if isinstance(term, Categorical) and term.column in design.guessed
        if not is_categorical(term.reading, *summary.size(number))
    )


@contextmanager
def open_for_training(db: Session, rows: Input, options: Options) -> Iterator[Source]:
    expected = TARGET_NAMES if options.target is None else (options.target,)
    # Beside the features there are the target, the weight, and columns that are excluded or stand for others.
    others = 2 + sum(len(split_names(names, ())) for names in (options.exclude, options.json, options.dates))
    with open_source(
        db, rows, expected, MAX_COLUMNS + others if options.features is None else None
    ) as source:
        yield source if options.live else source.steady()


def _model_name(model: str | None, rows: Input, source: Source, store: Database) -> Name:
    if model is not None:
        return Name.parse(model)
    typed, table = Name.parse(str(rows.table)), source.table
    beside = source.db is store and typed.schema and typed.name.lower() == source.stem.lower()
    return Name(table.name.schema if table and beside else (), f"{source.stem}_nb")
