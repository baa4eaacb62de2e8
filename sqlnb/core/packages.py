"""Recognises another library's objects without importing it."""


def packages_of(value: object) -> set[str]:
    """The packages that define its class and that class's bases. An extension such as `_duckdb` counts as `duckdb`."""
    return {kind.__module__.partition(".")[0].lstrip("_") for kind in type(value).__mro__}
