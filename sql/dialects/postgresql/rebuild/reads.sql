{# Returns: the condition that the relation `c` is a view with this `mark` that reads `view`. #}
c.relkind = 'v' AND obj_description(c.oid, 'pg_class') = {{ mark | text }} AND c.oid IN (
    SELECT r.ev_class
    FROM pg_catalog.pg_depend AS d
    JOIN pg_catalog.pg_rewrite AS r ON r.oid = d.objid AND r.tableoid = d.classid
    WHERE d.refclassid = c.tableoid AND d.refobjid = to_regclass({{ dialect.table(view) | text }})
)
