{# PostgreSQL. #}

{# The subquery keeps the planner from evaluating the cast ahead of time. #}
{% macro fail(message) %}CAST((SELECT {{ message | text }}) AS INTEGER){% endmacro %}

{% macro as_text(x) %}(CAST({{ x }} AS TEXT) COLLATE "C"){% endmacro %}
{% macro find(needle, text) %}STRPOS({{ text }}, {{ needle }}){% endmacro %}

{# A failed cast raises, so only what is sure to fit is cast. #}
{% macro text_as_double(x) -%}
CASE WHEN {{ x }} ~ '^ *[-+]?([0-9]{1,100}([.][0-9]{0,100})?|[.][0-9]{1,100})([eE][-+]?[01]?[0-9]{1,2})? *$' THEN {{ d.as_double(x) }} END
{%- endmacro %}

{# Underflow raises, here and in the square of a tiny number. #}
{% macro exp(x) %}CASE WHEN {{ x }} < -690 THEN 0 ELSE EXP({{ x }}) END{% endmacro %}
{% macro bounded(x) -%}
CASE WHEN ABS({{ x }}) < {{ 1e-140 | double }} THEN 0 WHEN ABS({{ x }}) <= {{ 1e100 | double }} THEN {{ x }} WHEN {{ d.finite(x) }} THEN SIGN({{ x }}) * {{ 1e100 | double }} END
{%- endmacro %}

{# A subquery that mentions a set-returning function is not merged into its reader. This one is never run.
   OFFSET 0 would do as much, but would also keep a filter on a view from reaching the table's index. #}
{% macro fence() %} WINDOW fence AS (ORDER BY generate_series(1, 1) + NULL){% endmacro %}

{# The planner can take a model's weights for a single row, and would then read them all for each row of the input.
   It takes an array of unknown length for 10 rows, so it hashes them. Many more would multiply with each join,
   until a reader's query of one row seemed worth seconds of JIT compilation. #}
{% macro many(select) %}SELECT w.* FROM ({{ select }}) AS w, unnest(ARRAY(SELECT 1)) AS one{% endmacro %}

{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest(ARRAY[{{ terms | join }}]) AS term
    {%- for name, xs in columns.items() %}, unnest(ARRAY[{{ xs | join }}]) AS {{ name | sql }}{% endfor %}

FROM {{ relation }} AS r
{% endmacro %}

{# ---- Text ---- #}

{# Nothing depends on the database's locale. ICU lower-cases one character at a time but for İ and Σ. #}
{% macro tokens(text) -%}
{% set within, alone = dialect.token_characters %}
array_remove(CASE WHEN octet_length({{ text }}) = length({{ text }})
    THEN regexp_split_to_array(lower({{ text }} COLLATE "C"), '[^a-z0-9]+')
    ELSE regexp_split_to_array(regexp_replace(
        lower(replace(replace({{ text }}, 'İ', 'i'), 'Σ', 'σ') COLLATE "und-x-icu") COLLATE "C",
        {{ ("[" ~ alone ~ "]") | text }}, {{ " \\& " | text }}, 'g'), {{ ("[^" ~ within ~ "]+") | text }})
END, '')
{%- endmacro %}

{% macro grams(list, n) -%}
(SELECT g.t
    {%- for size in range(2, n + 1) %} || ARRAY(
        SELECT u.t1{% for i in range(2, size + 1) %} || ' ' || u.t{{ i }}{% endfor %}

        FROM unnest(g.t{% for i in range(2, size + 1) %}, g.t[{{ i }}:]{% endfor %}) AS u (t1{% for i in range(2, size + 1) %}, t{{ i }}{% endfor %})
        WHERE u.t{{ size }} IS NOT NULL)
    {%- endfor %} FROM (SELECT {{ list }} AS t OFFSET 0) AS g)
{%- endmacro %}

{% macro distinct_items(list) %}ARRAY(SELECT DISTINCT unnest({{ list }})){% endmacro %}
{% macro list_length(list) %}cardinality({{ list }}){% endmacro %}
{% macro list_items(list) %}ARRAY(SELECT u.t FROM unnest(CAST({{ list }} AS TEXT[]) COLLATE "C") AS u (t) WHERE u.t IS NOT NULL){% endmacro %}
{% macro items(list) %}(SELECT unnest({{ list }}) AS token){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest({{ list }}) AS token FROM {{ relation }} AS r
{%- endmacro %}

{# ---- Statements ---- #}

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

{# ---- The catalog ---- #}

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
