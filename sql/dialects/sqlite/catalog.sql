{# There is no COMMENT ON, but a definition is kept with its comments. #}
{% macro mark(kind, name, mark) %}{% endmacro %}
{% macro create_view(name, select, mark, invoker) %}CREATE VIEW {{ name }} /* {{ mark | sql }} */ AS
{{ select }}{% endmacro %}

{% macro create_marked(name, types, mark) -%}
CREATE TABLE {{ name }} /* {{ mark | sql }} */ (
    {% for column, type in types.items() %}
        {{ between(loop, ", ") }}{{ column | name }} {{ type | name if type else "" | sql }}
    {%- endfor %}
)
{%- endmacro %}

{% macro create_model_table(name, columns, mark) -%}
CREATE TABLE {{ name }} /* {{ mark | sql }} */ ({{ d.column_list(columns) }})
{%- endmacro %}

{% macro objects(schema) %}
SELECT name, upper(type), substr(sql, 1, 2 * length(name) + 60) FROM {{ schema | name }}.sqlite_master
WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_'
{% endmacro %}

{% macro _of(table) %}{{ table.name | text }}, {{ (table.schema or ["main"])[0] | text }}{% endmacro %}
{% macro keys(table) %}
SELECT MIN(name) FROM pragma_table_info({{ _of(table) }}) WHERE pk GROUP BY pk > 0 HAVING COUNT(*) = 1
UNION
SELECT MIN(c.name)
FROM pragma_index_list({{ _of(table) }}) AS i,
    pragma_index_info(i.name, {{ (table.schema or ["main"])[0] | text }}) AS c
WHERE i."unique" AND NOT i.partial GROUP BY i.name HAVING COUNT(*) = 1
{% endmacro %}

{# For each column: whether it holds a number, whether a float, and the start of its greatest value if that is
   neither. #}
{% macro held(relation, names) %}
SELECT
{% for name in names %}
    {% set x %}{{ dialect.name("src", name) }}{% endset %}
    {{ between(loop, ", ") }}MIN({{ x }}) < '', MAX(typeof({{ x }}) = 'real'),
    CASE WHEN MAX({{ x }}) >= '' THEN substr(MAX({{ x }}), 1, 40) END
{% endfor %}
FROM {{ relation }} AS src
{% endmacro %}

{# A row in which some column of numbers holds what its declared type does not promise. #}
{% macro stray(relation, families) %}
SELECT 1 FROM {{ relation }} AS src WHERE
{% for name, family in families.items() %}
    {% set x %}{{ dialect.name("src", name) }}{% endset %}
    {{ between(loop, "OR ") }}
        {%- if family == Family.INTEGER %}{{ x }} <> CAST({{ x }} AS INTEGER){% else %}{{ x }} >= ''{% endif %}

{% endfor %}
LIMIT 1
{% endmacro %}

{% macro columns(table) %}
SELECT name, type, "notnull" FROM pragma_table_xinfo({{ _of(table) }}) WHERE hidden <> 1
{% endmacro %}

{% macro _on(table) %}sqlite_master WHERE tbl_name = {{ table.name | text }} COLLATE NOCASE{% endmacro %}
{% macro view_additions(table) %}SELECT NULL, sql FROM {{ _on(table) }} AND type = 'trigger'{% endmacro %}

{% macro additions(table) %}
SELECT type || ' ' || name FROM {{ _on(table) }} AND type IN ('index', 'trigger')
UNION ALL
SELECT 'column ' || name FROM pragma_table_xinfo({{ _of(table) }}) WHERE dflt_value IS NOT NULL OR hidden > 1
{% endmacro %}

{% macro obstacles(table) %}
SELECT 'a foreign key of ' || t.name || ' would pass the deletion on'
FROM sqlite_master AS t, pragma_foreign_key_list(t.name) AS k, pragma_foreign_keys AS enforced
WHERE t.type = 'table' AND k."table" = {{ table.name | text }} COLLATE NOCASE
    AND k.on_delete NOT IN ('NO ACTION', 'RESTRICT') AND enforced.foreign_keys
{% endmacro %}
