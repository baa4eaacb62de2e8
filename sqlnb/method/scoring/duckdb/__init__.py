"""Where DuckDB scores otherwise than other engines. Its templates are in sql/dialects/duckdb/."""
