{% macro column_type(family) -%}
{{ dialect.type(family) }}{% if family == Family.TEXT %} COLLATE "binary"{% endif %}
{%- endmacro %}

{# Compressing the values would take a third of the time of writing a large model. #}
{% macro create_model_table(name, columns, mark) -%}
CREATE TABLE {{ name }} (
{% for column, family in columns.items() %}
    {{ between(loop, ", ") }}{{ column | sql }} {{ d.column_type(family) }}
    {%- if column in ("value", "normalised") %} USING COMPRESSION uncompressed{% endif %}

{% endfor %})
{%- endmacro %}

{% macro _at(catalog, schema) -%}
lower(database_name) = lower({{ catalog | text }}) AND lower(schema_name) = lower({{ schema | text }})
{%- endmacro %}

{# EXPORT DATABASE leaves comments out, so a view's mark is also the alias that its definition ends in. #}
{% macro create_view(name, select, mark, invoker) %}CREATE OR REPLACE VIEW {{ name }} AS SELECT * FROM (
{{ select }}
) AS {{ mark | name }}{% endmacro %}
{% macro view_mark() -%}
COALESCE(NULLIF(regexp_extract(right(sql, 40), '[)] AS "(sqlnb:[a-z]+)";$', 1), ''), comment)
{%- endmacro %}

{% macro objects(schema, on_path) %}
SELECT *, database_name IN (SELECT database_name FROM duckdb_databases() WHERE type <> 'duckdb') FROM (
    SELECT database_name, schema_name, table_name, 'TABLE', comment FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, 'VIEW', {{ own.view_mark() }} FROM duckdb_views() WHERE NOT internal
)
{% if schema %}
WHERE {{ _at(*schema) }}
{% elif on_path %}
WHERE in_search_path(database_name, schema_name)
ORDER BY database_name <> 'temp' ASC, database_name <> current_database() ASC, schema_name <> current_schema() ASC
{% endif %}
{% endmacro %}

{% macro is_schema(name) %}
SELECT count(*) = 0 FROM duckdb_databases() WHERE lower(database_name) = lower({{ name | text }})
    AND NOT EXISTS (
        FROM duckdb_schemas() WHERE database_name = current_database() AND lower(schema_name) = lower({{ name | text }})
    )
{% endmacro %}

{% macro keys(table) %}
SELECT constraint_column_names[1] FROM duckdb_constraints()
WHERE {{ _of(table) }} AND constraint_type IN ('PRIMARY KEY', 'UNIQUE') AND len(constraint_column_names) = 1
{% endmacro %}

{# After IMPORT DATABASE a macro has no comment, and its parameter's name tells whose it is. #}
{% macro macros(catalog, schema, name) %}
SELECT CASE WHEN parameters = ['sqlnb_table'] THEN 'sqlnb:model' ELSE comment END FROM duckdb_functions()
WHERE {{ _at(catalog, schema) }} AND function_type = 'table_macro' AND lower(function_name) = lower({{ name | text }})
{% endmacro %}

{% macro unfit_call(macro) %}FROM {{ macro }}(sqlnb_unknown := NULL){% endmacro %}

{# A join never reads an index. #}
{% macro index_model_table(table, name) %}{% endmacro %}
{% macro index_spellings(table, name) %}{% endmacro %}

{% macro _of(table) %}{{ _at(*table.schema) }} AND lower(table_name) = lower({{ table.name | text }}){% endmacro %}

{% macro columns(table) %}
SELECT column_name, data_type, NOT is_nullable FROM duckdb_columns() WHERE {{ _of(table) }} ORDER BY column_index
{% endmacro %}

{% macro additions(table) %}
SELECT 'index ' || index_name FROM duckdb_indexes() WHERE {{ _of(table) }}
UNION ALL
SELECT constraint_text FROM duckdb_constraints() WHERE {{ _of(table) }}
UNION ALL
SELECT 'a default or comment on ' || column_name FROM duckdb_columns()
WHERE {{ _of(table) }} AND COALESCE(column_default, comment) IS NOT NULL
{% endmacro %}

{% macro view_additions(table) %}
SELECT column_name, format(
    'COMMENT ON COLUMN {}."{}" IS ''{}''',
    {{ dialect.table(table) | text }}, replace(column_name, '"', '""'), replace(comment, '''', '''''')
)
FROM duckdb_columns() WHERE {{ _of(table) }} AND comment IS NOT NULL
{% endmacro %}

{# Until it is called, a macro that takes a table's name need not find the views that it reads. #}
{% macro create_twin(name, select, replace) -%}
CREATE {% if replace %}OR REPLACE {% endif %}MACRO {{ name }}(sqlnb_twin := 'sqlnb_twin_rows') AS TABLE
WITH sqlnb_twin_rows AS NOT MATERIALIZED (
{{ select }}
)
SELECT * FROM query_table(sqlnb_twin)
{%- endmacro %}

{% macro twins() %}
SELECT database_name, schema_name, function_name FROM duckdb_functions()
WHERE function_type = 'table_macro' AND parameters = ['sqlnb_twin']
{% endmacro %}
