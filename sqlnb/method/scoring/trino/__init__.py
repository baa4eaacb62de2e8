"""The forms of scoring that are Trino's own."""
