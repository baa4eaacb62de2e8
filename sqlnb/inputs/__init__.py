"""A table, query, file or data frame, as rows that SQL can read."""
