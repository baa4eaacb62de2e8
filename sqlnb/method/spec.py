"""Everything about a model but its counts."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

from sqlnb.core import markup
from sqlnb.core.errors import SqlnbError
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.limits import LARGEST, SMALLEST
from sqlnb.core.types import NUMERIC, ColumnType, Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.derived import Derived
from sqlnb.method.history import History
from sqlnb.method.kinds import KINDS, Fallback, Term
from sqlnb.method.notation import Notation
from sqlnb.method.own_types import OwnType
from sqlnb.method.priors import PRIOR_RULES, are_shares, is_amount
from sqlnb.method.schema import FORMAT
from sqlnb.method.target import Multilabel, TargetKind

K = TypeVar("K", bound=Term)


@dataclass(frozen=True)
class Spec:
    target: str
    #: The type of one label.
    label: ColumnType
    terms: tuple[Term, ...]
    alpha: float = 1.0
    #: One of PRIOR_RULES, or each label's share.
    priors: str | Mapping[str, float] = "smoothed"
    #: The column of row weights.
    weight: str | None = None
    live: bool = False
    #: Added to each label's log prior. Only --auto sets them.
    offsets: Mapping[str, float] = field(default_factory=dict)
    #: What it was trained on, in words, and the same as a fingerprint.
    source: str = ""
    source_id: str = ""
    history: History = field(default_factory=History)
    #: Columns that were left out, each with the reason and the option that brings it in.
    left_out: Mapping[str, str] = field(default_factory=dict)
    #: Those of `left_out` that --auto had no use for. One row may still name them.
    unused: Sequence[str] = ()
    #: The columns that --exclude or --features kept out.
    passed_over: Sequence[str] = ()
    #: The features with bins whose numbers were all whole in training. It changes only how bins are put in words.
    whole: Sequence[str] = ()
    #: The kinds that the user gave to --auto, by feature.
    named: Mapping[str, str] = field(default_factory=dict)
    #: The features that are worked out from columns, each after any that it reads.
    derived: Mapping[str, Derived] = field(default_factory=dict)
    #: The text features in which training found HTML. They are read without markup.
    html: Sequence[str] = ()
    #: The lists that a file gave as several columns of one name. In a file, a cell of theirs is one item.
    repeated: Sequence[str] = ()
    #: How the files that were counted wrote each column of numbers that they did not write plainly.
    notations: Mapping[str, Notation] = field(default_factory=dict)
    #: The type of each column of PostgreSQL that JSON or Python spells otherwise than its table does.
    own_types: Mapping[str, OwnType] = field(default_factory=dict)
    #: Set if a row has any number of labels.
    multi_label: Multilabel | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.priors, str):
            self.target_kind.check_shares(self.priors)
        if not is_amount(self.alpha):
            raise SqlnbError(
                f"alpha cannot be {self.alpha!r}.",
                f"Use 0 for maximum likelihood, or a number from {SMALLEST} to {LARGEST}; 1 is Laplace smoothing.",
            )
        if any(term.method == "complement" and not self.alpha_of(term) for term in self.terms):
            raise SqlnbError("The complement model is undefined at alpha 0.", "Use an alpha above 0.")

    @cached_property
    def numbered(self) -> dict[int, Term]:
        return dict(enumerate(self.terms, 1))

    @cached_property
    def usual(self) -> dict[int, Term]:
        """The terms that score a complete row."""
        return {number: term for number, term in self.numbered.items() if not isinstance(term, Fallback)}

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """The feature columns, and how each is read."""
        return {column: reading for term in self.terms for column, reading in term.readings.items()}

    @cached_property
    def inputs(self) -> dict[str, Reading]:
        """The columns that rows must have, and how each is read."""
        read = self.readings | {feature.column: feature.reads for feature in self.derived.values()}
        return {name: reading for name, reading in read.items() if name not in self.derived}

    def input_of(self, name: str) -> str:
        """The one of `inputs` that one of `readings` comes from."""
        return self.input_of(self.derived[name].column) if name in self.derived else name

    @cached_property
    def others(self) -> list[str]:
        """The other columns that the training rows had. One row may name them, and they are passed over."""
        names = (*self.left_out, *self.unused, *self.passed_over, self.target, *filter(None, [self.weight]))
        return [name for name in dict.fromkeys(names) if name not in self.inputs]

    def derive(self, inputs: Mapping[str, Column]) -> dict[str, Column]:
        """Each of `readings` in SQL, given each of `inputs`."""
        known = {name: self.as_written(name, column) for name, column in inputs.items()}
        for name, feature in self.derived.items():
            known[name] = feature.sql(known[feature.column])
        return self.without_markup({name: known[name] for name in self.readings})

    def without_markup(self, features: Mapping[str, Column]) -> dict[str, Column]:
        return {name: x.without_markup() if name in self.html else x for name, x in features.items()}

    @cached_property
    def _readers(self) -> dict[str, Notation | OwnType]:
        return {
            **self.own_types,
            **{name: x for name, x in self.notations.items() if x.decimal_comma is not None},
        }

    def as_written(self, name: str, column: Column) -> Column:
        """One of `inputs`, read by the training file's notation or the training table's type."""
        return self._readers[name].sql(column) if name in self._readers else column

    def with_marks(self, found: Mapping[str, Notation]) -> "Spec":
        """With the decimal marks of rows that take the place of all those that were counted."""
        shown, notations = {name.lower(): x.decimal_comma for name, x in found.items()}, dict(self.notations)
        for name, reading in self.inputs.items():
            if reading is Reading.NUMBER and name.lower() in shown:
                notations[name] = replace(notations.get(name, Notation()), decimal_comma=shown[name.lower()])
        return replace(self, notations=notations)

    def with_units(self, found: Mapping[str, Notation]) -> "Spec":
        """With the unit that more rows show for each column that had none, so that no other can be added later."""
        units, notations = {name.lower(): x.unit for name, x in found.items()}, dict(self.notations)
        for name, reading in self.inputs.items():
            old = notations.get(name, Notation(decimal_comma=None))
            if reading is Reading.NUMBER and not old.unit and (unit := units.get(name.lower())):
                notations[name] = replace(old, unit=unit)
        return replace(self, notations=notations)

    def row_as_written(self, row: Mapping[str, Any]) -> Mapping[str, Any]:
        """`as_written` for one row, as the user gave it."""
        if not self._readers:
            return row
        readers = {name.lower(): reader for name, reader in self._readers.items()}
        return {
            name: reader.value(cell) if (reader := readers.get(str(name).lower())) else cell
            for name, cell in row.items()
        }

    def derive_row(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """`derive` for one row in Python. What comes from a column that was not given is left out."""
        known = dict(inputs)
        for name, feature in self.derived.items():
            if feature.column in known:
                known[name] = feature.value(known[feature.column])
        known |= {name: markup.without_markup(known[name]) for name in self.html if known.get(name)}
        return {name: known[name] for name in self.readings if name in known}

    @property
    def features(self) -> dict[str, str]:
        return {feature: kind for term in self.terms for feature, kind in term.features.items()}

    @property
    def target_kind(self) -> TargetKind:
        return self.multi_label or TargetKind()

    @property
    def label_reading(self) -> Reading:
        return Reading.of(self.label.family)

    @property
    def target_reading(self) -> Reading:
        return self.target_kind.reading(self.label_reading)

    @cached_property
    def zeros(self) -> bool:
        """Whether any factor can be 0."""
        given = () if isinstance(self.priors, str) else self.priors.values()
        return 0 in (*given, *map(self.alpha_of, self.terms))

    @cached_property
    def signature(self) -> str:
        """Changes whenever a stored scoring statement would have to."""
        stored = self.to_json()
        return fingerprint(
            json.dumps(
                [
                    FORMAT,
                    stored["terms"],
                    stored["derived"],
                    stored["label"],
                    self.zeros,
                    self.live,
                    *stored["notations"].items(),
                    *stored["own_types"].items(),
                    *filter(None, [stored["multi_label"], self.html]),
                ]
            )
        )

    def alpha_of(self, term: Term) -> float:
        return self.alpha if term.alpha is None else term.alpha

    def of_kind(self, kind: Callable[..., K]) -> dict[int, K]:
        return {number: term for number, term in self.numbered.items() if isinstance(term, kind)}  # type: ignore[arg-type, misc]

    def by_kind(self) -> Iterator[tuple[type[Term], dict[int, Any]]]:
        for kind in dict.fromkeys(map(type, self.terms)):
            yield kind, {number: term for number, term in self.numbered.items() if type(term) is kind}

    def sort(self, labels: Iterable[str]) -> list[str]:
        """Numbers by value, strings by code point."""
        return sorted(labels, key=Decimal if self.label.family in NUMERIC else str)

    def settings(self) -> Iterator[dict[str, Any]]:
        """The rows of the model table through which the views see this."""
        rule = self.priors if isinstance(self.priors, str) else "given"
        yield {"part": "priors", "kind": rule, "alpha": self.alpha}
        if not isinstance(self.priors, str):
            yield from ({"part": "prior", "label": label, "weight": x} for label, x in self.priors.items())
        yield from ({"part": "offset", "label": label, "weight": x} for label, x in self.offsets.items())
        yield from (
            {"part": "feature", "feature": name, "kind": kind} for name, kind in self.features.items()
        )
        for number, term in self.numbered.items():
            yield from (row | {"term": number, "alpha": self.alpha_of(term)} for row in term.settings())

    def to_json(self) -> dict[str, Any]:
        terms = [{"kind": term.kind, **asdict(term)} for term in self.terms]
        plain = {name: getattr(self, name) for name in self.__dataclass_fields__}
        plain["derived"] = {name: {"option": x.option, **asdict(x)} for name, x in self.derived.items()}
        plain["notations"] = {name: asdict(x) for name, x in self.notations.items()}
        plain["own_types"] = {name: asdict(x) for name, x in self.own_types.items()}
        plain["multi_label"] = self.multi_label and asdict(self.multi_label)
        return {
            "format": FORMAT,
            **plain,
            "label": asdict(self.label),
            "terms": terms,
            "history": asdict(self.history),
        }

    def _check_stored(self) -> None:
        """Raises ValueError if the fields do not agree. An imported model is checked further, in validation.py."""
        if any(
            name not in self.readings for term in self.of_kind(Fallback).values() for name, *_ in term.costs
        ):
            raise ValueError("a fallback stands in for a feature that no term reads")
        if any(self.inputs.get(name) is not Reading.NUMBER for name in self.notations):
            raise ValueError("a notation is of no column of numbers")
        if any(self.readings.get(name, Reading.TEXT) is not Reading.TEXT for name in self.html):
            raise ValueError("HTML is in no column of text")
        later = set(self.derived)
        for name, feature in self.derived.items():
            if feature.column in later:
                raise ValueError(f"{name!r} is derived from no column")
            later.remove(name)
        if isinstance(self.priors, str) and self.priors not in PRIOR_RULES:
            raise ValueError(f"no priors are called {self.priors!r}")
        if not isinstance(self.priors, str) and not are_shares(self.priors):
            raise ValueError("the priors are not shares")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], what: str) -> "Spec":
        try:
            check_format(stored, what)
            fields = {key: value for key, value in stored.items() if key != "format"}
            label = fields["label"]
            fields["label"] = ColumnType(
                Family(label["family"]),
                label["engine"],
                label["native"],
                tuple(label["choices"]),
                tuple(label["defined_as"]),
            )
            fields["terms"] = tuple(
                KINDS[term["kind"]].from_json({key: x for key, x in term.items() if key != "kind"})
                for term in fields["terms"]
            )
            fields["history"] = History.from_json(fields.get("history", {}))
            fields["derived"] = {name: Derived.from_json(x) for name, x in fields.get("derived", {}).items()}
            fields["notations"] = {name: Notation(**x) for name, x in fields.get("notations", {}).items()}
            fields["own_types"] = {
                name: OwnType.from_json(x) for name, x in fields.get("own_types", {}).items()
            }
            if fields.get("multi_label"):
                fields["multi_label"] = Multilabel.from_json(fields["multi_label"])
            spec = cls(**fields)
            spec._check_stored()
            return spec
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise SqlnbError(f"{what} is damaged ({error!r}).", "Train or export it again.") from error


def check_format(stored: Mapping[str, Any], what: str) -> None:
    if stored["format"] > FORMAT:
        raise SqlnbError(
            f"{what} has format version {stored['format']}, and this sqlnb reads up to version {FORMAT}.",
            "Upgrade sqlnb.",
        )
