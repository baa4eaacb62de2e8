"""MariaDB, where it differs from MySQL."""

from sqlnb.dialects.base import Sql
from sqlnb.dialects.mysql import MySQL


class MariaDB(MySQL):
    engine = "mariadb"
    spellings = ("mysql", "mariadb")
    collation = Sql("utf8mb4_nopad_bin")
    row_keyword = ""


DIALECT = MariaDB()
