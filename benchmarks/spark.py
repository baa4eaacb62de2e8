"""sqlnb beside MLlib's indexer, encoder and NaiveBayes, on one Parquet table of 20 string columns.

    python benchmarks/spark.py [--rows 5000000] [--repeat 1]

Both run in one local session with Spark's default SQL settings, after a warm-up on a few rows, and both
write their predictions into a table. sqlnb's times are those of the whole public call.
"""

import argparse
import runpy
import tempfile
import warnings
from pathlib import Path

import duckdb
from common import best, header, row
from floors import Spark
from pyspark.ml import Pipeline
from pyspark.ml.classification import NaiveBayes
from pyspark.ml.feature import OneHotEncoder, StringIndexer, VectorAssembler
from pyspark.ml.functions import vector_to_array
from pyspark.sql.functions import array_max
from tables import generated

import sqlnb

serve = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/servers/spark.py"))["serve"]


def fill(spark, folder, table, rows):
    path = folder / f"{table}.parquet"
    duckdb.sql(generated(rows, ["string"] * 20)).write_parquet(str(path))
    spark.read.parquet(str(path)).repartition(spark.sparkContext.defaultParallelism).write.saveAsTable(table)


def ours(spark, table, repeat):
    train, _ = best(lambda: sqlnb.train(spark, table=table, model="m", replace=True), repeat)
    predict, _ = best(
        lambda: sqlnb.load(spark, "m").predict(table=table, keep=[], into="scored", replace=True), repeat
    )
    return train, predict


def theirs(spark, table, repeat):
    rows = spark.table(table)
    columns = [name for name in rows.columns if name != "label"]
    indexed, encoded = [f"{name}_index" for name in columns], [f"{name}_hot" for name in columns]
    stages = [
        StringIndexer(inputCols=[*columns, "label"], outputCols=[*indexed, "class"]),
        OneHotEncoder(inputCols=indexed, outputCols=encoded, dropLast=False),
        VectorAssembler(inputCols=encoded, outputCol="features"),
        NaiveBayes(labelCol="class"),
    ]
    train, model = best(lambda: Pipeline(stages=stages).fit(rows), repeat)

    def predict():
        probability = array_max(vector_to_array("probability")).alias("probability")
        scored = model.transform(rows.drop("label")).select("prediction", probability)
        scored.write.saveAsTable("peer_scored", mode="overwrite")

    return train, best(predict, repeat)[0]


def least(spark, table, repeat):
    floor = Spark(lambda statement: spark.sql(statement).collect(), spark.table(table).columns[:-1], table)
    return floor.seconds(lambda job: best(job, repeat)[0])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeat", type=int, default=1, help="each time is the best of this many")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), "local[*]", {"spark.driver.memory": "4g"}) as spark,
    ):
        fill(spark, Path(folder), "warm_up", 20_000)
        fill(spark, Path(folder), "t", options.rows)
        sides = ours, theirs, least
        for side in sides:
            side(spark, "warm_up", 1)
        header("pyspark")
        times = [side(spark, "t", options.repeat) for side in sides]
        for job, target, *pair, floor in zip(("train", "predict into a table"), (4, 2), *times, strict=True):
            row(f"Spark, {options.rows:,} rows: {job}", "MLlib", *pair, target, floor)


if __name__ == "__main__":
    main()
