{# Returns: one row for each input row: the `kept` columns, then what `output` names.
   The steps are sum.sql, softmax.sql, rank.sql and, if there are any `reasons`, reasons.sql. #}
{% from "common/formulas.sql" import reaches, unnormalised %}
{% set classes, zeros, top = range(labels | length), model.spec.zeros, output.predictions | length %}
{% set positive = none if decision.positive is none else model.labels.index(decision.positive | string) %}
{% set by_score = not costs and decision.threshold is none %}
{# Of two classes, the runner-up is the other. #}
{% set ranks = [top, 2] | max if reasons and not decision.for_positive and classes | length > 2 else top %}
{% macro chosen(rank, results) -%}
CASE r.choice{{ rank }}{% for k in classes %} WHEN {{ k }} THEN {{ results[k] }}{% endfor %} END
{%- endmacro %}
{% set select %}SELECT {% if reasons and model.in_view %}{{ d.view_select() }}{% endif %}{% endset %}
{% set results = {} %}
{% for rank in range(1, top + 1) %}
    {% set probability -%}
        {{ 1 if rank == 1 and by_score else chosen(rank, classes | map("each", unnormalised) | list) }} / r.total
    {%- endset %}
    {% set prediction -%}
    {% if decision.min_probability -%}
        CASE WHEN {{ reaches(probability, decision.min_probability) }} THEN {{ chosen(rank, labels) }} END
    {%- else %}{{ chosen(rank, labels) }}{% endif %}
    {%- endset %}
    {% do results.update({output.predictions[rank - 1]: prediction, output.probabilities[rank - 1]: probability}) %}
{% endfor %}
{% for name in output.proba %}
    {% do results.update({name: (unnormalised(loop.index0) ~ " / r.total") | sql}) %}
{% endfor %}
{% for name in output.scores %}
    {% do results.update({name: (("r.score" if zeros else "r.evidence") ~ loop.index0) | sql}) %}
{% endfor %}
{% include "score/sum.sql" %},
{% include "score/softmax.sql" %},
{% include "score/rank.sql" %}
{% if reasons %}
{% from "score/strengths.sql" import weakest %}
{% set places = [reasons.count, reasons.candidates | length] | min %}
, {% include "score/reasons.sql" %}
{% endif %}

SELECT {% for x in kept %}{{ x }}, {% endfor %}

{% for name, x in results.items() %}
    {{ between(loop, ", ") }}{% if reasons %}r.result{{ loop.index0 }}{% else %}{{ x }}{% endif %} AS {{ name | name }}
{% endfor %}
{% for name in output.reasons %}
    {% set most = ("r.most" ~ loop.index) | sql %}
    {% set reason -%}
    CASE WHEN {{ most }} > {{ weakest() }}
        {%- if decision.min_probability and not decision.for_positive %} AND r.result0 IS NOT NULL{% endif %}

    THEN CASE {{ most }}
        {% for candidate in reasons.candidates %}
        WHEN r.candidate{{ loop.index0 }} THEN {{ candidate.text }}
        {% endfor %}
    END END
    {%- endset %}
    , {{ d.default_collation(d.as_text(reason if loop.index <= places else d.null(Family.TEXT))) }} AS {{ name | name }}
{% endfor %}
FROM {% if reasons %}sqlnb_reasons{{ places }}{% else %}sqlnb_rank{{ top }}{% endif %} AS r
{% if model.guard %}
WHERE {{ model.guard }}
{% endif %}
{% if rows.order %}
ORDER BY r.ordinal ASC
{% endif %}
