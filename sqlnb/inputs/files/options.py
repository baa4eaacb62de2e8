"""What the user can say about a file that the file does not say about itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FileOptions:
    no_header: bool = False
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
