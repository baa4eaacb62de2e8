"""Which columns, and which features derived from them, the user's options put forward."""

from collections.abc import Collection, Mapping
from functools import partial

from sqlnb.choose.deriving import Deriver, are_objects, suited_option
from sqlnb.choose.guesses import count_guesses, probability_column
from sqlnb.choose.predictions import named_like_predictions, predicted_columns
from sqlnb.choose.size import refuse_too_large
from sqlnb.choose.targets import read_labelled, warn_of_lists
from sqlnb.core.errors import SqlnbError, counted, listing, warn
from sqlnb.core.limits import MAX_ADDENDS, MAX_CLASSES, MAX_COLUMNS, too_many_columns
from sqlnb.core.options import KIND_OPTIONS, Options, split_names
from sqlnb.core.types import Family, Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source


class Features:
    """Sorts columns and derived features into those of a `named` kind, the `others`, and those `left_out`."""

    def __init__(self, source: Source, options: Options, target: str, weight: str | None) -> None:
        self._source, self._options = source, options
        self._fixed = {target: "target"} | ({weight: "weight"} if weight else {})
        if weight == target:
            raise SqlnbError(f"Column {target!r} is named as both --target and --weight.", "Choose one.")
        read = partial(read_labelled, source, target, weight, multi_label=options.multi_label)
        self.left_out: dict[str, str] = {}
        self._claim(None)
        if predictions := named_like_predictions(source):
            self._leave_out_predictions(read({}), predictions)
        elif (name := probability_column(source)) and name not in self._fixed:
            self._note_guesses(read({}), name)
        if (len(self.named) + len(self.others)) * MAX_CLASSES > MAX_ADDENDS:
            refuse_too_large(read({}), self.named, self.others)
        wanted = {name: KIND_OPTIONS[kind].reading for name, kind in self.named.items()}
        rows = read({**wanted, **dict.fromkeys(self.others)})
        if rows.empty:
            raise SqlnbError(
                f"There is no row with a label{' and a weight above 0' if weight else ''} in {source.description}.",
                f"Fill it, or check that {target!r} is the right --target.",
            )
        warn_of_lists(rows)
        rows.count_classes()
        self.deriver = deriver = Deriver(rows)
        # A key of JSON may hold a time, so JSON goes first.
        for option in ("json", "dates"):
            for name in source.match_all(getattr(options, option), deriver.derived):
                if name not in self._excluded and not deriver.add(option, name):
                    raise SqlnbError(
                        f"--{option} gets nothing from column {name!r}: {deriver.left_out[name]}.",
                        f"Take it out of --{option}, or convert it in a --query.",
                    )
        self._claim(deriver.derived)
        self.rows = self._rows()
        while options.auto and self._derive_unasked():
            self.rows = self._rows()
        self._leave_out_unfit()
        self.left_out |= deriver.left_out

    @property
    def passed_over(self) -> list[str]:
        """The columns that the options keep out."""
        seen = {
            *self._fixed,
            *self.deriver.rows.columns,
            *(column.name for column in self.rows.columns.values()),
        }
        return [name for name in self._source.types if name not in seen]

    def _claim(self, derived: Collection[str] | None) -> None:
        """Give each name its role. Until the `derived` features are known, their names are passed over."""
        options, source, roles = self._options, self._source, dict(self._fixed)

        def names(option: str) -> list[str]:
            given = getattr(options, option)
            if derived is None and (options.json or options.dates):
                lower = {name.lower() for name in source.types}
                given = [x for x in split_names(given, source.types) if x.lower() in lower or "." not in x]
            return source.match_all(given, derived or ())

        self._excluded = names("exclude")
        roles = dict.fromkeys(self._excluded, "exclude") | roles
        for role in (*KIND_OPTIONS, "json", "dates"):
            for name in names(role):
                if roles.setdefault(name, role) != role:
                    raise SqlnbError(
                        f"Column {name!r} is named as both --{roles[name]} and --{role}.", "Choose one."
                    )
        #: The user listed these, so none is left out as an identifier.
        self.insisted = names("features")
        if clash := [name for name in self.insisted if roles.get(name) == "target"]:
            raise SqlnbError(
                f"The target {clash[0]!r} cannot also be a feature.", "Take it out of --features."
            )
        listed = [
            *(source.types if options.features is None else self.insisted),
            *self._implied(derived or ()),
        ]
        self.named = {name: role for name, role in roles.items() if role in KIND_OPTIONS}
        self.named |= {
            name: source.kinds[name] for name in listed if name in source.kinds and name not in roles
        }
        taken = {*roles, *self.named, *self.left_out}
        self.others = [name for name in listed if name not in taken]
        if len(self.named) + len(self.others) > MAX_COLUMNS:
            raise too_many_columns()

    def _implied(self, derived: Collection[str]) -> list[str]:
        """All of a column's derived features, unless --features picks among them."""
        columns = {name: self.deriver.derived[name].column for name in derived}
        picked = {columns[name] for name in self.insisted if name in columns}
        return [name for name in derived if columns[name] not in picked]

    def _rows(self) -> Labelled:
        """The features in the order of the input's columns."""
        known = {**self.deriver.rows.columns, **self.deriver.columns}
        order = {name: i for i, name in enumerate(self._source.types)}
        self.names = names = sorted([*self.named, *self.others], key=lambda name: order[known[name].name])
        return self.deriver.with_features({name: known[name] for name in names})

    def _derive_unasked(self) -> bool:
        """Replace each column of JSON or of times by its features. Says whether there was one."""
        suited = self._suited()
        for name, option in suited.items():
            self.others.remove(name)
            self.others += self.deriver.add(option, name)
        return bool(suited)

    def _suited(self) -> Mapping[str, str]:
        names = [name for name in self.others if name not in self._source.left_out]
        options = {name: suited_option(self.rows.columns[name], self.rows.sample[name]) for name in names}
        return {name: option for name, option in options.items() if option}

    def _leave_out_predictions(self, rows: Labelled, predictions: Mapping[str, str]) -> None:
        written = predicted_columns(rows, predictions)
        if names := [name for name in written if name in self.others and name not in self.insisted]:
            self.left_out |= dict.fromkeys(names, "it is what predict wrote; --features brings it in")
            self.others = [name for name in self.others if name not in self.left_out]
            warn(
                f"Left out {listing(names, 6)} as an earlier prediction of {rows.label.name!r}, which would make "
                "the model look better than it is. To use such columns, list them in --features."
            )

    def _note_guesses(self, rows: Labelled, name: str) -> None:
        if not (guesses := count_guesses(rows, name)):
            return
        if name in self.others and name not in self.insisted:
            self.left_out[name] = "it is what fill wrote; --features brings it in"
            self.others.remove(name)
        warn(
            f"In {counted(guesses, 'row')}, the label is a model's own guess: fill wrote it, and a {name!r} beside it. "
            f"Guesses teach a model nothing new, and flatter its accuracy. Empty those labels, or the {name!r} of "
            "each one that you have checked."
        )

    def _leave_out_unfit(self) -> None:
        for name in [name for name in self.others if name not in self.insisted]:
            column = self.rows.columns[name]
            if name in self._source.left_out:
                self.left_out[name] = (
                    f"{self._source.left_out[name]}; --features or --categorical brings it in"
                )
            elif column.type.family is Family.TIME:
                self.left_out[name] = "it holds dates or times; --dates or --categorical brings it in"
            elif column.type.family is Family.OTHER and suited_option(column, self.rows.sample[name]):
                self.left_out[name] = "it holds keys and values; --json brings it in"
            elif column.type.family is Family.OTHER:
                self.left_out[name] = "it holds no plain values; --categorical brings it in"
            elif column.reading is Reading.TEXT and are_objects(self.rows.sample[name]):
                warn(f"Column {name!r} holds JSON objects. They are read as strings unless --json names it.")
        self.others = [name for name in self.others if name not in self.left_out]
