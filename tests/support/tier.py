"""What differs between the default tier of tests and the full one."""

import os

SLOW = os.environ.get("SQLNB_TEST_SLOW", "") not in ("", "0")
#: On a few rows, one thread is quickest. Several show a statement that depends on the order of rows or groups.
DUCKDB_CONFIG = {"threads": 4 if SLOW else 1}
