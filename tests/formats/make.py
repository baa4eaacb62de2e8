"""Writes the fixture of the current format version: models of every kind, as a DuckDB dump and as JSON."""

import json
import sys
import tempfile
from pathlib import Path

import sqlnb
from sqlnb.method.schema import FORMAT


def main():
    sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
    from oracle import KINDS, MIXED, mixed_rows, probabilities
    from sandbox import DuckDB

    folder, box = Path(__file__).parent / str(FORMAT), DuckDB(None, None)
    folder.mkdir()
    box.create("t", MIXED, mixed_rows(240))
    box.create("ask", MIXED, mixed_rows(9, seed=1))
    options = {
        "plain": {
            **KINDS,
            "ngrams": 1,
            "stop_words": ["the"],
            "priors": "A=1,B=2,C=3",
            "text_model": "bernoulli",
        },
        "others": {"counts": "id,size", "binned": "x", "text": "body", "text_model": "complement"},
        "learned": {"auto": True, "text": "body"},
    }
    expected = {}
    for name, keywords in options.items():
        model = sqlnb.train(box.db, table="t", model=name, **keywords)
        model.export(output=folder / f"{name}.json")
        expected[name] = probabilities(model)
    box.sql("DROP TABLE t")
    with tempfile.TemporaryDirectory() as dump:
        box.sql(f"EXPORT DATABASE '{dump}'")
        statements = [(Path(dump) / "schema.sql").read_text(encoding="utf-8").strip()]
    for (table,) in box.sql("SELECT table_name FROM duckdb_tables()"):
        statements += [
            f"INSERT INTO {table} VALUES ({', '.join(map(literal, row))});"
            for row in box.sql(f"FROM {table}")
        ]
    marked = """SELECT 'TABLE', table_name, comment FROM duckdb_tables() UNION ALL
        SELECT 'VIEW', view_name, comment FROM duckdb_views() WHERE NOT internal UNION ALL
        SELECT 'MACRO TABLE', function_name, comment FROM duckdb_functions() WHERE NOT internal"""
    statements += [f"COMMENT ON {kind} {name} IS '{mark}';" for kind, name, mark in box.sql(marked) if mark]
    (folder / "duckdb.sql").write_text("\n".join(statements) + "\n", encoding="utf-8")
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


def literal(value):
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"


if __name__ == "__main__":
    main()
