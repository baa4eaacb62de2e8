{% macro create_table(name, select, mark) %}CREATE TABLE {{ name }} COMMENT {{ mark | text }} AS
{{ select }}{% endmacro %}

{% macro replace_table(name, select, mark, properties=none) -%}
CREATE OR REPLACE TABLE {{ name }} COMMENT {{ mark | text }} {% if properties %}{{ properties }} {% endif %}AS
{{ select }}
{%- endmacro %}

{% macro create_view(name, select, mark, invoker) -%}
CREATE OR REPLACE VIEW {{ name }} COMMENT {{ mark | text }} SECURITY INVOKER AS
{{ select }}
{%- endmacro %}

{% macro mark(kind, name, mark) %}{% endmacro %}
{% macro comment_column(table, column, comment) -%}
COMMENT ON COLUMN {{ table }}.{{ column | name }} IS {{ comment | text }}
{%- endmacro %}

{# A query's columns in types that Iceberg has. Each comes with its new type. #}
{% macro as_stored(select, columns) -%}
SELECT {% for column, type in columns %}{{ between(loop, ",\n    ") }}
    {%- set x = dialect.name("src", column.name) %}
    {%- if column.type == "json" %}json_format({{ x }}){% else %}CAST({{ x }} AS {{ type }}){% endif %}
 AS {{ column.name | name }}
{%- endfor %}

FROM ({{ select }}) AS src
{%- endmacro %}

{% macro expire(table) %}ALTER TABLE {{ table }} EXECUTE expire_snapshots(retention_threshold => '0s'){% endmacro %}

{# The catalog's connector, and each object's name, kind and comment. In an empty schema, the name is NULL. #}
{% macro objects(catalog, schema) -%}
SELECT k.connector_name, t.table_name, IF(t.table_type = 'VIEW', 'VIEW', 'TABLE'), c.comment
FROM system.metadata.catalogs AS k
LEFT JOIN {{ catalog | name }}.information_schema.tables AS t ON t.table_schema = {{ schema | text }}
LEFT JOIN system.metadata.table_comments AS c
    ON c.catalog_name = {{ catalog | text }} AND c.schema_name = {{ schema | text }} AND c.table_name = t.table_name
WHERE k.catalog_name = {{ catalog | text }}
{%- endmacro %}

{# The statements that a writer with this lock has running. #}
{% macro statements_of(lock) -%}
SELECT query_id FROM system.runtime.queries
WHERE state NOT IN ('FINISHED', 'FAILED') AND regexp_like(query, {{ ("^(/[*] \\w+ [*]/ )*/[*] " ~ lock ~ " ") | text }})
{%- endmacro %}
{% macro kill(query) -%}
CALL system.runtime.kill_query({{ query | text }}, 'The client that sent it was killed.')
{%- endmacro %}
