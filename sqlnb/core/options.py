"""The options that define a model. The command line reads them as it starts, so this imports little.

`train`'s flags and the scikit-learn estimator's parameters are made from these fields. A new option needs
one more line, in `OptionKeywords`, since type checkers can unpack nothing but a TypedDict.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Generic, TypedDict, TypeVar, get_args

from sqlnb.core.types import Reading

#: A list of column names, or one string of them with commas.
Names = str | Sequence[str] | None
StopWords = str | os.PathLike[str] | Sequence[str] | None
#: How columns are given: by name, and to the estimator also by position or mask.
C = TypeVar("C")

PRIORS_HELP = "smoothed, empirical, uniform, or shares such as A=0.7,B=0.3."


def split_names(names: Names, known: Collection[str]) -> list[str]:
    """A string is one name if it can be, else split at commas."""
    parts: list[str] = []
    for name in map(str, [names] if isinstance(names, str) else names or []):
        whole = name.lower() in map(str.lower, known) if "," in name else name in known
        parts += [name] if whole else [part.strip() for part in name.split(",") if part.strip()]
    return parts


@dataclass(frozen=True)
class Flag:
    """How the command line shows an option."""

    help: str
    metavar: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class ColumnsFlag(Flag):
    """Marks an option that lists columns."""

    metavar: str | None = field(default="C,..", kw_only=True)


@dataclass(frozen=True)
class Kind(ColumnsFlag):
    """Marks an option that names the columns of one kind. The option is called what its `Term.kind` is."""

    #: How to read its columns. "category" tells a file to leave values as they were typed.
    reading: Reading | str = Reading.NUMBER
    #: Its terms are chosen with the labels in view, so each fold of a cross-validation chooses its own.
    learned: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class Hyperparameters(Generic[C]):
    """The options that `train` and the scikit-learn estimator share."""

    alpha: Annotated[float, Flag("Smoothing: 1 is Laplace's, 0 is maximum likelihood.")] = 1.0
    priors: Annotated[str | Mapping[Any, float], Flag(PRIORS_HELP, metavar="RULE")] = "smoothed"
    auto: Annotated[bool, Flag("Learn bins, combinations and weights, for accuracy and calibration.")] = False
    features: Annotated[C | None, ColumnsFlag("Use only these, and those named by kind.")] = None
    exclude: Annotated[C | None, ColumnsFlag("Leave these out.")] = None
    categorical: Annotated[C | None, Kind("Take these as categories.", "category")] = None
    gaussian: Annotated[C | None, Kind("Take these as normally distributed.")] = None
    binned: Annotated[C | None, Kind("Cut these into bins chosen for the label.", learned=True)] = None
    text: Annotated[C | None, Kind("Take these as text.", "category")] = None
    chars: Annotated[C | None, Kind("Take these as runs of characters: names, codes, URLs.", "category")] = (
        None
    )
    dates: Annotated[C | None, ColumnsFlag("Take the hour, weekday, day and month of these.")] = None
    json: Annotated[C | None, ColumnsFlag("Take the values under the keys of these.")] = None
    counts: Annotated[C | None, Kind("Take these as the counts of one multinomial.")] = None
    text_model: Annotated[str, Flag("multinomial, binary, bernoulli or complement.", metavar="NAME")] = (
        "multinomial"
    )
    ngrams: Annotated[int, Flag("Count runs of up to N tokens.", metavar="N")] = 1
    min_count: Annotated[float, Flag("Ignore tokens counted fewer than N times.", metavar="N")] = 0
    stop_words: Annotated[StopWords, Flag("Ignore the words in this file.", metavar="FILE")] = None
    keep_markup: Annotated[bool, Flag("Count the tags of HTML as words too.")] = False


@dataclass(kw_only=True)
class Options(Hyperparameters[Names]):
    """The keywords of `train` that define a model."""

    target: Annotated[
        str | None, Flag("Default: the column named label, class, target or y.", metavar="COL")
    ] = None
    multi_label: Annotated[bool, Flag("The target has any number of labels, as in bug,login.")] = False
    weight: Annotated[str | None, Flag("Count each row this many times.", metavar="COL")] = None
    live: Annotated[bool, Flag("Keep the counts as views, so the model follows its table.")] = False

    @property
    def learned(self) -> bool:
        """Whether the labels have a say in the terms, and not only in their counts."""
        return self.auto or any(getattr(self, name) for name, kind in KIND_OPTIONS.items() if kind.learned)


class OptionKeywords(TypedDict, total=False):
    """The fields of `Options`, as type checkers need them for `**keywords`."""

    target: str | None
    multi_label: bool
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
    chars: Names
    dates: Names
    json: Names
    counts: Names
    text_model: str
    ngrams: int
    min_count: float
    stop_words: StopWords
    keep_markup: bool


#: Each option's flag, with the target first.
FLAGS: Mapping[str, Flag] = {
    each.name: get_args(each.type)[1] for each in sorted(fields(Options), key=lambda f: f.name != "target")
}
COLUMN_OPTIONS = tuple(name for name, flag in FLAGS.items() if isinstance(flag, ColumnsFlag))
KIND_OPTIONS: Mapping[str, Kind] = {name: flag for name, flag in FLAGS.items() if isinstance(flag, Kind)}
