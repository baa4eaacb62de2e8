"""ClickHouse, as a server or embedded."""
