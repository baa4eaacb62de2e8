"""Reaches Spark: through the caller's session, classic or Connect, or at an sc:// URL."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any

from sqlnb.core.errors import SqlnbError, needs
from sqlnb.engines.base import Connector, Database
from sqlnb.engines.spark.database import SparkDatabase
from sqlnb.engines.spark.dialect import DIALECT
from sqlnb.engines.spark.errors import translated


class _Borrowed(Connector):
    dialect = DIALECT

    def __init__(self, spark: Any) -> None:
        self._spark = spark

    def session(self, *, write: bool = False, create: bool = False) -> AbstractContextManager[Database]:
        return closing(SparkDatabase(self._spark))

    def __str__(self) -> str:
        return "this Spark session"


class _Remote(Connector):
    dialect = DIALECT

    def __init__(self, url: str) -> None:
        self._url = url

    @contextmanager
    def session(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        spark = self._open()
        try:
            with closing(SparkDatabase(spark)) as db:
                yield db
        finally:
            # Not stop(), which would also end a local server that this program started.
            with suppress(SqlnbError), translated():
                spark.client.release_session()
            spark.client.close()

    def _open(self) -> Any:
        try:
            # PySpark warns about versions of pandas, which is not used here.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                from pyspark.sql.connect.client.retries import DefaultPolicy
                from pyspark.sql.connect.session import SparkSession
        except ImportError as error:
            raise needs("pyspark[connect]", "spark", "Spark Connect") from error
        try:
            # The builder would make this the default session of the whole program.
            spark = SparkSession(self._url)
        except ValueError:
            # PySpark's message quotes the URL, with any token in it.
            raise SqlnbError(
                f"{self} is not a Spark Connect URL.", "Write sc://host:port, or sc://host:port/;token=..."
            ) from None
        # By default, a server that is down is waited for during ten minutes.
        spark.client.set_retry_policies([DefaultPolicy(max_retries=4)])
        return spark

    def __str__(self) -> str:
        address = self._url.removeprefix("sc://").replace(";", "/").replace("?", "/").partition("/")[0]
        return repr(f"sc://{address.rpartition('@')[2]}")


def connector(db: Any) -> Connector:
    if isinstance(db, str):
        return _Remote(db)
    if not hasattr(type(db), "catalog"):
        raise SqlnbError(
            f"A {type(db).__name__} is not a SparkSession.",
            "Pass the session, and give a DataFrame as data=.",
        )
    return _Borrowed(db)
