{# The statements round those of smooth/, which give the model `table` new `counts` and leave its settings. #}

{% macro old_counts(table, parts) -%}
DELETE FROM {{ table }} WHERE part IN ({{ dialect.texts(parts) }})
{%- endmacro %}

{# The barriers are for MySQL, whose DELETE may read its own table only through a stored subquery. #}
{% macro lost_classes(table, counts) -%}
DELETE FROM {{ table }}
WHERE part IN ('prior', 'offset') AND label NOT IN (
    SELECT r.label FROM (
        SELECT c.label FROM {{ counts }} AS c WHERE c.term IS NULL AND c.part IN ('class', 'all'){{ d.barrier() }}
    ) AS r
)
{%- endmacro %}

{# A category that only combinations read has no count of its own, but it has a spelling. #}
{% macro lost_aliases(table) -%}
DELETE FROM {{ table }}
WHERE part = 'alias' AND (term, {{ d.text_key("value" | sql) }}) IN (
    SELECT r.term, r.value_key FROM (
        SELECT a.term, {{ d.text_key("a.value" | sql) }} AS value_key
        FROM {{ table }} AS a
        WHERE a.part = 'alias'
        {% for part in ("count", "spelling") %}
            AND NOT EXISTS (
                SELECT 1 FROM {{ table }} AS c
                WHERE c.part = {{ part | text }} AND c.term = a.term
                    AND {{ d.indexed_text("c.value" | sql, "a.value" | sql) }}
            )
        {% endfor %}
        {{ d.barrier() }}
    ) AS r
)
{%- endmacro %}

{% macro old_header(table, keys) -%}
DELETE FROM {{ table }} WHERE part = 'model' AND feature IN ({{ dialect.texts(keys) }})
{%- endmacro %}

{% macro new_header(table, values) -%}
INSERT INTO {{ table }} (part, feature, value)
VALUES {% for key, x in values.items() %}{{ between(loop, ", ") }}('model', {{ key | text }}, {{ x }}){% endfor %}
{%- endmacro %}

{% macro in_turn(statements) %}
{% for statement in statements %}
{{ statement }};

{% endfor %}
{% endmacro %}
