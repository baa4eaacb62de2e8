"""Scores the rows of a table by every route that its engine has."""

import csv

import pyarrow

import sqlnb


def first_class(rows):
    """From rows of id, prediction, probability and each class's probability."""
    return [row[3] for row in sorted(rows)]


def in_sql(box, model, table="ask"):
    """By route, the probability of the first of two classes for each row of `table`, in the order of its `id`."""
    ask, engine = {"table": table, "keep": ["id"], "proba": True}, box.engine
    model.predict(view=f"{table}_scored", replace=True, **ask)
    found = {
        "table": first_class(model.predict(**ask).fetch()[1]),
        "query": first_class(
            model.predict(**ask | {"table": None}, query=f"SELECT * FROM {table}").fetch()[1]
        ),
        "view": first_class(box.sql(f"SELECT * FROM {table}_scored")),
        "export": first_class(box.sql(model.export("sql", **ask))),
    }
    absent = model.export("sql", **ask | {"table": "sqlnb_absent"})
    found["export without its table"] = first_class(box.sql(absent.replace("sqlnb_absent", table)))
    if engine in ("duckdb", "clickhouse"):
        argument = "source = " * (engine == "clickhouse") + f"'{table}'"
        scored = box.sql(f"SELECT prediction, probability FROM {model.name}_predict({argument}) ORDER BY id")
        found["macro"] = [p if label == model.classes[0] else 1 - p for label, p in scored]
    if engine == "postgresql":
        scored = box.sql(
            f"SELECT ({model.name}_predict_row(to_jsonb(r))).probabilities FROM {table} AS r ORDER BY id"
        )
        found["function"] = [by_label[model.classes[0]] for (by_label,) in scored]
    return found


def in_python(box, model, rows):
    """The same for some dicts, one by one. `predict_one` starts by fetching only what a row needs."""
    loaded = sqlnb.load(box.db, model.name)
    return {
        "predict_one": [loaded.predict_one(row).probabilities[model.classes[0]] for row in rows],
        "typed row": [model.predict(row=row, keep=[], proba=True).fetch()[1][0][2] for row in rows],
    }


def from_outside(model, rows, folder=None):
    """The same for a data frame of them and, given a `folder`, a CSV file."""
    rows, ask = [{"id": i, **row} for i, row in enumerate(rows)], {"keep": [], "proba": True}
    found = {
        "frame": [row[2] for row in model.predict(data=pyarrow.Table.from_pylist(rows), **ask).fetch()[1]]
    }
    if folder:
        with open(folder / "ask.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        found["file"] = [row[2] for row in model.predict(file=folder / "ask.csv", **ask).fetch()[1]]
    return found
