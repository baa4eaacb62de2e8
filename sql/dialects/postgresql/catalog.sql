{% macro create_view(name, select, mark, invoker) -%}
CREATE OR REPLACE VIEW {{ name }}{% if invoker %} WITH (security_invoker = true){% endif %} AS
{{ select }}
{%- endmacro %}

{% macro _typed(x, family) %}{{ x }}{% if family == Family.TEXT %} COLLATE "C"{% endif %}{% endmacro %}

{% macro create_store(name, columns, mark) -%}
CREATE TABLE {{ name }} ({% for column, family in columns.items() %}{{ between(loop, ", ") }}{{ column | sql }} {{ _typed(dialect.type(family), family) }}{% endfor %})
{%- endmacro %}

{# A view's columns cannot change their collation, so a live state takes the store's. #}
{% macro like_store(select, columns) -%}
SELECT {% for column, family in columns.items() %}{{ between(loop, ", ") }}s.{{ _typed(column | sql, family) }} AS {{ column | sql }}{% endfor %}

FROM ({{ select }}) AS s
{%- endmacro %}

{# A table in a publication refuses DELETE unless its rows can be identified. #}
{% macro replicable(name) %}ALTER TABLE {{ name }} REPLICA IDENTITY FULL{% endmacro %}
{% macro analyze(name) %}ANALYZE {{ name }}{% endmacro %}
{% macro rename(name, new) %}ALTER TABLE {{ name }} RENAME TO {{ new | name }}{% endmacro %}
{% macro lock(name) %}SELECT pg_advisory_xact_lock(hashtextextended('sqlnb:' || {{ name | text }}, 0)){% endmacro %}

{% macro settings(names) %}SELECT {% for name in names %}{{ between(loop, ", ") }}current_setting({{ name | text }}){% endfor %}{% endmacro %}
{% macro set_local(settings) -%}
SELECT {% for name, value in settings.items() %}{{ between(loop, ", ") }}set_config({{ name | text }}, {{ value | text }}, true){% endfor %}
{%- endmacro %}

{% macro _oid(table) %}CAST({{ dialect.table(table) | text }} AS regclass){% endmacro %}

{% macro may_scratch() -%}
SELECT has_database_privilege(current_database(), 'TEMPORARY') AND current_setting('transaction_read_only') = 'off'
{%- endmacro %}

{% macro objects(schema) %}
SELECT n.nspname, c.relname, CASE c.relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END, d.description
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_description AS d ON d.objoid = c.oid AND d.classoid = c.tableoid AND d.objsubid = 0
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')
{% if schema is none %}
    AND has_schema_privilege(n.oid, 'USAGE') AND NOT pg_is_other_temp_schema(n.oid)
{% elif schema %}
    AND n.nspname = {{ d.schema_named(schema[-1]) }}
{% else %}
    AND n.nspname = ANY (current_schemas(true))
ORDER BY array_position(current_schemas(true), n.nspname)
{% endif %}
{% endmacro %}

{# The schema of this very name, or else the one that SQL would mean by it without quotes. #}
{% macro schema_named(name) -%}
(SELECT s.nspname FROM pg_catalog.pg_namespace AS s WHERE s.nspname IN ({{ name | text }}, {{ name.lower() | text }})
ORDER BY s.nspname <> {{ name | text }} LIMIT 1)
{%- endmacro %}
{% macro place(schema) %}SELECT current_database(), {% if schema %}{{ d.schema_named(schema[-1]) }}{% else %}current_schema(){% endif %}{% endmacro %}

{# For each type: itself, its spelling, category, schema, name, and its elements' category. A domain counts as its base. #}
{% macro types(oids) %}
WITH RECURSIVE base (asked, oid) AS (
    SELECT t.oid, t.oid FROM pg_catalog.pg_type AS t WHERE t.oid IN ({{ oids | join }})
    UNION ALL
    SELECT b.asked, t.typbasetype FROM base AS b JOIN pg_catalog.pg_type AS t ON t.oid = b.oid WHERE t.typtype = 'd'
)
SELECT CAST(b.asked AS BIGINT), format_type(t.oid, -1), CAST(t.typcategory AS TEXT), n.nspname, t.typname, CAST(e.typcategory AS TEXT)
FROM base AS b
JOIN pg_catalog.pg_type AS t ON t.oid = b.oid AND t.typtype <> 'd'
JOIN pg_catalog.pg_namespace AS n ON n.oid = t.typnamespace
LEFT JOIN pg_catalog.pg_type AS e ON e.oid = t.typelem
{% endmacro %}

{% macro keys(table) %}
SELECT a.attname
FROM pg_catalog.pg_index AS i
JOIN pg_catalog.pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[0]
WHERE i.indrelid = {{ _oid(table) }} AND i.indisunique AND i.indnkeyatts = 1 AND i.indpred IS NULL
{% endmacro %}

{# Statements that give a new relation this one's owner and privileges, each with the column that it needs. #}
{% macro privileges(table) %}
SELECT NULL, format('ALTER TABLE %s OWNER TO %s', {{ dialect.table(table) | text }}, CAST(c.relowner AS regrole))
FROM pg_catalog.pg_class AS c
WHERE c.oid = {{ _oid(table) }} AND pg_get_userbyid(c.relowner) <> current_user
UNION ALL
SELECT l.attname, format(
    'GRANT %s %s ON %s TO %s %s', p.privilege_type, '(' || quote_ident(l.attname) || ')', {{ dialect.table(table) | text }},
    CASE p.grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(p.grantee AS regrole) AS TEXT) END,
    CASE WHEN p.is_grantable THEN 'WITH GRANT OPTION' END
)
FROM (
    SELECT NULL AS attname, c.relacl AS acl FROM pg_catalog.pg_class AS c WHERE c.oid = {{ _oid(table) }}
    UNION ALL
    SELECT a.attname, a.attacl FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = {{ _oid(table) }} AND NOT a.attisdropped
) AS l, aclexplode(l.acl) AS p
{% endmacro %}

{% macro add_column(table, name, family) -%}
ALTER TABLE {{ table }} ADD COLUMN {{ name | sql }} {{ _typed(dialect.type(family), family) }}
{%- endmacro %}
