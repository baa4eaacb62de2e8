"""Retrains a model with an engine's own client, and no sqlnb."""

import subprocess

import duckdb
import pytest
import sqlalchemy
from dumps import mysql_client, postgresql_client
from sandbox import TRANSACTIONAL

SERVERS = ("postgresql", "mariadb", "mysql")
#: For a test's parameter `way`.
WAYS = [
    pytest.param("script", marks=pytest.mark.engines(*TRANSACTIONAL)),
    pytest.param("call", marks=pytest.mark.engines(*SERVERS)),
]


def run_script(box, script, *, carry_on=False):
    """Run it, and return its errors. With `carry_on`, the client does not stop at the first."""
    if box.engine == "duckdb":
        return _in_duckdb(box, script, carry_on)
    if box.engine == "sqlite":
        command = ["sqlite3", *["-bail"] * (not carry_on), box.path]
    elif box.engine == "postgresql":
        rule = "ON_ERROR_ROLLBACK=on" if carry_on else "ON_ERROR_STOP=1"
        command = [*postgresql_client(box, "psql"), "-Xq", "-v", rule]
    else:
        command = [*mysql_client(box, "mysql"), "--skip-comments", *["--force"] * carry_on, box.database]
    done = subprocess.run(list(map(str, command)), input=script, capture_output=True, text=True)
    return "\n".join(line for line in done.stderr.splitlines() if "error" in line.lower())


def _in_duckdb(box, script, carry_on):
    errors = []
    for statement in duckdb.extract_statements(script):
        try:
            box.sql(statement.query)
        except duckdb.Error as error:
            errors.append(str(error))
            if not carry_on:
                box.sql("ROLLBACK")
                break
    return "\n".join(errors)


def retrainer(box, model, way, *, carry_on=False):
    """A function that retrains the model as it is now, by its procedure or its script, and returns the errors."""
    if way == "script":
        script = model.refresh(sql=True)
        return lambda: run_script(box, script, carry_on=carry_on)

    def call():
        try:
            box.sql(f"CALL {model.name}_refresh()")
        except sqlalchemy.exc.DBAPIError as error:
            return str(error.orig)
        return ""

    return call


def stored(box, model="m"):
    """Every row of a model's table."""
    return sorted(box.sql(f"SELECT * FROM {model}__store"), key=repr)
