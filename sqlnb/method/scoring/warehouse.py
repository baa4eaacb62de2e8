"""What the warehouses' plans share. A statement there has room for only a small model, and reads the rest."""

from sqlnb.core.dialect import Sql
from sqlnb.core.types import Family
from sqlnb.method.kinds import Categorical
from sqlnb.method.kinds.keys import JoinKey
from sqlnb.method.scoring.plan import Plan
from sqlnb.method.scoring.wide import Wide


class WarehousePlan(Plan):
    def has_codes(self, term: int) -> bool:
        """A bin's or a combination's name would have to be put together for each row."""
        return super().has_codes(term) or not isinstance(self.spec.numbered[term], Categorical)


class WarehouseWide(Wide):
    def _evidence(self, number: int, key: JoinKey) -> Sql:
        if number in self.written or not key.is_code:
            return super()._evidence(number, key)
        by_name = super()._evidence(number, JoinKey({}, key.sql, Family.TEXT))
        return Sql(self.sql.by_code(by_name, key, self.columns))
