{# Servers that replicate in a group refuse a table without a primary key. #}
{% macro _row_key() %}sqlnb_row BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY{% endmacro %}
{% macro _comment(mark) %}COMMENT '{{ mark | sql }}'{% endmacro %}

{% macro column_type(family) -%}
{{ {Family.TEXT: "LONGTEXT", Family.INTEGER: "BIGINT"}.get(family, "DOUBLE") | sql }}
{%- endmacro %}

{% macro create_model_table(name, columns, mark) -%}
CREATE TABLE {{ name }} (
{% for column, family in columns.items() %}
    {{ column | sql }} {{ "VARCHAR(64)" | sql if column in ("part", "kind") else d.column_type(family) }},
{% endfor %}
    {{ _row_key() }},
    KEY (part, term, value(48)),
    KEY (normalised(48), term)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }} {{ _comment(mark) }}
{%- endmacro %}

{% macro set_session(settings) -%}
SET {% for name, x in settings.items() %}{{ between(loop, ", ") }}SESSION {{ name | sql }} =
    {{ dialect.string(x) if x is string else dialect.literal(x, Family.INTEGER) }}{% endfor %}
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

{% macro rename(pairs) -%}
RENAME TABLE {% for old, new in pairs %}{{ between(loop, ", ") }}{{ old }} TO {{ new }}{% endfor %}
{%- endmacro %}

{# A relation of the rows that `variables` hold as JSON. `widths` are the most characters in each text column. #}
{% macro held_rows(variables, columns, widths) %}
({% for variable in variables %}
{{ between(loop, "UNION ALL ") }}SELECT * FROM JSON_TABLE({{ variable }}, '$[*]' COLUMNS (
{% for name, family in columns.items() %}
    {{ between(loop, ", ") }}{{ name | name }}
    {%- if family != Family.TEXT %} {{ d.column_type(family) }}
    {%- else %} {% if widths[name] <= 255 %}VARCHAR({{ widths[name] }}){% else %}LONGTEXT{% endif %}
        CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }}
    {%- endif %} PATH '$[{{ loop.index0 }}]'
{% endfor %}
)) AS j
{% endfor %})
{% endmacro %}

{% macro objects(schema, marks) %}
{% set is_wanted %}
{% if schema is none %}NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
{%- else %}= {{ dialect.string(schema) }}{% endif %}
{% endset %}
SELECT table_schema, table_name, 'TABLE', table_comment
FROM information_schema.tables
WHERE table_schema {{ is_wanted }} AND table_type NOT IN ('VIEW', 'SYSTEM VIEW', 'TEMPORARY')
UNION ALL
SELECT table_schema, table_name, 'VIEW',
    CASE{% for mark in marks %} WHEN view_definition LIKE '%) `{{ mark | sql }}`' THEN '{{ mark | sql }}'{% endfor %}
        WHEN COALESCE(LENGTH(view_definition), 0) > 0 THEN 'other' END
FROM information_schema.views
WHERE table_schema {{ is_wanted }}
{% endmacro %}

{% macro keys(table) %}
SELECT MIN(column_name) FROM information_schema.statistics
WHERE {{ _of(table) }} AND non_unique = 0
GROUP BY index_name
HAVING COUNT(*) = 1
{% endmacro %}

{# One row, even of an empty relation, that shows what a result's description leaves out. A column's
   character set tells bytes from text, and an unsigned integer beside -1 becomes a decimal. #}
{% macro probe(relation, numbers, strings) %}
SELECT 1
    {%- for x in numbers %}, COALESCE(src.{{ x | name }}, -1){% endfor %}
    {%- for x in strings %}, CHARSET(src.{{ x | name }}){% endfor %}

FROM (SELECT 1) AS one
LEFT JOIN (SELECT * FROM {{ relation }} AS src LIMIT 0) AS src ON 1 = 1
{% endmacro %}

{% macro _of(table, schema="table_schema", name="table_name") -%}
{{ schema | sql }} = {{ dialect.string(table.schema[0]) }} AND {{ name | sql }} = {{ dialect.string(table.name) }}
{%- endmacro %}

{% macro columns(table) %}
SELECT column_name, CONCAT_WS(' COLLATE ', CAST(column_type AS CHAR), collation_name), is_nullable = 'NO'
FROM information_schema.columns
WHERE {{ _of(table) }} AND column_name <> 'sqlnb_row'
ORDER BY ordinal_position
{% endmacro %}

{# MariaDB gives each JSON column a CHECK of the column's name. #}
{% macro additions(table) %}
SELECT CONCAT('index ', index_name) FROM information_schema.statistics
WHERE {{ _of(table) }} AND NOT (index_name = 'PRIMARY' AND column_name = 'sqlnb_row')
UNION
SELECT CONCAT('constraint ', constraint_name) FROM information_schema.table_constraints
WHERE {{ _of(table) }} AND constraint_type = 'CHECK'
    AND constraint_name NOT IN (SELECT column_name FROM information_schema.columns WHERE {{ _of(table) }})
UNION
SELECT CONCAT('trigger ', trigger_name) FROM information_schema.triggers
WHERE {{ _of(table, "event_object_schema", "event_object_table") }}
UNION
SELECT CONCAT('column ', column_name) FROM information_schema.columns
WHERE {{ _of(table) }} AND (extra LIKE '%VIRTUAL%' OR extra LIKE '%STORED%')
UNION
SELECT 'partitions or versions' FROM information_schema.tables
WHERE {{ _of(table) }} AND (create_options LIKE '%partitioned%' OR table_type = 'SYSTEM VERSIONED')
{% endmacro %}

{% macro grantees(table) %}
SELECT grantee FROM information_schema.table_privileges WHERE {{ _of(table) }}
UNION
SELECT grantee FROM information_schema.column_privileges WHERE {{ _of(table) }}
{% endmacro %}

{% macro obstacles(table) %}
SELECT CONCAT('a foreign key of ', table_name, ' would pass the deletion on')
FROM information_schema.referential_constraints
WHERE {{ _of(table, "unique_constraint_schema", "referenced_table_name") }}
    AND delete_rule NOT IN ('NO ACTION', 'RESTRICT')
{% endmacro %}

{% macro is_invoker(table) %}
SELECT 1 FROM information_schema.views WHERE {{ _of(table) }} AND security_type = 'INVOKER'
{% endmacro %}

{% macro widen(table, column) -%}
ALTER TABLE {{ table }}
MODIFY {{ column.name | name }} {{ column.type | sql }}{% if column.required %} NOT NULL{% endif %}
{%- endmacro %}

{# Whether the rows numbered from `first` were stored. NULL if still later ones may have replaced them. #}
{% macro receipt(table, first) %}
SELECT CASE WHEN MAX(sqlnb_row = {{ first }}) THEN 1 WHEN MAX(sqlnb_row) < {{ first }} THEN 0 END FROM {{ table }}
{% endmacro %}

{# With the statistics of the empty table, a view would scan the model table for each value. #}
{% macro analyze(name) %}ANALYZE TABLE {{ name }}{% endmacro %}
