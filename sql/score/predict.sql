{# Returns: one row for each input row: the `kept` columns, then what `output` names.
   The steps are sum.sql, softmax.sql and rank.sql. #}
{% from "common/formulas.sql" import reaches, unnormalised %}
{% set classes, zeros, top = range(labels | length), model.spec.zeros, output.predictions | length %}
{% set positive = none if decision.threshold is none else model.labels.index(decision.positive | string) %}
{% macro chosen(rank, results) -%}
CASE r.choice{{ rank }}{% for k in classes %} WHEN {{ k }} THEN {{ results[k] }}{% endfor %} END
{%- endmacro %}
{% include "score/sum.sql" %},
{% include "score/softmax.sql" %},
{% include "score/rank.sql" %}

SELECT {% for x in kept %}{{ x }}, {% endfor %}

{% for rank in range(1, top + 1) %}
    {% set likeliest = rank == 1 and not costs and positive is none %}
    {% set probability -%}
        {{ 1 if likeliest else chosen(rank, classes | map("each", unnormalised) | list) }} / r.total
    {%- endset %}
    {% if decision.min_probability %}
    CASE WHEN {{ reaches(probability, decision.min_probability) }} THEN {{ chosen(rank, labels) }} END
    {%- else %}
    {{ chosen(rank, labels) }}
    {%- endif %} AS {{ output.predictions[rank - 1] | name }},
    {{ probability }} AS {{ output.probabilities[rank - 1] | name }}{% if not loop.last %},{% endif %}

{% endfor %}
{% for name in output.proba %}
    , {{ unnormalised(loop.index0) }} / r.total AS {{ name | name }}
{% endfor %}
{% for name in output.scores %}
    , r.{{ ("score" if zeros else "evidence") | sql }}{{ loop.index0 }} AS {{ name | name }}
{% endfor %}
FROM sqlnb_rank{{ top }} AS r
{% if model.guard %}
WHERE {{ model.guard }}
{% endif %}
{% if rows.order %}
ORDER BY r.ordinal ASC
{% endif %}
