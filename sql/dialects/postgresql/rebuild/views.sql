{# Returns: the schema, name and definition of each view that may read `state`. #}
{% set view = state %}
SELECT n.nspname, c.relname, pg_get_viewdef(c.oid)
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
WHERE {% include "rebuild/reads.sql" %}
