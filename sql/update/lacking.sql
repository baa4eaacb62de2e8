{# Returns: term, n: how much of the `model`'s counts is not among the `batch`'s. A NULL term is the classes' rows. #}
{% macro signed(counts, sign) %}
    SELECT c.term, c.value, c.label, {{ sign }} * c.n AS n FROM {{ counts }} AS c
    WHERE c.part IN ('class', 'all', 'count'){% if every_row %} AND c.label = {{ every_row | text }}{% endif %}

{% endmacro %}
SELECT c.term, SUM(c.n) AS n
FROM (
    SELECT c.term, SUM(c.n) AS n
    FROM ({{ signed(model, 1) }} UNION ALL {{ signed(batch, -1) }}) AS c
    GROUP BY c.term, c.value, c.label
) AS c
WHERE c.n > 0
GROUP BY c.term
