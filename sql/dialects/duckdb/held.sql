{# A small model's evidence, and the spellings of the features in `spelled`, as one string that its macro can hold. #}

{% macro as_json(model, spelled) %}
SELECT to_json({
    term: list(term), value: list(value), k: list(k){% if spelled %}, known: list(known){% endif %}
    {%- for name in model.fields | map("sql") %}, {{ name }}: list({{ name }}){% endfor %}

})
FROM {{ model.relation }}
WHERE part IN ('base', 'evidence'){% if spelled %} OR (part = 'spelling' AND term IN ({{ spelled | join }})){% endif %}
{% endmacro %}

{% macro from_json(model, spelled, text) %}
SELECT CASE WHEN value IS NULL THEN 'base' WHEN evidence IS NULL THEN 'spelling' ELSE 'evidence' END AS part, *
FROM (
    SELECT unnest(j.term) AS term, unnest(j.value) COLLATE "binary" AS value, unnest(j.k) AS k
        {%- if spelled %}, unnest(j.known) COLLATE "binary" AS known{% endif %}
        {%- for name in model.fields | map("sql") %}, unnest(j.{{ name }}) AS {{ name }}{% endfor %}

    FROM (
        SELECT from_json(text, '{"term": ["BIGINT"], "value": ["VARCHAR"], "k": ["BIGINT"], "known": ["VARCHAR"]
            {%- for name in model.fields | map("sql") %}, "{{ name }}": ["DOUBLE"]{% endfor %}}') AS j
        FROM (SELECT {{ text | text }} AS text)
    )
)
{% endmacro %}
