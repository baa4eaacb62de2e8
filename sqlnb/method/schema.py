"""The layout of a stored model: one table of settings and counts, and the views on it."""

from dataclasses import dataclass

from sqlnb.core.types import Family, Name

#: The version of everything in this file and in `Spec.to_json`. Changing either needs a migration.
FORMAT = 3

#: Rows of counts. `part` is 'class', 'count', 'skipped' (rows without a label), 'invalid' (bad weights)
#: or 'shortfall' (what a class's weights under 1 lack of 1, in all).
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

#: Rows of sql/smooth/evidence.sql, which format 1 does not store.
EVIDENCE = {
    **{name: COUNTS[name] for name in ("part", "term", "value")},
    "known": Family.TEXT,
    "k": Family.INTEGER,
    **dict.fromkeys(("evidence", "zeros", "mean", "scale"), Family.FLOAT),
}

#: The model table holds all three. A new format adds columns only at the end, which a view can take on.
STATE = {**COUNTS, **SETTINGS, **EVIDENCE}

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

    @property
    def macro(self) -> Name:
        return self.model.suffixed("_predict")

    @property
    def function(self) -> Name:
        return self.model.suffixed("_predict_row")

    def public(self, view: str) -> Name:
        return self.model.suffixed(f"_{view}")

    @property
    def relations(self) -> list[Name]:
        """Every table and view, each before those that it reads."""
        return [*map(self.public, PUBLIC_VIEWS), self.weights, self.state, self.table]
