"""What an evaluation is asked for. Whatever is wrong with that is refused before any row is scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlnb.core.errors import SqlnbError
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.predict.decision import positive_label
from sqlnb.method.spec import Spec


@dataclass(frozen=True)
class Request:
    """What to do, beyond the usual."""

    #: The class to find, as the user gave it.
    positive: Any = None
    #: Whether a threshold will be chosen.
    threshold: bool = False
    #: Whether every class's curves are wanted.
    curves: bool = False
    #: Whether the sums are wanted by block, to compare them with another model's.
    blocks: bool = False
    #: The file to write the mistakes to, and whether it may exist.
    mistakes: Path | None = None
    replace: bool = False

    def check(self, rows: Labelled) -> None:
        if self.mistakes:
            from sqlnb.inputs.files import check_rows_file

            check_rows_file(self.mistakes, None, self.replace, rows.source.paths)

    def positive_label(self, spec: Spec, trained: Mapping[str, float]) -> str | None:
        if spec.multi_label:
            if self.positive is not None:
                raise SqlnbError(
                    "With several labels a row, each label is measured against the rest already.",
                    "Leave out --positive. --precision and --recall then find one threshold for all the labels.",
                )
            return None
        positive = positive_label(self.positive, spec, trained)
        if self.threshold and positive is None:
            raise no_threshold()
        return positive


def no_threshold() -> SqlnbError:
    return SqlnbError(
        "--precision and --recall are of one class, and there are several.",
        "Name it with --positive. To learn how sure any prediction has to be, use --accuracy.",
    )


def checked_aim(name: str, wanted: object) -> float:
    if not (isinstance(wanted, int | float) and 0 < wanted <= 1):
        raise SqlnbError(
            f"--{name} cannot be {wanted!r}.", "Use a number above 0 and at most 1, such as 0.95 for 95%."
        )
    return wanted
