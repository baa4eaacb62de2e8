{# A small model's evidence, and the spellings of the features in `spelled`, as one string that its macro can hold. #}

{% macro _fields(model, spelled) -%}
{% set names = ["term", "value", "k", "shared"] + model.fields | list + (["normalised"] if spelled else []) %}
{{ caller(names | map("sql") | list) }}
{%- endmacro %}

{% macro as_json(model, spelled) %}
{% call(fields) _fields(model, spelled) %}
SELECT to_json({ {% for name in fields %}{{ between(loop, ", ") }}{{ name }}: list({{ name }}){% endfor %} })
FROM {{ model.relation }}
WHERE (part IN ('base', 'count') AND evidence IS NOT NULL)
{% if spelled %}
    OR (normalised IS NOT NULL AND term IN ({{ spelled | join }}))
{% endif %}
{% endcall %}
{% endmacro %}

{% macro from_json(model, spelled, text) %}
{% set types = {"term": "BIGINT", "k": "BIGINT", "value": "VARCHAR", "normalised": "VARCHAR"} %}
{% call(fields) _fields(model, spelled) %}
SELECT CASE WHEN value IS NULL THEN 'base' WHEN evidence IS NULL THEN 'spelling' ELSE 'count' END AS part, *
FROM (
    SELECT
    {% for name in fields %}
        {{ between(loop, ", ") }}unnest(j.{{ name }}){% if types.get(name) == "VARCHAR" %} COLLATE "binary"{% endif %}
            AS {{ name }}
    {% endfor %}
    FROM (
        SELECT from_json(text, '{ {% for name in fields %}{{ between(loop, ", ") -}}
            "{{ name }}": ["{{ types.get(name, "DOUBLE") | sql }}"]{% endfor %} }') AS j
        FROM (SELECT {{ text | text }} AS text)
    )
)
{% endcall %}
{% endmacro %}
