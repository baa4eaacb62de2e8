"""A file as a source of rows."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, warn
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.types import ColumnType, Reading
from sqlnb.engines.duckdb.database import DuckDatabase, column_type
from sqlnb.engines.session import Session
from sqlnb.inputs.files import FileOptions, FileTable, open_file
from sqlnb.inputs.files.labels import Label, unify
from sqlnb.inputs.mixed import MixedSource
from sqlnb.inputs.source import Input, without_semicolon
from sqlnb.method.columns import Column
from sqlnb.method.label_sets import LabelSets
from sqlnb.method.notation import Notation
from sqlnb.method.spec import Spec
from sqlnb.method.target import EVERY_ROW


@dataclass(frozen=True, kw_only=True)
class FileSource(MixedSource):
    file: FileTable
    #: Those of a multi-label target, by its name. The parts of one file share them.
    _spellings: dict[str, dict[str, str]] = field(default_factory=dict)

    def _values(self, wanted: Mapping[str, str | None]) -> dict[str, tuple[ColumnType, Sql]]:
        self.file.stack.notes.check_saved(wanted)
        spec, classes = self.spec, {}
        if spec and spec.target.lower() in map(str.lower, wanted):
            classes[self.match(spec.target)] = self.classes
        self.file.columns.expected = _notations(spec)
        self.file.columns.expected_repeated = [name.lower() for name in spec.repeated] if spec else []
        # What the format says is text need not be looked over for numbers.
        wanted = {
            name: "text" if how == "category" and name in self.kinds else how for name, how in wanted.items()
        }
        found = self.file.columns.read(wanted, classes, forgotten=self.forgotten)
        self._check_units()
        return {name: (column_type(native), value) for name, (value, native) in found.items()}

    def _column(self, name: str, kind: ColumnType, value: Sql, how: Reading | str | None) -> Column:
        """Each of a row's several labels gets one spelling, as a class does."""
        column, reader = super()._column(name, kind, value, how), self.file.columns
        if not (isinstance(column, LabelSets) and reader.loose):
            return column
        if name not in self._spellings:
            found = sorted(item for item in self.count_labels(column).items() if item[0] != EVERY_ROW)
            pairs = self._spellings[name] = unify(name, [Label(x, int(n), 0) for x, n in found], self.classes)
            reader.respelled = {x: (pairs[x], int(n)) for x, n in found if pairs.get(x) in self.classes}
        return replace(column, spellings=self._spellings[name])

    def _check_units(self) -> None:
        for name, found in self.notations.items():
            if (expected := self.file.columns.expected.get(name.lower())) and found.conflicts_with(expected):
                raise SqlnbError(
                    f"Column {name!r} of {self.description} is in {found.unit!r}, but the model's is in {expected.unit!r}.",
                    "Convert the amounts, or train a model on this unit.",
                )

    @property
    def notations(self) -> Mapping[str, Notation]:
        return self.file.columns.notations

    @property
    def respelled(self) -> Mapping[str, tuple[str, float]]:
        return self.file.columns.respelled

    def has_serial_dates(self, name: str) -> bool:
        return self.file.columns.has_serial_dates(name)

    def warn_of_serial_dates(self, features: Collection[str]) -> None:
        self.file.columns.warn_of_serial_dates(features)

    def _check_words(self, columns: Iterable[Column], *, counted: bool) -> None:
        """The file has checked every cell, and can name its line."""

    @property
    def paths(self) -> list[Path]:
        # Standard input may be a file that the shell opened.
        return self.file.paths or [Path("/dev/stdin")]


def _notations(spec: Spec | None) -> dict[str, Notation]:
    return {name.lower(): x for name, x in spec.notations.items()} if spec else {}


@contextmanager
def open_file_source(
    db: Session, rows: Input, expected: Collection[str], most_columns: int | None, spec: Spec | None
) -> Iterator[FileSource]:
    assert isinstance(db, DuckDatabase) and rows.file is not None
    query = rows.query and without_semicolon(rows.query, db.dialect)
    options = FileOptions(
        rows.no_header,
        rows.delimiter,
        rows.encoding,
        rows.sheet,
        most_columns,
        query,
        _notations(spec),
        rows.cells,
    )
    with open_file(db.connection, rows.file, options, expected) as file:
        of_folder = spec and spec.source.startswith("folder ") and "message" not in spec.others
        if file.stack.is_mail and of_folder and not query:
            warn(
                "This model was trained on whole documents, but mail is decoded and parted from its header. "
                "If those documents were mail, train it again."
            )
        # A pipe gives other rows each time.
        versions = [(path.resolve(), path.stat().st_mtime_ns) for path in file.paths if path.is_file()]
        place = fingerprint(
            repr((Path(rows.file).expanduser().resolve(), rows.sheet, *filter(None, [query])))
        )
        sort = "folder" if Path(rows.file).is_dir() else "file"
        yield FileSource(
            db=db,
            relation=file.columns.cells.relation,
            types={name: column_type(native) for name, native in file.columns.types.items()},
            description=f"{sort} {Path(rows.file).name or '.'!r}" if file.paths else "standard input",
            identity=f"file:{place}:{fingerprint(repr(versions))}" if versions else "",
            stem=file.stem,
            position=file.columns.cells.position,
            is_file=True,
            is_mail=file.stack.is_mail,
            kinds=file.stack.kinds,
            not_features=file.stack.not_features,
            repeated=file.stack.repeated,
            mixed=file.columns.cells.mixed,
            file=file,
        )
