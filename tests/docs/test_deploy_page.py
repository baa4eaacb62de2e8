"""docs/deploy.md, on made-up transactions with the same columns."""

import csv
import gzip
import json
import random
import re

import pytest
import sqlalchemy
from dumps import restore
from pages import blocks, run_page
from production import User
from sandbox import SANDBOXES

import sqlnb

MERCHANTS = {
    "Computing Other": ["adobe creative cloud", "itunes.com/bill", "dell computers"],
    "Purchases Food": ["asda home shopping", "corner bakery", "online marketplace"],
    "Postage": ["post office counter", "parcel express", "online marketplace"],
}


def transaction(rng, i):
    k = rng.randrange(len(MERCHANTS))
    label = list(MERCHANTS)[k]
    details = {
        "card": f"card {rng.randrange(9)}",
        "vat": rng.choice(["VR", "VZ", "VL"][k:]),
        "unit": f"unit {k}",
    }
    day, amount = f"2019-{1 + i % 12:02}-{1 + i % 28:02}", round(rng.uniform(5, 90 - 30 * k), 2)
    return i, day, rng.choice(MERCHANTS[label]), amount, json.dumps(details), label


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_a_model_is_trained_corrected_promoted_and_rolled_back(box, server, tmp_path):
    rng = random.Random(0)
    with gzip.open(tmp_path / "card-spending.csv.gz", "wt", newline="") as file:
        header = ["id", "day", "merchant", "amount", "details", "label"]
        csv.writer(file).writerows([header, *(transaction(rng, i) for i in range(600))])

    box.sql("CREATE ROLE app; CREATE ROLE trainer")

    printed = run_page("docs/deploy.md", tmp_path, {"SQLNB_DB": box.db.replace("+psycopg", "")})

    _, _, inserted, _, read, corrected, _, compared, promoted, _, _ = printed
    assert "Computing Other" in inserted and "Computing Other" in read
    assert "Software" in corrected and "Software" in promoted
    assert "candidate" in compared
    assert box.sql("SELECT COUNT(*) FROM spend_scored") == [(601,)]
    assert box.sql("SELECT feature FROM spend_features") == [("merchant",)]
    assert len(box.sql("SELECT feature FROM candidate_features")) > 1
    box.sql("INSERT INTO spend (id, merchant) VALUES (9000002, 'itunes.com/bill')")
    latest = "SELECT suggested, prediction FROM spend JOIN spend_now USING (id) WHERE id = 9000002"
    assert box.sql(latest) == [("Software", "Software")]

    # The trigger fires as the rows are restored, before the model's own rows are.
    rows = "SELECT id, suggested FROM spend WHERE suggested IS NOT NULL ORDER BY id"
    with SANDBOXES["postgresql"](server("postgresql"), tmp_path) as copy:
        restore(box, copy, tmp_path, "--schema-only")
        restore(box, copy, tmp_path, "--data-only")
        assert copy.sql(rows) == box.sql(rows) == [(9000001, "Computing Other"), (9000002, "Software")]
        assert copy.sql(
            "INSERT INTO spend (id, merchant) VALUES (9000003, 'itunes') RETURNING suggested"
        ) == [("Software",)]


def script(word):
    """The SQL that the page gives to psql in the block that has this word."""
    (code,) = [code for _, code in blocks("docs/deploy.md") if word in code]
    return re.search(r"<<'SQL'\n(.*)^SQL$", code, re.M | re.S)[1]


def run(user, statement):
    engine = sqlalchemy.create_engine(user.db, isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(statement)


class Deployment:
    """The page's table, model, trigger and view, whose owner is no superuser. PUBLIC has no rights."""

    def __init__(self, box):
        self.box, self.owner, self.roles = box, User(box), {"app": User(box), "trainer": User(box)}
        box.sql(f"ALTER DATABASE {box.database} OWNER TO {self.owner.name}")
        box.sql(f"ALTER SCHEMA public OWNER TO {self.owner.name}")
        run(
            self.owner,
            "CREATE TABLE spend (id bigint, day date, merchant text, amount numeric, details jsonb,"
            " label text, suggested text)",
        )
        rng = random.Random(0)
        box.insert("spend", [(*transaction(rng, i), None) for i in range(200)])
        self.model = sqlnb.train(
            self.owner.db, table="spend", model="spend", text=["merchant"], features=["merchant"]
        )
        run(self.owner, script("CREATE TRIGGER"))
        self.model.predict(table="spend", keep=["id"], view="spend_now")
        box.sql(f"REVOKE ALL ON DATABASE {box.database} FROM PUBLIC; REVOKE ALL ON SCHEMA public FROM PUBLIC")
        box.sql("REVOKE ALL ON ALL ROUTINES IN SCHEMA public FROM PUBLIC")
        for grant in GRANTS + DEFAULTS:
            self.change("GRANT {} ON {} TO {}", *grant)

    def change(self, statement, right, on, role):
        on = f"DATABASE {self.box.database}" if on == "DATABASE" else on
        run(self.owner, statement.format(right, on, self.roles[role].name))

    def refused(self):
        """The jobs that fail for lack of a right."""
        failed = set()
        for job, (role, statement) in JOBS.items():
            try:
                run(self.roles[role], statement)
            except sqlalchemy.exc.DBAPIError as error:
                assert re.search("permission denied|does not exist", str(error)), error
                failed.add(job)
        return failed


JOBS = {
    "call": ("app", "SELECT * FROM public.spend_predict_row(jsonb_build_object('merchant', 'adobe'))"),
    "insert": ("app", "INSERT INTO public.spend (id, merchant) VALUES (9000002, 'adobe')"),
    "read": ("app", "SELECT prediction FROM public.spend_now WHERE id = 1"),
    "retrain": ("trainer", "CALL public.spend_refresh()"),
}
#: Each right that the page grants, as (right, object, role).
GRANTS = [
    (right, on, role)
    for rights, objects, role in re.findall(r"^GRANT (.+) ON (.+) TO (\w+);", script("GRANT"), re.M)
    for right in rights.split(", ")
    for on in objects.split(", ")
]
#: The page's table of what PostgreSQL grants by default.
DEFAULTS = [
    ("CONNECT", "DATABASE", "app"),
    ("CONNECT", "DATABASE", "trainer"),
    ("USAGE", "SCHEMA public", "app"),
    ("USAGE", "SCHEMA public", "trainer"),
    ("TEMPORARY", "DATABASE", "trainer"),
    ("EXECUTE", "FUNCTION spend_predict_row", "app"),
    ("EXECUTE", "PROCEDURE spend_refresh", "trainer"),
]


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_the_grants_are_enough_and_each_is_needed(box):
    site = Deployment(box)
    assert site.refused() == set()

    lost = {}
    for grant in GRANTS + DEFAULTS:
        site.change("REVOKE {} ON {} FROM {}", *grant)
        lost[grant] = site.refused()
        site.change("GRANT {} ON {} TO {}", *grant)

    assert [grant for grant, jobs in lost.items() if not jobs] == []
    assert lost["SELECT", "spend__state", "app"] == {"call", "insert", "read"}
    assert lost["INSERT", "spend", "app"] == {"insert"}
    assert lost["SELECT", "spend", "app"] == lost["SELECT", "spend_now", "app"] == {"read"}


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_the_grants_survive_every_change_of_the_model(box, cli):
    site = Deployment(box)

    def owner(*arguments):
        cli(*arguments, "--db", site.owner.db)

    owner("update", "--model", "spend", "merchant=taxi", "label=Travel")
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="would drop counts"):
        run(site.roles["trainer"], JOBS["retrain"][1])
    for job in ("call", "insert", "read"):
        run(site.roles["app"], JOBS[job][1])
    owner("refresh", "--model", "spend", "--replace")
    assert site.refused() == set()
    owner("train", "--table", "spend", "--model", "candidate", "--exclude", "id,suggested", "--auto")
    owner("copy", "spend", "previous")
    for name in ("candidate", "previous"):
        owner("copy", name, "spend", "--replace")
        assert site.refused() == set()

    box.sql("UPDATE spend SET label = 'Software' WHERE starts_with(merchant, 'adobe')")
    run(site.roles["trainer"], JOBS["retrain"][1])
    assert site.roles["app"].sql(JOBS["call"][1])[0].prediction == "Software"

    site.change("GRANT {} ON {} TO {}", "SELECT", "spend__state, candidate__state", "trainer")
    refusal = cli("copy", "candidate", "spend", "--replace", "--db", site.roles["trainer"].db, status=1)
    assert "Only its owner may replace it" in refusal.output
    assert box.sql("SELECT feature FROM spend_features") == [("merchant",)]


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_another_role_refreshes_a_model_of_a_view_but_not_of_a_query(box):
    site, rows = Deployment(box), "SELECT merchant, label FROM spend WHERE label IS NOT NULL"
    sqlnb.train(site.owner.db, query=rows, model="spend", replace=True)
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="query was not given by this user"):
        run(site.roles["trainer"], JOBS["retrain"][1])

    run(site.owner, f"CREATE VIEW confirmed AS {rows}")
    site.change("GRANT {} ON {} TO {}", "SELECT", "confirmed", "trainer")
    sqlnb.train(site.owner.db, table="confirmed", model="spend", replace=True)
    assert site.refused() == set()
