{% macro create_scratch(name, select) %}CREATE TEMPORARY TABLE {{ name }} ENGINE = Memory AS
{{ select }}{% endmacro %}

{% macro create_table(name, select, mark) %}CREATE TABLE {{ name }} ENGINE = MergeTree ORDER BY () AS (
{{ select }}
) COMMENT {{ mark | text }}{% endmacro %}

{# A scoring statement reads one part of one term at a time. #}
{% macro create_model_table(name, columns, mark) -%}
CREATE TABLE {{ name }} ({{ d.column_list(columns) }})
ENGINE = MergeTree ORDER BY (part, term) SETTINGS allow_nullable_key = 1 COMMENT {{ mark | text }}
{%- endmacro %}
{% macro create_alike(name, table) %}CREATE TABLE {{ name }} AS {{ table }}{% endmacro %}

{# Every view runs with its reader's rights. Its definer only says who made it. #}
{% macro create_view(name, select, mark, invoker) -%}
CREATE OR REPLACE VIEW {{ name }} DEFINER = CURRENT_USER SQL SECURITY INVOKER AS (
{{ select }}
) COMMENT {{ mark | text }}
{%- endmacro %}

{% macro mark(kind, name, mark) %}{% endmacro %}
{% macro clear(name) %}TRUNCATE TABLE {{ name }}{% endmacro %}
{% macro rename_one(kind, name, new_name) %}RENAME TABLE {{ name }} TO {{ new_name }}{% endmacro %}
{% macro retype(table, name, type) %}ALTER TABLE {{ table }} MODIFY COLUMN {{ name | name }} {{ type }}{% endmacro %}
{% macro exchange(one, other) %}EXCHANGE TABLES {{ one }} AND {{ other }}{% endmacro %}

{# `how` is REPLACE or ATTACH. sqlnb's tables have one partition. #}
{% macro move_rows(how, table, source) -%}
ALTER TABLE {{ table }} {{ how }} PARTITION tuple() FROM {{ source }}
{%- endmacro %}

{% macro kill(start, wait) -%}
KILL QUERY WHERE startsWith(query, {{ start | text }}) {% if wait %}SYNC{% else %}ASYNC{% endif %}
{%- endmacro %}

{% macro described(relation) %}DESCRIBE (SELECT * FROM {{ relation }} AS src){% endmacro %}
{% macro database_engine(name) %}SELECT engine FROM system.databases WHERE name = {{ name | text }}{% endmacro %}

{% macro objects(database) -%}
SELECT name, if(engine = 'View', 'VIEW', 'TABLE'), comment FROM system.tables WHERE database = {{ database | text }}
{%- endmacro %}

{% macro _is(table, column) -%}
database = {{ table.schema[0] | text }} AND {{ column | sql }} = {{ table.name | text }}
{%- endmacro %}

{% macro columns(table) -%}
SELECT name, type, 0 FROM system.columns WHERE {{ _is(table, "table") }} ORDER BY position
{%- endmacro %}

{% macro additions(table) -%}
SELECT 'a default, codec or comment on ' || name FROM system.columns
WHERE {{ _is(table, "table") }} AND (default_kind <> '' OR compression_codec <> '' OR comment <> '')
UNION ALL
SELECT 'an index, projection, constraint, TTL, order or storage policy' FROM system.tables
WHERE {{ _is(table, "name") }} AND engine <> 'View' AND (
    match(create_table_query, ', (INDEX|PROJECTION|CONSTRAINT) | TTL |storage_policy = ') OR sorting_key <> '')
{%- endmacro %}
