from sqlnb.dialects.base import Dialect, Sql

DUCKDB = Dialect()
__all__ = ["DUCKDB", "Dialect", "Sql"]
