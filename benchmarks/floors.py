"""The least SQL that a job needs: no profiling, checks, smoothing, views or matching of spellings.

To train, it counts the rows into a table. To predict, it reads every number and looks up every string once, and
writes a table of predictions and probabilities. It leaves out the arithmetic for each class, so those mean nothing.
It is told the columns' values beforehand. Where several statements could be the fastest, each is timed.
"""

import math

#: Columns are counted together while that makes at most this many groups. Adding those up is left out.
GROUPS = (600, 5_000)
#: A CASE may beat a join up to this many values, and a cast to an enum up to this many.
FEW, SOME = 12, 10_000


def union(selects):
    return " UNION ALL ".join(selects)


def chunks(items):
    return [items[i : i + 20] for i in range(0, len(items), 20)]


def total(terms):
    """In brackets, since engines limit the depth of an expression."""
    return " + ".join(f"({' + '.join(some)})" for some in chunks(terms))


def scored(rows):
    """`rows` has a number `score`."""
    prediction = "CASE WHEN score > 9 THEN 'class0' WHEN score > 0 THEN 'class1' ELSE 'class2' END"
    return f"SELECT {prediction} AS prediction, 1 / (1 + EXP(-score / 1e9)) AS probability FROM ({rows}) AS r"


class Floor:
    """For a table of strings `columns`, and `label`. `run` executes a statement and gives its rows."""

    #: Keeps `score` from being worked out again wherever it is read.
    barrier = ""

    def __init__(self, run, columns, source="t"):
        self.run, self.source = run, source
        self.sizes = {name: self.count(name) for name in columns}
        self.classes = self.count("label")

    def count(self, name):
        return self.run(f"SELECT COUNT(DISTINCT {name}) FROM {self.source}")[0][0]

    def seconds(self, time):
        """To train, and to predict. `time` gives the seconds that a function takes."""
        return [
            min(time(lambda select=select: self.write("floor_rows", select)) for select in set(selects))
            for selects in (self.training(), self.predicting())
        ]

    def write(self, table, select):
        self.run(f"DROP TABLE IF EXISTS {table}")
        self.run(f"CREATE TABLE {table} AS {select}")

    def packs(self, groups):
        """Each column, largest first, joins the first pack that has room for it."""
        packs = []
        for name in sorted(self.sizes, key=self.sizes.get, reverse=True):
            room = groups / self.classes / self.sizes[name]
            if pack := next((pack for pack in packs if math.prod(map(self.sizes.get, pack)) <= room), None):
                pack.append(name)
            else:
                packs.append([name])
        return packs

    def key(self, names):
        return f"CONCAT_WS(',', {', '.join(names)})"

    def by_columns(self, pack):
        names = ["label", *pack]
        return (
            f"SELECT {self.key(names)} AS cells, COUNT(*) AS n FROM {self.source} GROUP BY {', '.join(names)}"
        )

    def by_sets(self, packs):
        """One scan for all these packs."""
        sets = ", ".join(f"({', '.join(pack)})" for pack in packs)
        key = self.key(["label", *(name for pack in packs for name in pack)])
        return (
            f"SELECT {key} AS cells, COUNT(*) AS n FROM {self.source} GROUP BY label, GROUPING SETS ({sets})"
        )

    def training(self):
        """For an engine that groups faster by one string than by several."""
        select = "SELECT {} AS cells, COUNT(*) AS n FROM " + self.source + " GROUP BY cells"
        return [union(select.format(self.key(["label", *p])) for p in self.packs(most)) for most in GROUPS]

    def values(self, name):
        return [f"'{value}'" for (value,) in self.run(f"SELECT DISTINCT {name} FROM {self.source}")]

    def vocabulary(self, name):
        """Make a table that numbers a column's values, and give its join."""
        distinct = f"(SELECT DISTINCT {name} AS value FROM {self.source}) AS v"
        self.write(f"floor_{name}", f"SELECT value, ROW_NUMBER() OVER () AS code FROM {distinct}")
        self.index(f"floor_{name}")
        return f"LEFT JOIN floor_{name} ON floor_{name}.value = t.{name}"

    def index(self, table):
        self.run(f"CREATE UNIQUE INDEX {table}_index ON {table} (value, code)")

    def inline(self, name):
        """The position of a cell among its column's values, without a join. None if they are too many."""
        if self.sizes[name] > FEW:
            return None
        return f"CASE t.{name} {' '.join(f'WHEN {x} THEN {i}' for i, x in enumerate(self.values(name)))} END"

    def predicting(self):
        joins = {name: self.vocabulary(name) for name in self.sizes}
        inline = {name: code for name in self.sizes if (code := self.inline(name))}
        return [
            scored(
                f"SELECT {total([codes.get(name, f'floor_{name}.code') for name in joins])} AS score "
                f"FROM {self.source} AS t {' '.join(joins[name] for name in joins if name not in codes)}"
                f"{self.barrier}"
            )
            for codes in ({}, inline)
        ]


class SQLite(Floor):
    barrier = " LIMIT -1 OFFSET 0"

    def key(self, names):
        return f"json_array({', '.join(names)})"


class MariaDB(Floor):
    barrier = " LIMIT 18446744073709551615"

    def key(self, names):
        return f"CAST({super().key(names)} AS BINARY)"

    def index(self, table):
        self.run(f"ALTER TABLE {table} ENGINE = MEMORY, ADD PRIMARY KEY (value)")


class PostgreSQL(Floor):
    # Unlike OFFSET 0, this leaves the joins to parallel workers. It is never run.
    barrier = " WINDOW barrier AS (ORDER BY generate_series(1, 1) + NULL)"

    def write(self, table, select):
        self.run("SET jit = off; SET join_collapse_limit = 1")
        super().write(table, select)

    def index(self, table):
        self.run(f"ANALYZE {table}")

    def training(self):
        """Workers cannot share a scan that has GROUPING SETS, but each can take one."""
        packings = map(self.packs, GROUPS)
        return [union(self.by_sets(packs[i::n]) for i in range(n)) for packs in packings for n in (2, 3)]


class Spark(Floor):
    def __init__(self, run, columns, source="t"):
        self.run, self.columns, self.source = run, columns, source

    def training(self):
        pairs = ", ".join(f"{i}, {name}" for i, name in enumerate(self.columns))
        cells = f"SELECT label, stack({len(self.columns)}, {pairs}) AS (term, value) FROM {self.source}"
        return [f"SELECT term, value, label, COUNT(*) AS n FROM ({cells}) GROUP BY term, value, label"]

    def predicting(self):
        """Each cell is only hashed, which is the start of any lookup."""
        return [scored(f"SELECT hash({', '.join(self.columns)}) AS score FROM {self.source}")]


class DuckDB(Floor):
    """For a table of strings, enums, integers, doubles, and documents in the column `text`.

    Documents are split at spaces, or with `characters` into those.
    """

    def __init__(self, connection, source="t", *, characters=False):
        types = dict(row[:2] for row in connection.execute(f"DESCRIBE FROM {source}").fetchall())
        del types["label"]
        split = "text, ''" if characters else "replace(text, chr(10), ' '), ' '"
        self.words = types.pop("text", None) and f"string_split({split})"
        self.doubles = [name for name, kind in types.items() if kind == "DOUBLE"]
        self.types = {name: kind for name, kind in types.items() if kind != "DOUBLE"}
        super().__init__(lambda statement: connection.execute(statement).fetchall(), self.types, source)

    def index(self, table):
        """A join never reads one."""

    def training(self):
        rest = []
        for some in chunks(self.doubles):
            moments = ", ".join(f"COUNT({x}), SUM({x}), SUM({x} * {x})" for x in some)
            rest.append(f"SELECT label, [{moments}] AS moments FROM {self.source} GROUP BY label")
        if self.words:
            words = f"SELECT label, unnest({self.words}) AS word FROM {self.source}"
            # Each distinct word is tokenised once.
            tokens = "unnest(regexp_extract_all(lower(word), '[\\pL\\pN]+')) AS cells"
            counts = f"SELECT label, {tokens}, COUNT(*) AS n FROM ({words}) GROUP BY label, word"
            rest.append(f"SELECT label, cells, SUM(n) AS n FROM ({counts}) GROUP BY ALL")
        return [" UNION ALL BY NAME ".join(selects + rest) for selects in self.categories()]

    def categories(self):
        if not self.sizes:
            return [[]]
        packs = self.packs(max(GROUPS))
        # One scan for many packs wins where the table is not compressed, and one GROUP BY for all where it is small.
        ways = [list(map(self.by_columns, packs)), list(map(self.by_sets, chunks(packs)))]
        [(rows,)] = self.run(f"SELECT COUNT(*) FROM {self.source}")
        if rows < SOME and set(self.types.values()) == {"VARCHAR"}:
            cells = f"UNPIVOT {self.source} ON {', '.join(self.sizes)}"
            ways.append([f"SELECT name, value, label, COUNT(*) AS n FROM ({cells}) GROUP BY ALL"])
        return ways

    def inline(self, name):
        if self.types[name] != "VARCHAR":
            return f"enum_code(t.{name})" if self.types[name].startswith("ENUM") else f"t.{name}"
        if self.sizes[name] > SOME:
            return None
        self.run(f"CREATE OR REPLACE TYPE floor_{name}_type AS ENUM ({', '.join(self.values(name))})")
        # Unlike CAST, this is done once for each entry of a stored dictionary.
        return f"enum_code(TRY_CAST(t.{name} AS floor_{name}_type))"

    def predicting(self):
        codes = {name: self.inline(name) for name in self.sizes}
        joins = " ".join(self.vocabulary(name) for name, code in codes.items() if not code)
        terms = [f"CAST({code or f'floor_{name}.code'} AS INTEGER)" for name, code in codes.items()]
        terms += self.doubles
        rows = f"{self.source} AS t {joins}"
        if not self.words:
            return [scored(f"SELECT {total(terms)} AS score FROM {rows}")]
        known = f"SELECT DISTINCT unnest({self.words}) AS value FROM {self.source}"
        self.write("floor_words", f"SELECT value, CAST(hash(value) % 9 AS INTEGER) AS code FROM ({known})")
        cells = f"t.rowid AS id, {total(terms or ['0'])} AS score, unnest({self.words}) AS value"
        found = f"(SELECT {cells} FROM {rows}) JOIN floor_words USING (value)"
        return [scored(f"SELECT ANY_VALUE(score) + SUM(code) AS score FROM {found} GROUP BY id")]


FLOORS = {"sqlite": SQLite, "mariadb": MariaDB, "postgresql": PostgreSQL}
