"""The options that shape a model. The command line reads them as it starts, so this imports little."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypedDict

from sqlnb.core.types import Reading

#: A list of column names, or one string of them with commas.
Names = str | Sequence[str] | None
StopWords = str | os.PathLike[str] | Sequence[str] | None


class Kind(NamedTuple):
    """Marks an option that names the columns of one kind. The option is called what its `Term.kind` is."""

    help: str
    #: How to read its columns. "category" tells a file to leave values as they were typed.
    reading: Reading | str = Reading.NUMBER
    #: Its terms are chosen with the labels in view, so each fold of a cross-validation chooses its own.
    learned: bool = False


@dataclass(frozen=True)
class Options:
    """The keywords of `train` that shape a model."""

    target: str | None = None
    alpha: float = 1.0
    priors: str | Mapping[Any, float] = "smoothed"
    weight: str | None = None
    live: bool = False
    auto: bool = False
    features: Names = None
    exclude: Names = None
    categorical: Annotated[Names, Kind("Take these as categories.", "category")] = None
    gaussian: Annotated[Names, Kind("Take these as normally distributed.")] = None
    binned: Annotated[Names, Kind("Cut these into bins chosen for the label.", learned=True)] = None
    text: Annotated[Names, Kind("Take these as text.", "category")] = None
    counts: Annotated[Names, Kind("Take these as the counts of one multinomial.")] = None
    text_model: str = "multinomial"
    ngrams: int = 1
    min_count: float = 0
    stop_words: StopWords = None

    @property
    def learned(self) -> bool:
        """Whether the labels have a say in the terms, and not only in their counts."""
        return self.auto or any(getattr(self, name) for name, kind in KIND_OPTIONS.items() if kind.learned)


class OptionKeywords(TypedDict, total=False):
    """The fields of `Options`, as type checkers need them for `**keywords`."""

    target: str | None
    alpha: float
    priors: str | Mapping[Any, float]
    weight: str | None
    live: bool
    auto: bool
    features: Names
    exclude: Names
    categorical: Names
    gaussian: Names
    binned: Names
    text: Names
    counts: Names
    text_model: str
    ngrams: int
    min_count: float
    stop_words: StopWords


KIND_OPTIONS: Mapping[str, Kind] = {
    name: kind for name, hint in Options.__annotations__.items() for kind in getattr(hint, "__metadata__", ())
}
