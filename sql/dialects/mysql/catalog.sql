{# Servers that replicate in a group refuse a table without a primary key. #}
{% macro _row_key() %}sqlnb_row BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY{% endmacro %}
{% macro _comment(mark) %}COMMENT '{{ mark | sql }}'{% endmacro %}

{% macro create_store(name, columns, mark) -%}
CREATE TABLE {{ name }} (
{% for column, family in columns.items() %}
    {{ column | sql }} {% if family != Family.TEXT %}{{ ("BIGINT" if family == Family.INTEGER else "DOUBLE") | sql }}{% elif column in ("part", "kind") %}VARCHAR(64){% else %}LONGTEXT{% endif %},
{% endfor %}
    {{ _row_key() }},
    KEY (part, term, value(48))
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }} {{ _comment(mark) }}
{%- endmacro %}

{% macro create_table(name, select, mark) %}CREATE TABLE {{ name }} ({{ _row_key() }}) {{ _comment(mark) }} AS
{{ select }}{% endmacro %}

{# A view takes no comment, so its mark is the alias that its definition ends in. #}
{% macro create_view(name, select, mark, invoker) -%}
CREATE SQL SECURITY {{ ("INVOKER" if invoker else "DEFINER") | sql }} VIEW {{ name }} AS SELECT * FROM (
{{ select }}
) AS {{ mark | name }}
{%- endmacro %}
{% macro mark(kind, name, mark) %}{% endmacro %}

{% macro rename(pairs) %}RENAME TABLE {% for old, new in pairs %}{{ between(loop, ", ") }}{{ old }} TO {{ new }}{% endfor %}{% endmacro %}

{# A relation of the rows that `variables` hold as JSON. `widths` are the most characters in each text column. #}
{% macro held_rows(variables, columns, widths) %}
({% for variable in variables %}
{{ between(loop, "UNION ALL ") }}SELECT * FROM JSON_TABLE({{ variable }}, '$[*]' COLUMNS (
{% for name, family in columns.items() %}
    {{ between(loop, ", ") }}{{ name | name }}
    {%- if family != Family.TEXT %} {{ ("BIGINT" if family == Family.INTEGER else "DOUBLE") | sql }}
    {%- else %} {% if widths[name] <= 255 %}VARCHAR({{ widths[name] }}){% else %}LONGTEXT{% endif %} CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }}
    {%- endif %} PATH '$[{{ loop.index0 }}]'
{% endfor %}
)) AS j
{% endfor %})
{% endmacro %}

{% macro objects(schema, marks) %}
{% set place %}
{% if schema is none %}NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys'){% else %}= {{ dialect.string(schema) }}{% endif %}
{% endset %}
SELECT table_schema, table_name, 'TABLE', table_comment
FROM information_schema.tables
WHERE table_schema {{ place }} AND table_type NOT IN ('VIEW', 'SYSTEM VIEW', 'TEMPORARY')
UNION ALL
SELECT table_schema, table_name, 'VIEW',
    CASE{% for mark in marks %} WHEN view_definition LIKE '%) `{{ mark | sql }}`' THEN '{{ mark | sql }}'{% endfor %} WHEN COALESCE(LENGTH(view_definition), 0) > 0 THEN 'other' END
FROM information_schema.views
WHERE table_schema {{ place }}
{% endmacro %}

{% macro keys(schema, table) %}
SELECT MIN(column_name) FROM information_schema.statistics
WHERE table_schema = {{ dialect.string(schema) }} AND table_name = {{ dialect.string(table) }} AND non_unique = 0
GROUP BY index_name
HAVING COUNT(*) = 1
{% endmacro %}

{# One row, even of an empty relation, that shows what a result's description leaves out. A column's
   character set tells bytes from text, and an unsigned integer beside -1 becomes a decimal. #}
{% macro probe(relation, numbers, strings) %}
SELECT 1{% for x in numbers %}, COALESCE(src.{{ x | name }}, -1){% endfor %}{% for x in strings %}, CHARSET(src.{{ x | name }}){% endfor %}

FROM (SELECT 1) AS one
LEFT JOIN (SELECT * FROM {{ relation }} AS src LIMIT 0) AS src ON 1 = 1
{% endmacro %}
