{# A small model's evidence as one string, so that its macro can hold it. #}

{% macro as_json(state, fields) %}
SELECT to_json({
    term: list(term), value: list(value), k: list(k)
    {%- for name in fields %}, {{ name | sql }}: list({{ name | sql }}){% endfor %}

})
FROM {{ state }}
WHERE part IN ('base', 'evidence')
{% endmacro %}

{% macro from_json(text, fields) %}
SELECT CASE WHEN value IS NULL THEN 'base' ELSE 'evidence' END AS part, *
FROM (
    SELECT unnest(j.term) AS term, unnest(j.value) COLLATE "binary" AS value, unnest(j.k) AS k
        {%- for name in fields %}, unnest(j.{{ name | sql }}) AS {{ name | sql }}{% endfor %}

    FROM (
        SELECT from_json(text, '{"term": ["BIGINT"], "value": ["VARCHAR"], "k": ["BIGINT"]
            {%- for name in fields %}, "{{ name | sql }}": ["DOUBLE"]{% endfor %}}') AS j
        FROM (SELECT {{ text | text }} AS text)
    )
)
{% endmacro %}
