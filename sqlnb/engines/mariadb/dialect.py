"""MariaDB, where it differs from MySQL."""

from sqlnb.core.dialect import Sql
from sqlnb.engines.mysql.dialect import MySQL


class MariaDB(MySQL):
    engine = "mariadb"
    folders = ("mysql", "mariadb")
    collation = Sql("utf8mb4_nopad_bin")
    row_keyword = ""
    lateral = False
    # A dump names the original database in a view that has JSON_TABLE.
    lists_in_views = False


DIALECT = MariaDB()
