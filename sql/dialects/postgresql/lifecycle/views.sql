{# Returns: the schema, name and definition of each view that may read `state`. #}
SELECT n.nspname, c.relname, pg_get_viewdef(c.oid)
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind = 'v' AND obj_description(c.oid, 'pg_class') = {{ mark | text }} AND c.oid IN (
    SELECT r.ev_class
    FROM pg_catalog.pg_depend AS d
    JOIN pg_catalog.pg_rewrite AS r ON r.oid = d.objid AND r.tableoid = d.classid
    WHERE d.refclassid = c.tableoid AND d.refobjid = to_regclass({{ dialect.table(state) | text }})
)
