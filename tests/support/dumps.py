"""Copies a database with its engine's own tools."""

import os
import shutil
import subprocess
from pathlib import Path

import sqlalchemy


def run(*command, given=b""):
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def mysql_client(box, program):
    socket = sqlalchemy.make_url(box.db).query["unix_socket"]
    folder = os.environ.get("SQLNB_TEST_MYSQL_BIN") if box.engine == "mysql" else None
    name = program if box.engine == "mysql" else program.replace("mysqldump", "mariadb-dump")
    return shutil.which(name, path=folder), "--no-defaults", f"--socket={socket}", "--user=root"


def postgresql_client(box, program):
    folder = run("pg_config", "--bindir").decode().strip()
    return (
        Path(folder, program),
        "-h",
        sqlalchemy.make_url(box.db).query["host"],
        "-U",
        "postgres",
        box.database,
    )


def restore(box, copy, folder, *options):
    if box.engine == "duckdb":
        box.sql(f"EXPORT DATABASE '{folder}' (FORMAT parquet)")
        copy.sql(f"IMPORT DATABASE '{folder}'")
    elif box.engine == "sqlite":
        run("sqlite3", "-bail", copy.path, given=run("sqlite3", box.path, ".dump"))
    elif box.engine == "postgresql":
        dump = run(*postgresql_client(box, "pg_dump"), *options)
        run(*postgresql_client(copy, "psql"), "-X", "-v", "ON_ERROR_STOP=1", given=dump)
    else:
        gtids = ["--set-gtid-purged=OFF"] * (box.engine == "mysql")
        run(
            *mysql_client(copy, "mysql"),
            copy.database,
            given=run(*mysql_client(box, "mysqldump"), *gtids, *options, box.database),
        )
