{% macro create_view(name, select, mark, invoker) -%}
CREATE OR REPLACE VIEW {{ name }}{% if invoker %} WITH (security_invoker = true){% endif %} AS
{{ select }}
{%- endmacro %}

{% macro _typed(x, family) %}{{ x }}{% if family == Family.TEXT %} COLLATE "C"{% endif %}{% endmacro %}

{% macro column_type(family) %}{{ _typed(dialect.type(family), family) }}{% endmacro %}

{# A view's columns cannot change their collation, so a live state takes the model table's. #}
{% macro like_model_table(select, columns) -%}
SELECT {% for column, family in columns.items() %}
    {{ between(loop, ", ") }}s.{{ _typed(column | sql, family) }} AS {{ column | sql }}{% endfor %}

FROM ({{ select }}) AS s
{%- endmacro %}

{# A table in a publication refuses DELETE unless its rows can be identified. #}
{% macro replicable(name) %}ALTER TABLE {{ name }} REPLICA IDENTITY FULL{% endmacro %}
{% macro analyze(name) %}ANALYZE {{ name }}{% endmacro %}
{% macro create_unlogged(name, select) %}CREATE UNLOGGED TABLE {{ name }} AS {{ select }}{% endmacro %}
{% macro truncate(name) %}TRUNCATE {{ name }}{% endmacro %}
{% macro lock(name) %}SELECT pg_advisory_xact_lock(hashtextextended('sqlnb:' || {{ name | text }}, 0)){% endmacro %}

{% macro settings(names) -%}
SELECT {% for name in names %}{{ between(loop, ", ") }}current_setting({{ name | text }}){% endfor %}
{%- endmacro %}
{% macro set_local(settings, also=none) -%}
SELECT {% for name, value in settings.items() %}
    {{ between(loop, ", ") }}set_config({{ name | text }}, {{ value | text }}, true){% endfor %}
{%- if also %}, {{ also }}{% endif %}
{%- endmacro %}
{% macro unicode_facts() -%}
current_setting('server_encoding'), EXISTS (SELECT FROM pg_catalog.pg_collation WHERE collname = 'und-x-icu')
{%- endmacro %}

{% macro oid(table) %}CAST({{ dialect.table(table) | text }} AS regclass){% endmacro %}
{# A table, and its partitions if it has any. #}
{% macro partition_tree(table) -%}
SELECT {{ d.oid(table) }} AS relid UNION SELECT relid FROM pg_partition_tree({{ d.oid(table) }})
{%- endmacro %}
{# The tables that inherit from it. Their rows are among its own, and its indexes do not cover them. #}
{% macro _heirs(table) -%}
SELECT c.oid FROM pg_catalog.pg_inherits AS i JOIN pg_catalog.pg_class AS c ON c.oid = i.inhrelid
WHERE i.inhparent = {{ d.oid(table) }} AND NOT c.relispartition
{%- endmacro %}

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
{% macro qualifiers(schema) -%}
SELECT current_database(), {% if schema %}{{ d.schema_named(schema[-1]) }}{% else %}current_schema(){% endif %}
{%- endmacro %}

{# For each type: itself, its SQL name, category, schema, name, and its elements' category. A domain counts as
   its base. #}
{% macro types(oids) %}
WITH RECURSIVE base (asked, oid) AS (
    SELECT t.oid, t.oid FROM pg_catalog.pg_type AS t WHERE t.oid IN ({{ oids | join }})
    UNION ALL
    SELECT b.asked, t.typbasetype FROM base AS b JOIN pg_catalog.pg_type AS t ON t.oid = b.oid WHERE t.typtype = 'd'
)
SELECT CAST(b.asked AS BIGINT), format_type(t.oid, -1), CAST(t.typcategory AS TEXT), n.nspname, t.typname,
    CAST(e.typcategory AS TEXT)
FROM base AS b
JOIN pg_catalog.pg_type AS t ON t.oid = b.oid AND t.typtype <> 'd'
JOIN pg_catalog.pg_namespace AS n ON n.oid = t.typnamespace
LEFT JOIN pg_catalog.pg_type AS e ON e.oid = t.typelem
{% endmacro %}

{# For each of these types that is made of others: itself, and the names of those, as deep as they go.
   Before version 14, pg_range has no column for multiranges. #}
{% macro type_parts(oids) %}
WITH RECURSIVE part (asked, oid) AS (
    SELECT t.oid, t.oid FROM pg_catalog.pg_type AS t WHERE t.oid IN ({{ oids | join }})
    UNION
    SELECT p.asked, inner_type.oid
    FROM part AS p
    JOIN pg_catalog.pg_type AS t ON t.oid = p.oid,
    LATERAL (
        VALUES (t.typbasetype), (t.typelem)
        UNION ALL
        SELECT a.atttypid FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = t.typrelid AND a.attnum > 0
        UNION ALL
        SELECT r.rngsubtype FROM pg_catalog.pg_range AS r
        WHERE t.oid IN (r.rngtypid, CAST(to_jsonb(r) ->> 'rngmultitypid' AS oid))
    ) AS inner_type (oid)
    WHERE inner_type.oid <> 0
)
SELECT CAST(p.asked AS BIGINT), array_agg(CASE WHEN j.oid IS NULL THEN format_type(p.oid, -1) ELSE 'json' END)
FROM part AS p
LEFT JOIN (
    SELECT castsource AS oid FROM pg_catalog.pg_cast WHERE casttarget = CAST('pg_catalog.json' AS regtype)
    UNION
    SELECT CAST('pg_catalog.json' AS regtype)
) AS j ON j.oid = p.oid
WHERE p.oid <> p.asked OR j.oid IS NOT NULL
GROUP BY p.asked
{% endmacro %}

{% macro keys(table) %}
SELECT a.attname
FROM pg_catalog.pg_index AS i
JOIN pg_catalog.pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[0]
WHERE i.indrelid = {{ d.oid(table) }} AND i.indisunique AND i.indnkeyatts = 1 AND i.indpred IS NULL
    AND i.indisvalid AND NOT EXISTS ({{ _heirs(table) }})
{% endmacro %}

{% macro columns(table) %}
SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull
FROM pg_catalog.pg_attribute AS a
JOIN pg_catalog.pg_class AS c ON c.oid = a.attrelid
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
WHERE n.nspname = {{ table.schema[-1] | text }} AND c.relname = {{ table.name | text }}
    AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY a.attnum
{% endmacro %}

{# Indexes, constraints, defaults, triggers, policies, statistics and others' views all depend on their table. #}
{% macro additions(table) %}
SELECT pg_describe_object(d.classid, d.objid, 0) FROM pg_catalog.pg_depend AS d
WHERE d.refclassid = CAST('pg_catalog.pg_class' AS regclass) AND d.refobjid = {{ d.oid(table) }}
    AND d.deptype IN ('a', 'n')
    AND d.objid NOT IN (SELECT oid FROM pg_catalog.pg_rewrite WHERE ev_class = d.refobjid AND rulename = '_RETURN')
UNION
SELECT CASE WHEN c.relrowsecurity THEN 'row security' ELSE 'settings of its own' END
FROM pg_catalog.pg_class AS c
WHERE c.oid = {{ d.oid(table) }} AND (
    c.relrowsecurity OR c.reltablespace <> 0 OR c.reloptions <> '{security_invoker=true}' OR c.relpersistence = 'u'
    OR c.relkind = 'p'
    OR c.oid IN (SELECT inhrelid FROM pg_catalog.pg_inherits)
    OR c.oid IN (SELECT objoid FROM pg_catalog.pg_seclabel)
)
UNION
SELECT 'settings of column ' || a.attname FROM pg_catalog.pg_attribute AS a
WHERE a.attrelid = {{ d.oid(table) }} AND a.attnum > 0
    AND (a.attnotnull OR col_description(a.attrelid, a.attnum) IS NOT NULL)
{% endmacro %}

{% macro obstacles(table) %}
SELECT 'a foreign key of ' || CAST(conrelid AS regclass) || ' would pass the deletion on'
FROM pg_catalog.pg_constraint WHERE confrelid IN ({{ d.partition_tree(table) }}) AND confdeltype IN ('c', 'n', 'd')
UNION ALL
SELECT 'row security hides some of them from this user' WHERE row_security_active({{ d.oid(table) }})
UNION ALL
SELECT 'table ' || CAST(h.oid AS regclass) || ' inherits from it, and its rows would go too'
FROM ({{ _heirs(table) }}) AS h
{% endmacro %}

{# The privileges on a relation and on its columns. #}
{% macro _granted(table) %}
SELECT l.attname, p.privilege_type, p.is_grantable, p.grantee = l.relowner AS is_owner,
    CASE p.grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(p.grantee AS regrole) AS TEXT) END AS who
FROM (
    SELECT NULL AS attname, c.relowner, COALESCE(c.relacl, acldefault('r', c.relowner)) AS acl
    FROM pg_catalog.pg_class AS c WHERE c.oid = {{ d.oid(table) }}
    UNION ALL
    SELECT a.attname, 0, a.attacl
    FROM pg_catalog.pg_attribute AS a WHERE a.attrelid = {{ d.oid(table) }} AND NOT a.attisdropped
) AS l, aclexplode(l.acl) AS p
{% endmacro %}
{% macro grantees(table) %}SELECT DISTINCT who FROM ({{ _granted(table) }}) AS g WHERE NOT is_owner{% endmacro %}
{% macro revoke(table, who) %}REVOKE ALL ON {{ table }} FROM {{ who }}{% endmacro %}

{% macro view_additions(table) %}
SELECT NULL, format('ALTER VIEW %s SET (%s)', {{ dialect.table(table) | text }}, array_to_string(reloptions, ', '))
FROM pg_catalog.pg_class WHERE oid = {{ d.oid(table) }} AND reloptions IS NOT NULL
{% endmacro %}

{# Statements that give a new relation all that outlives CREATE OR REPLACE, each after the column that it needs. #}
{% macro inheritance(table) %}
{% set name %}{{ dialect.table(table) | text }}{% endset %}
SELECT CAST(NULL AS name), pg_get_triggerdef(oid) FROM pg_catalog.pg_trigger WHERE tgrelid = {{ d.oid(table) }}
UNION ALL
SELECT NULL, pg_get_ruledef(oid) FROM pg_catalog.pg_rewrite
WHERE ev_class = {{ d.oid(table) }} AND rulename <> '_RETURN'
UNION ALL
SELECT attname, format('COMMENT ON COLUMN %s.%I IS %L', {{ name }}, attname, col_description(attrelid, attnum))
FROM pg_catalog.pg_attribute WHERE attrelid = {{ d.oid(table) }} AND col_description(attrelid, NULLIF(attnum, 0)) <> ''
UNION ALL
SELECT NULL, format('ALTER TABLE %s OWNER TO %s', {{ name }}, CAST(relowner AS regrole))
FROM pg_catalog.pg_class WHERE oid = {{ d.oid(table) }} AND pg_get_userbyid(relowner) <> current_user
UNION ALL
SELECT attname, format(
    'GRANT %s %s ON %s TO %s %s', privilege_type, '(' || quote_ident(attname) || ')', {{ name }}, who,
    CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END
)
FROM ({{ _granted(table) }}) AS g WHERE NOT is_owner
{% endmacro %}

{# Whether this transaction has committed, as a query for another connection to the same server. #}
{% macro receipt(id, started) %}
SELECT CASE txid_status({{ id }}) WHEN 'committed' THEN true WHEN 'aborted' THEN false END
WHERE {{ _started() }} = {{ started | text }}
{% endmacro %}
{% macro _started() %}CAST(EXTRACT(EPOCH FROM pg_postmaster_start_time()) AS TEXT){% endmacro %}
{% macro transaction_id() %}SELECT txid_current(), {{ _started() }}{% endmacro %}

{# A cast to text may differ from the type's own output, as an inet's gains /32. #}
{% macro fetched_as(x, type) -%}
{% if type == "TEXT" %}CASE WHEN num_nonnulls({{ x }}) = 1 THEN concat({{ x }}) END
{%- else %}CAST({{ x }} AS {{ type }}){% endif %}
{%- endmacro %}
