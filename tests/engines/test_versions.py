"""The oldest version of each engine."""

import pytest

import sqlnb
from sqlnb import SqlnbError


@pytest.mark.engines("sqlite", "postgresql", "mariadb", "mysql")
def test_a_server_that_is_too_old_is_refused_by_version(box):
    with box.client.connect() as connection:
        connection.dialect.server_version_info = (3, 8, 2)
        with pytest.raises(SqlnbError, match=rf"needs {box.engine} [\d.]+ or later, and this is 3.8.2"):
            sqlnb.train(connection, table="t")
