{# Returns: one row: the weighted sum of each of the columns `proba` of `predictions`, which also has the weight w. #}
SELECT
{% for name in proba %}
    {# PostgreSQL raises where a product underflows. #}
    {{ between(loop, ", ") }}SUM(
        CASE WHEN r.{{ name | name }} > {{ 1e-30 | double }} AND r.w > 0 THEN r.w * r.{{ name | name }} END)
{% endfor %}
FROM ({{ predictions }}) AS r
