{# Returns: for each view of ours with this `mark` that reads `view`, a statement that locks it and changes nothing.
   LOCK TABLE would lock the user's table too. #}
SELECT format('ALTER VIEW %s OWNER TO %s', CAST(c.oid AS regclass), CAST(c.relowner AS regrole))
FROM pg_catalog.pg_class AS c
WHERE {% include "rebuild/reads.sql" %} AND pg_has_role(c.relowner, 'USAGE')
ORDER BY c.oid
