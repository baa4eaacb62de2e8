"""The layout of a stored model: one table of settings and counts, and the views on it."""

from dataclasses import dataclass

from sqlnb.core.types import Family, Name

#: The version of everything in this file and in `Spec.to_json`. Changing either needs a migration.
FORMAT = 3

#: Rows of counts. `part` is 'class', 'count', 'skipped' (rows without a label), 'invalid' (bad weights)
#: or 'shortfall' (what a class's weights under 1 lack of 1, in all). A multi-label model also has 'all' (the rows
#: that were counted) and 'empty' (those of them that have none of the labels).
#: `m2` is the sum of squared deviations from `mean`, and `peak` the largest it was before a `forget`.
COUNTS = {
    "part": Family.TEXT,
    "term": Family.INTEGER,
    "value": Family.TEXT,
    "label": Family.TEXT,
    "n": Family.FLOAT,
    "mean": Family.FLOAT,
    "m2": Family.FLOAT,
    "peak": Family.FLOAT,
}

#: Rows of settings. docs/views.md lists their parts.
SETTINGS = {
    **{name: COUNTS[name] for name in ("part", "term", "value", "label", "n")},
    "feature": Family.TEXT,
    "kind": Family.TEXT,
    "alpha": Family.FLOAT,
    "weight": Family.FLOAT,
    "min_count": Family.FLOAT,
}

#: What SQL works out from the counts. Format 2 had spellings in `known`, and PostgreSQL cannot take it from a view.
_DERIVED = {
    "known": Family.TEXT,
    "k": Family.INTEGER,
    **dict.fromkeys(("evidence", "zeros", "scale", "shared"), Family.FLOAT),
    "normalised": Family.TEXT,
}

#: The model table holds all three. A new format adds columns only at the end, which a view can take on.
STATE = {**COUNTS, **SETTINGS, **_DERIVED}


def _columns(names: str) -> dict[str, Family]:
    return {name: STATE[name] for name in names.split()}


#: The rows of the steps in sql/smooth/model.sql, and of its sqlnb_state.
CLASSES = {**COUNTS, "k": Family.INTEGER}
VALUES = _columns("part term value label n k evidence zeros shared normalised")
BASES = _columns("part term label k n evidence zeros mean scale shared")
SPELLINGS = _columns("part term value normalised")
SMALL = {**SETTINGS, **CLASSES}
#: The parts of the settings that those steps read.
SMOOTHED_BY = ("priors", "prior", "offset", "term", "formula", "stop", "value", "unlisted")
#: The parts that are counts, and all that those steps write. The others are settings.
COUNTED = ("class", "all", "empty", "skipped", "shortfall", "count")
WORKED_OUT = (*COUNTED, "base", "constant", "spelling")

#: What scoring reads.
EVIDENCE = _columns("part term value label normalised k evidence zeros shared mean scale")
#: With the counts, which reasons read too.
SCORED = {**EVIDENCE, "n": COUNTS["n"]}

#: The prior's number among the terms, which count from 1.
PRIOR = 0

PUBLIC_VIEWS = {
    "features": ("feature", "kind"),
    "class_counts": ("label", "n"),
    "counts": ("feature", "value", "label", "n"),
    "priors": ("label", "probability", "log_probability"),
    "likelihoods": ("feature", "value", "label", "probability", "log_probability"),
    "gaussians": ("feature", "label", "n", "mean", "variance"),
    "evidence": ("feature", "weight", "value", "label", "contribution"),
}

STATE_SUFFIX = "__state"


@dataclass(frozen=True)
class ModelNames:
    """The names of everything that belongs to one model."""

    model: Name

    @property
    def table(self) -> Name:
        return self.model.suffixed("__store")

    @property
    def state(self) -> Name:
        return self.model.suffixed(STATE_SUFFIX)

    @property
    def weights(self) -> Name:
        return self.model.suffixed("__weights")

    def public(self, view: str) -> Name:
        return self.model.suffixed(f"_{view}")

    @property
    def relations(self) -> list[Name]:
        """Every table and view, each before those that it reads."""
        return [*map(self.public, PUBLIC_VIEWS), self.weights, self.state, self.table]
