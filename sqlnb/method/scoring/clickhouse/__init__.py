"""The forms of scoring that are ClickHouse's own."""
