{# The session's default format may be one that loses types. #}
{% macro create_table(name, select, mark) %}CREATE TABLE {{ name }} USING parquet COMMENT {{ mark | text }} AS
{{ select }}{% endmacro %}

{% macro create_view(name, select, mark, invoker) %}CREATE VIEW {{ name }} COMMENT {{ mark | text }} AS
{{ select }}{% endmacro %}

{# CREATE OR REPLACE VIEW would drop the view and then make it anew. #}
{% macro alter_view(name, select) %}ALTER VIEW {{ name }} AS
{{ select }}{% endmacro %}

{% macro mark(kind, name, mark) %}{% endmacro %}

{# A model is small beside its table. Kept in one partition, it is grouped and joined with no shuffle. #}
{% macro in_one_partition(select) %}SELECT /*+ REPARTITION(1) */ * FROM (
{{ select }}
) AS whole{% endmacro %}
{% macro read_version(name) %}SELECT /*+ COALESCE(1) */ * FROM {{ name }}{% endmacro %}

{% macro objects(schema, pattern) %}SHOW TABLE EXTENDED IN {{ schema }} LIKE {{ pattern | text }}{% endmacro %}
{% macro schemas() %}SHOW NAMESPACES{% endmacro %}
{% macro current_schema() %}SHOW CURRENT NAMESPACE{% endmacro %}

{% macro properties(table) %}SHOW TBLPROPERTIES {{ dialect.table(table) }}{% endmacro %}
{% macro comments(table) %}DESCRIBE TABLE {{ dialect.table(table) }}{% endmacro %}
{% macro comment_column(table, column, comment) -%}
ALTER TABLE {{ table }} ALTER COLUMN {{ column | name }} COMMENT {{ comment }}
{%- endmacro %}
{% macro set_properties(table, properties) -%}
ALTER TABLE {{ table }} SET TBLPROPERTIES (
{% for key, value in properties %}
    {{ between(loop, ", ") }}{{ key }} = {{ value }}
{% endfor %}
)
{%- endmacro %}
