"""MariaDB runs statements as MySQL does. A URL may name either for the other, so the server says which it is."""

from sqlnb.engines.mysql.database import DATABASE

__all__ = ["DATABASE"]
