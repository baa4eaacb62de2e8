{# Statements that make, change and list tables and views. An engine that is only read needs none but `keys`. #}

{% macro create_scratch(name, select) %}CREATE TEMPORARY TABLE {{ name }} AS {{ select }}{% endmacro %}
{% macro create_table(name, select, mark) %}CREATE TABLE {{ name }} AS {{ select }}{% endmacro %}
{% macro create_view(name, select, mark, invoker) %}CREATE OR REPLACE VIEW {{ name }} AS
{{ select }}{% endmacro %}

{% macro column_type(family) %}{{ dialect.type(family) }}{% endmacro %}

{% macro column_list(columns) -%}
{% for name, family in columns.items() %}
    {{ between(loop, ", ") }}{{ name | sql }} {{ d.column_type(family) }}
{%- endfor %}
{%- endmacro %}

{% macro create_model_table(name, columns, mark) %}CREATE TABLE {{ name }} ({{ d.column_list(columns) }}){% endmacro %}

{% macro add_column(table, name, family) -%}
ALTER TABLE {{ table }} ADD COLUMN {{ name | sql }} {{ d.column_type(family) }}
{%- endmacro %}

{# Scoring a few rows looks their values up by this. #}
{% macro index_model_table(table, name) -%}
CREATE INDEX IF NOT EXISTS {{ name | name }} ON {{ table }} (part, term, {{ d.index_key("value" | sql) }})
{%- endmacro %}

{# A cell that is spelled another way is looked up by this. #}
{% macro index_spellings(table, name) -%}
CREATE INDEX IF NOT EXISTS {{ name | name }} ON {{ table }} ({{ d.index_key("normalised" | sql) }}, term)
WHERE normalised IS NOT NULL
{%- endmacro %}

{% macro mark(kind, name, mark) %}COMMENT ON {{ kind }} {{ name }} IS {{ mark | text }}{% endmacro %}
{% macro clear(name) %}DELETE FROM {{ name }}{% endmacro %}
{% macro insert(name, select) %}INSERT INTO {{ name }}
{{ select }}{% endmacro %}
{% macro drop(kind, name) %}DROP {{ kind }} {{ name }}{% endmacro %}
{% macro rename_one(kind, name, new_name) %}ALTER {{ kind }} {{ name }} RENAME TO {{ new_name }}{% endmacro %}

{% macro add_declared(table, name, type) %}ALTER TABLE {{ table }} ADD COLUMN {{ name | name }} {{ type }}{% endmacro %}
{% macro copy(table, columns, source) -%}
{% set listed %}{% for column in columns %}{{ between(loop, ", ") }}{{ column | name }}{% endfor %}{% endset %}
INSERT INTO {{ table }} ({{ listed }}) SELECT {{ listed }} FROM {{ source }}
{%- endmacro %}

{# Queries about a table or view. They are empty where an engine has no such thing. #}
{# The columns that are each a primary or unique key. #}
{% macro keys(table) %}{% endmacro %}
{# What users added to it, in words. #}
{% macro additions(table) %}{% endmacro %}
{# Who was granted something on it. #}
{% macro grantees(table) %}{% endmacro %}
{# Why deleting all its rows would do more than that, or less. #}
{% macro obstacles(table) %}{% endmacro %}
{# Statements that put back what replacing a view strips from it, each after the column that it needs. #}
{% macro view_additions(table) %}{% endmacro %}

{% macro fetched_as(x, type) %}CAST({{ x }} AS {{ type }}){% endmacro %}

{# A query with some of its columns cast, by position. #}
{% macro recast(select, types) -%}
SELECT {% for type in types %}{{ between(loop, ", ") }}
    {%- set x %}c{{ loop.index }}{% endset %}{{ d.fetched_as(x, type) if type else x }}

{% endfor %}
FROM (
{{ select }}
) AS result ({% for type in types %}{{ between(loop, ", ") }}c{{ loop.index }}{% endfor %})
{%- endmacro %}
