"""A text column whose tokens are weighed by a learned blend of formulas, all over one table of counts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlnb.method.kinds.text import Text

_LARGEST_SHARE = 1e9


@dataclass(frozen=True)
class BlendedText(Text):
    """`alpha` is the unit of its counts: about what one token of one document adds."""

    kind = "blended text"
    methods = ("blend",)
    has_bases = False

    #: A formula in sql/smooth/blend.sql, the length of the runs of tokens that it weighs, and its share.
    formulas: tuple[tuple[str, int, float], ...] = ()
    #: Its name, if not its column's. One column may give a term for its words and one for its characters.
    name: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.alpha and all(math.isfinite(run + share) for _, run, share in self.formulas)):
            raise ValueError("a blend needs a unit and finite shares")

    @property
    def feature(self) -> str:
        return self.name or self.column

    @property
    def method(self) -> str:
        return "blend"

    @property
    def dense(self) -> bool:
        """Whether a token adds something even to the classes that it was never seen with."""
        return any(name == "complement" for name, *_ in self.formulas)

    def settings(self) -> Iterator[dict[str, Any]]:
        yield next(super().settings()) | {
            "n": self.ngrams,
            "value": "characters" if self.characters else None,
        }
        yield from (
            {"part": "formula", "kind": name, "n": run, "weight": x} for name, run, x in self.formulas
        )


@dataclass(frozen=True)
class LabelBlend(BlendedText):
    """The same for several labels a row, with the formulas of sql/multilabel/blend.sql."""

    kind = "multi-label blend"

    #: A label, a formula, a length of run, and what that label has beyond the formula's share.
    own: tuple[tuple[str, str, int, float], ...] = ()
    #: The weight of a typical row.
    row_weight: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 < self.row_weight < math.inf and all(abs(x) <= _LARGEST_SHARE for *_, x in self.own)):
            raise ValueError("a blend needs a weight for a row, and shares within range")

    def settings(self) -> Iterator[dict[str, Any]]:
        yield from super().settings()
        for run in range(1, self.ngrams + 1):
            yield {"part": "formula", "kind": "row", "n": run, "weight": self.row_weight}
        for label, name, run, x in self.own:
            yield {"part": "formula", "label": label, "kind": name, "n": run, "weight": x}
