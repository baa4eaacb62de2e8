"""A view takes documents apart in its own way on MariaDB, and must explain them as a query does."""

import json

import pytest

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


@pytest.mark.engines("duckdb", "postgresql", "mariadb", "mysql")
@pytest.mark.slow(but="duckdb")
def test_a_view_explains_tokens_that_count_once_and_by_the_documents_length(box, tmp_path):
    documents = ["plum plum ripe", "ripe", "", "sour plum sour grün", None]
    box.create(
        "t",
        {"id": "INTEGER", "body": "VARCHAR", "y": "VARCHAR"},
        zip(range(5), documents, "AABBB", strict=True),
    )
    exported = json.loads(sqlnb.train(box.db, table="t", target="y", text="body", features="body").export())
    exported["terms"][0] |= {"once": True, "length_power": 0.5}
    (tmp_path / "m.json").write_text(json.dumps(exported))
    explained = sqlnb.import_model(box.db, tmp_path / "m.json", model="m").explain(table="t", keep="id")
    rows = explained.save("why", view=True).fetch()[1]
    assert {row[:-1]: row[-1] for row in rows} == pytest.approx({r[:-1]: r[-1] for r in explained.fetch()[1]})
