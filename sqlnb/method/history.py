"""What a model has counted, and where to count it again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

#: The batches that a model lists beside the one that it was trained on. docs/limits.md states this.
MAX_BATCHES = 100


@dataclass(frozen=True)
class Batch:
    """Rows that were counted together. They are known by their contents, whatever they were read from."""

    #: What they were read from, in words.
    source: str
    #: Their number, or their total weight.
    n: float
    #: Of their counts. It is a sum of doubles, so its last digits depend on the order of the rows.
    checksum: float
    #: A hash of the cells of a small batch, since few rows give the same counts by chance.
    cells: str = ""

    def __post_init__(self) -> None:
        if not (isinstance(self.source, str) and isinstance(self.cells, str)):
            raise TypeError("a batch's name is not a string")
        if not math.isfinite(self.n + self.checksum):
            raise ValueError("a batch's counts are not finite")

    def same_rows(self, other: "Batch") -> bool:
        same_counts = math.isclose(self.checksum, other.checksum, rel_tol=1e-13, abs_tol=1e-9)
        return same_counts and (self.cells == other.cells or not (self.cells and other.cells))


@dataclass(frozen=True)
class History:
    """The defaults describe a model of format 1, which recorded none of this."""

    #: When it was trained, refreshed or merged, in ISO 8601.
    time: str = ""
    #: The parts of the name of the table that it was trained on, or else the text of the query.
    table: tuple[str, ...] = ()
    query: str = ""
    #: The rows that counting that table or query again takes the place of.
    trained: Batch | None = None
    #: The rows that came from elsewhere, oldest first.
    added: tuple[Batch, ...] = ()
    #: Whether rows from elsewhere may have been counted that `added` does not list.
    unlisted: bool = True
    #: The rows that have been taken out, and not added since, oldest first.
    forgotten: tuple[Batch, ...] = ()
    #: A fingerprint of the types that the table or query had in the columns that were counted. It is empty unless
    #: the rows are in the model's own database, where SQL can count them again.
    column_types: str = ""

    @property
    def batches(self) -> tuple[Batch, ...]:
        return (self.trained, *self.added) if self.trained else self.added

    def find(self, batch: Batch) -> Batch | None:
        """The latest batch of the same rows."""
        return next(filter(batch.same_rows, reversed(self.batches)), None)

    def adding(self, *batches: Batch) -> "History":
        """Past the limit, single rows go first, and then the oldest."""
        added = [*self.added, *batches]
        excess = max(len(added) - MAX_BATCHES, 0)
        dropped = set(sorted(range(len(added)), key=lambda i: added[i].n > 1)[:excess])
        kept = tuple(batch for i, batch in enumerate(added) if i not in dropped)
        forgotten = tuple(gone for gone in self.forgotten if not any(map(gone.same_rows, batches)))
        return replace(self, added=kept, unlisted=self.unlisted or bool(dropped), forgotten=forgotten)

    def find_forgotten(self, batch: Batch) -> Batch | None:
        """The latest batch of the same rows that was taken out, unless the model counts them still."""
        return None if self.find(batch) else next(filter(batch.same_rows, reversed(self.forgotten)), None)

    def remembering(self, *forgotten: Batch) -> "History":
        return replace(self, forgotten=(*self.forgotten, *forgotten)[-MAX_BATCHES:])

    def forgetting(self, batch: Batch) -> "History":
        for i in reversed(range(len(self.added))):
            if batch.same_rows(self.added[i]):
                return replace(self, added=self.added[:i] + self.added[i + 1 :])
        return replace(self, trained=None) if self.trained and batch.same_rows(self.trained) else self

    def recounted(self, time: str) -> "History":
        """Once SQL has counted the table or query again. It lists no batch, so all the model's counts are one."""
        return replace(self, time=time, trained=None, added=(), unlisted=False, forgotten=())

    def moved(self) -> "History":
        """For a file: in another database every count has come from elsewhere, and no query is to be run."""
        return History(self.time, self.table).adding(*self.batches).remembering(*self.forgotten)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "History":
        """Raises TypeError or ValueError unless each field is of its sort."""
        given = cls(**stored)
        if not all(
            isinstance(text, str) for text in (given.time, given.query, given.column_types, *given.table)
        ):
            raise TypeError("the source is not named by strings")
        if given.time:
            datetime.fromisoformat(given.time)
        return replace(
            given,
            table=tuple(given.table),
            trained=None if given.trained is None else Batch(**stored["trained"]),
            added=tuple(Batch(**fields) for fields in stored.get("added", ())),
            forgotten=tuple(Batch(**fields) for fields in stored.get("forgotten", ())),
        )
