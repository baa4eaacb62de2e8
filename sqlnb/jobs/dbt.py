"""An exported SELECT as a dbt model, which is a Jinja template."""

import json
import re
from secrets import token_hex

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import Names
from sqlnb.core.types import Name
from sqlnb.jobs.export import to_sql
from sqlnb.jobs.origin import quoted
from sqlnb.jobs.predict.decision import Decision
from sqlnb.store.handle import Handle


def to_dbt(
    handle: Handle, engine: str | None, ref: str | None, table: str | None, keep: Names, decision: Decision
) -> str:
    """It scores `ref`. The columns are those of `table`, or of the table of that name, if it is at hand."""
    if not ref:
        raise SqlnbError("A dbt model needs the name of the model or seed that it scores.", "Give --ref.")
    slot = Sql(f"sqlnb_{token_hex(16)}")
    select = to_sql(handle, engine, table or quoted(Name((), ref)), keep, decision, slot)
    return _as_text(select).replace(slot, f"{{{{ ref({json.dumps(ref)}) }}}}")


def _as_text(sql: str) -> str:
    """A template that gives exactly this. A raw block would not do: a value could end it, and it loses a CR."""
    return re.sub(r"\{(?=[{%#\r])|\r", lambda found: f"{{{{ {found[0]!r} }}}}", sql)
