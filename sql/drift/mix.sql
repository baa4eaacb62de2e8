{# Returns: one row: each class's probability, summed over `predictions`, a SELECT from evaluate/predictions.sql. #}
SELECT
{% for k in range(classes) %}
    {# PostgreSQL raises where a product underflows. #}
    {{ between(loop, ", ") }}SUM(CASE WHEN r.p{{ k }} > {{ 1e-30 | double }} AND r.w > 0 THEN r.w * r.p{{ k }} END)
{% endfor %}
FROM ({{ predictions }}) AS r
