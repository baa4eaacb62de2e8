"""The rows of a matrix of counts. Each column is a token, so a row reads as a list of column names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlnb.method.kinds.text import Text


@dataclass(frozen=True)
class Vector(Text):
    """Columns of zeros belong to the vocabulary. They all have the same weights, so one stands for the rest."""

    kind = "vector"

    #: The name of one column of zeros, if there is any, and the number of the others.
    unseen: str | None = None
    more_unseen: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.more_unseen < 0:
            raise ValueError("a vocabulary cannot have fewer values than were counted")

    def settings(self) -> Iterator[dict[str, Any]]:
        yield from super().settings()
        if self.unseen is not None:
            yield {"part": "value", "value": self.unseen, "n": 0}
            yield {"part": "unlisted", "n": self.more_unseen}
