"""What the warehouses' plans share. A statement there has room for only a small model, and reads the rest."""

from sqlnb.core.dialect import Sql
from sqlnb.core.types import Family
from sqlnb.method.kinds.keys import JoinKey
from sqlnb.method.scoring.plan import Plan
from sqlnb.method.scoring.wide import Wide

#: A term with more numbers than this is joined. Any other can be one value, such as a map, that every row looks into.
_MOST_IN_ONE_VALUE = 400_000


class WarehousePlan(Plan):
    def has_codes(self, term: int) -> bool:
        return True


class WarehouseWide(Wide):
    def _is_large(self, number: int) -> bool:
        numbers = self.model.summary.size(number).values * (len(self.columns) + 2)
        return number not in self.written and numbers > _MOST_IN_ONE_VALUE

    def _evidence(self, number: int, key: JoinKey) -> Sql:
        if number in self.written or not key.is_code:
            return super()._evidence(number, key)
        by_name = super()._evidence(number, JoinKey({}, key.sql, Family.TEXT))
        return Sql(self.sql.by_code(by_name, key, self.columns))
