{# Listing macros is slow, so a heading is never read back, and each write makes the macro again. #}
{% set kinds = ["MACRO TABLE"] %}

{% macro source() %}sqlnb_input{% endmacro %}
{% macro lacking_right(routine) %}{% endmacro %}
{% macro callers(routine, name, mark) %}{% endmacro %}
{% macro drop(routine, name) %}DROP MACRO TABLE {{ dialect.table(name) }}{% endmacro %}

{# Parsing the SELECT would slow each training, and each opening of the file. So it is kept as a string,
   which `query` parses when the macro is called: the CASE keeps it from doing so at once.
   The parameter's name is the mark, since EXPORT DATABASE leaves comments out. #}
{% macro create(routine, body, exists, moved, add) %}
{% set statement %}
CREATE {% if exists %}OR REPLACE {% endif %}MACRO {{ dialect.table(routine.name) }}(sqlnb_table) AS TABLE
WITH {{ routine.source }} AS NOT MATERIALIZED (FROM query_table(sqlnb_table))
FROM query(CASE WHEN sqlnb_table IS NOT NULL THEN {{ body | text }} END)
{% endset %}
{% do add(statement) %}
{% do add(d.mark(routine.kind | sql, dialect.table(routine.name), "sqlnb:model")) %}
{% endmacro %}

{# A condition for a macro that reads its model's table, and cannot know which revision is there. That table is looked
   for in the caller's database, so this raises `message` unless the macro is in that one, and in no other. #}
{% macro called_at_home(routine, message) -%}
(
    SELECT CASE WHEN bool_and(f.database_name = current_database()) THEN 1 ELSE {{ d.fail(message) }} END
    FROM duckdb_functions() AS f
    WHERE f.function_type = 'table_macro' AND contains(f.macro_definition, {{ routine.identity | text }})
) = 1
{%- endmacro %}
