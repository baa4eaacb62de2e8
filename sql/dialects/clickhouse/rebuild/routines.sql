{% set kinds = ["PARAMETERISED VIEW"] %}

{# A parameter cannot be a table's name in a view, but it can be the pattern of `merge`. #}
{% macro source() %}merge(currentDatabase(), concat('^', regexpQuoteMeta({source:String}), '$')){% endmacro %}

{% macro heading(routine, name) -%}
SELECT comment FROM system.tables WHERE database = {{ name.schema[0] | text }} AND name = {{ name.name | text }}
{%- endmacro %}

{# A row is carried through as one tuple, which has no names. The first SELECT has no rows, and gives those back. #}
{% macro create(routine, body, exists, moved, add) %}
{% set select %}
SELECT src.*, {{ "[]" | sql if routine.revision.spec.multi_label and routine.revision.spec.target_kind.form == "list"
    else "NULL" | sql }} AS prediction, NULL AS probability
FROM {{ source() }} AS src WHERE 0
UNION ALL
SELECT * FROM (
{{ body }}
)
{% endset %}
{% do add(d.create_view(dialect.table(routine.name), select, routine.heading, true)) %}
{% endmacro %}

{# Grants belong to a name, and outlast the view. #}
{% macro lacking_right(routine) %}{% endmacro %}
{% macro callers(routine, name, mark) %}{% endmacro %}
{% macro alterations(routine) %}{% endmacro %}
{% macro grants(routine) %}{% endmacro %}
{% macro drop(routine, name) %}DROP VIEW {{ dialect.table(name) }}{% endmacro %}
