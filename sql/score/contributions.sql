{# SELECTs of what adds to each class's score: the carried columns, term, k, value, contribution, zeros.
   They read `model`, and the Values of sqlnb/method/scoring/values.py. #}
{% from "common/formulas.sql" import stored_density %}
{% set evidence = model.relation if model.indexed else d.keyed(model.relation) %}
{% macro carried(names) %}{% for name in names %}c.{{ name }}, {% endfor %}{% endmacro %}
{% macro same(alias) -%}
{% set column = (alias ~ ".value") | sql %}
{{ d.indexed_text(column, "c.value" | sql) if model.indexed else d.same_text(column, "c.value") }}
{%- endmacro %}

{% macro of_prior(carry) %}
    SELECT {{ carried(carry) }}e.term AS term, e.k AS k, {{ d.null(Family.TEXT) }} AS value,
        e.evidence AS contribution, e.zeros AS zeros
    FROM sqlnb_rows AS c
    JOIN {{ evidence }} AS e ON e.part = 'constant' AND e.term = 0
{% endmacro %}

{% macro of_values(some) %}
{% for select in some.constants %}
    {{ between(loop, "UNION ALL ") }}SELECT
        {{ carried(some.carry) }}e.term AS term, e.k, c.value,
        COALESCE({{ stored_density(model, "c.amount" | sql) }}, e.evidence) AS contribution,
        e.zeros
    FROM ({{ select }}) AS c
    {{ d.ordered_join() }} {{ evidence }} AS e ON e.part = 'constant' AND e.term = c.term
    WHERE c.amount IS NOT NULL
{% endfor %}
{% for select in some.keyed %}
    {% if some.constants or not loop.first %}UNION ALL {% endif %}SELECT
        {{ carried(some.carry) }}c.term AS term, b.k AS k, c.value AS value,
        c.amount * (v.shared + b.evidence + COALESCE(e.evidence, 0)) AS contribution,
        c.amount * (b.zeros + COALESCE(e.zeros, 0)) AS zeros
    FROM ({{ select }}) AS c
    {{ d.ordered_join() }} {{ evidence }} AS v
        ON v.part = 'count' AND v.shared IS NOT NULL AND v.term = c.term AND {{ same("v") }}
    {{ d.ordered_join() }} {{ evidence }} AS b ON b.part = 'base' AND b.term = c.term
    LEFT JOIN {{ evidence }} AS e ON e.part = 'count' AND e.k = b.k AND e.term = c.term AND {{ same("e") }}
    WHERE c.amount IS NOT NULL
{% endfor %}
{% endmacro %}

{% macro with_prior(some) %}
{{ of_prior(some.carry) }}
{% if some.constants or some.keyed %}
    UNION ALL
{{ of_values(some) }}
{% endif %}
{% endmacro %}
