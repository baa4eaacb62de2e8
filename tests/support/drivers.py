"""The drivers that a URL can name. Those of the extra test-drivers may be absent, unless the engine is required."""

import os
from importlib.util import find_spec

import sqlalchemy

#: SQLAlchemy's name for each, and its package.
_MYSQL = {"pymysql": "pymysql", "mysqldb": "MySQLdb", "mysqlconnector": "mysql"}
_DRIVERS = {
    "sqlite": {"pysqlite": "sqlite3"},
    "postgresql": {"psycopg": "psycopg", "psycopg2": "psycopg2", "pg8000": "pg8000"},
    "mariadb": _MYSQL,
    "mysql": _MYSQL,
}


def drivers(box):
    required = box.engine in os.environ.get("SQLNB_TEST_REQUIRE", "").split(",")
    return [name for name, package in _DRIVERS[box.engine].items() if required or find_spec(package)]


def url_with(box, driver):
    url = sqlalchemy.make_url(box.db)
    if driver == "mysqldb":
        url = url.difference_update_query(["ssl_disabled"])
    if driver == "pg8000":
        url = url.set(query={"unix_sock": f"{url.query['host']}/.s.PGSQL.5432"})
    return url.set(drivername=f"{'mysql' if box.engine == 'mariadb' else box.engine}+{driver}")
