{# Returns: value, label, n: the commonest tokens of `term` that were counted at least `least` times in one class,
   and of which that class has a share of at least `purity`. #}
{% set key = d.text_key("c.value" | sql) %}
{% set frequent %}
    SELECT MIN(c.value) AS value
    FROM {{ counts }} AS c
    WHERE c.part = 'count' AND c.term = {{ term }} AND c.n >= {{ least | double }}
    GROUP BY {{ key }}
{% endset %}
SELECT c.value, c.label, c.n
FROM (
    SELECT c.value, c.label, c.n, SUM(c.n) OVER (PARTITION BY {{ key }}) AS total
    FROM {{ counts }} AS c
    {{ d.keyed_join() }} {{ d.keyed("(" ~ d.many(frequent) ~ ")") }} AS f ON {{ d.same_text("f.value", "c.value") }}
    WHERE c.part = 'count' AND c.term = {{ term }}
) AS c
WHERE c.n >= {{ purity | double }} * c.total
ORDER BY c.n DESC, c.value ASC
LIMIT {{ limit }}
