"""The best SQL that we could write by hand for a warehouse, to count a table `t` and to score it in three classes.

It is told the columns' values and the words beforehand, checks nothing and matches no other spelling. The numbers that
it scores by are made up, but there are as many as a model has, and all the arithmetic is done.
"""

import json
import random

from floors import GROUPS, Floor, union

#: Two scores, each against the first class, decide among three.
SCORES = ("a", "b")


class ByHand(Floor):
    create = "CREATE TABLE {table} AS {select}"
    item = "{x}"

    def __init__(self, run, kinds):
        self.doubles = [name for name, kind in kinds.items() if kind == "double"]
        self.has_text = "text" in kinds
        super().__init__(run, [name for name, kind in kinds.items() if kind == "string"])
        self.known = {name: self.distinct(name, "t") for name in self.sizes}
        self.words = self.distinct("word", self.each_word) if self.has_text else []
        self.random = random.Random(0)

    def distinct(self, column, relation):
        return [value for (value,) in self.run(f"SELECT DISTINCT {column} FROM {relation}")]

    def numbers(self, values):
        return [self.random.uniform(-1, 1) for _ in values]

    def write(self, table, select):
        self.run(f"DROP TABLE IF EXISTS {table}")
        self.run(self.create.format(table=table, select=select))

    def training(self):
        if self.has_text:
            return [f"SELECT label, word, COUNT(*) AS n FROM {self.each_word} GROUP BY label, word"]
        if self.doubles:
            moments = [f"COUNT({x}) AS n{x}, SUM({x}) AS s{x}, SUM({x} * {x}) AS q{x}" for x in self.doubles]
            return [f"SELECT label, {', '.join(moments)} FROM t GROUP BY label"]
        packs = [[[name] for name in self.sizes], *map(self.packs, GROUPS)]
        return [union(map(self.by_columns, some)) for some in packs]

    def by_columns(self, pack):
        names = ", ".join(["label", *pack])
        return f"SELECT {self.key(['label', *pack])} AS cells, COUNT(*) AS n FROM t GROUP BY {names}"

    def predicting(self):
        if self.doubles:
            sums = [" + ".join(f"({x} * 1e-2 - {k}e-1) * {x}" for x in self.doubles) for k in (1, 2)]
            rows = [f"SELECT {sums[0]} AS a, {sums[1]} AS b FROM t"]
        else:
            rows = [self.of_words()] if self.has_text else self.of_strings()
        best = "CASE WHEN best = 0 THEN 'class0' WHEN best = a THEN 'class1' ELSE 'class2' END"
        return [
            f"""SELECT {best} AS prediction, 1 / (EXP(-best) + EXP(a - best) + EXP(b - best)) AS probability
            FROM (SELECT a, b, GREATEST(0e0, a, b) AS best FROM ({each}) AS r) AS r"""
            for each in rows
        ]

    def of_strings(self):
        places = ", ".join(f"{self.place(name, values)} AS p{name}" for name, values in self.known.items())
        items = ", ".join(
            f"{self.array(self.numbers(values))}[p{name}] AS {score}{name}"
            for score in SCORES
            for name, values in self.known.items()
        )
        sums = (" + ".join(self.item.format(x=x + name) for name in self.known) + f" AS {x}" for x in SCORES)
        return [f"SELECT {', '.join(sums)} FROM (SELECT {items} FROM (SELECT {places} FROM t) AS r) AS r"]


class ClickHouse(ByHand):
    create = "CREATE TABLE {table} ENGINE = MergeTree ORDER BY () AS {select}"
    each_word = "(SELECT label, arrayJoin(tokens(lower(text))) AS word FROM t)"

    def array(self, items):
        return repr(items)

    def place(self, x, values):
        return f"transform({x}, {values!r}, arrayEnumerate(range({len(values)})), 0)"

    def of_words(self):
        places = f"arrayMap(word -> {self.place('word', self.words)}, tokens(lower(text)))"
        sums = (f"arraySum(p -> {self.numbers(self.words)!r}[p], places) AS {score}" for score in SCORES)
        return f"SELECT {', '.join(sums)} FROM (SELECT {places} AS places FROM t)"


class Trino(ByHand):
    #: A column that is read twice is worked out apart, which is quicker than within one long sum.
    item = "IF({x} IS NULL, 0e0, {x})"
    tokens = "regexp_extract_all(lower(text), '[a-z0-9]+')"
    each_word = f"t CROSS JOIN UNNEST({tokens}) AS u (word)"

    def constant(self, value, kind):
        return f"CAST(JSON '{json.dumps(value)}' AS {kind})"

    def array(self, items):
        return self.constant([round(x, 9) for x in items], "ARRAY(DOUBLE)")

    def place(self, x, values):
        places = {value: i for i, value in enumerate(values, 1)}
        return f"element_at({self.constant(places, 'MAP(VARCHAR, INTEGER)')}, {x})"

    def of_words(self):
        places = f"transform({self.tokens}, word -> {self.place('word', self.words)})"
        sums = (
            f"reduce(places, 0e0, (s, p) -> s + {self.array(self.numbers(self.words))}[p], s -> s) AS {score}"
            for score in SCORES
        )
        return f"SELECT {', '.join(sums)} FROM (SELECT {places} AS places FROM t)"
