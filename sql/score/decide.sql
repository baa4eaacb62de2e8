{# From a row's scores to its `results`, by name. `steps` is more of a WITH clause, which ends in sqlnb_rank<ranks>.
   A class's merit is its score or, with `costs`, minus the expected cost. With a `threshold`, the `positive` class is
   the first choice from that probability up, and never below it. #}
{% from "common/formulas.sql" import impossible, of_each, reaches, unnormalised %}
{% from "score/rank.sql" import of_choice, ranked %}
{% set zeros, top = model.spec.zeros, output.predictions | length %}
{% set positive = none if decision.positive is none else model.labels.index(decision.positive | string) %}
{% set by_score = not costs and decision.threshold is none %}
{# Of two classes, the runner-up is the other. #}
{% set ranks = [top, 2] | max if reasons and not decision.for_positive and classes | length > 2 else top %}

{% macro steps() %}
{% set passed = carry + ["best" | sql, "total" | sql] %}
{% for k in classes if zeros %}{% do passed.append(("score" ~ k) | sql) %}{% endfor %}
{% with zeros = zeros %}{% include "score/softmax.sql" %}{% endwith %},
{% call(k, rank) ranked("sqlnb_softmax", classes, ranks, passed, by_score, select, barrier) -%}
{% if costs -%}
({{ unnormalised(k) }}
{%- for actual, extra in costs.get(model.labels[k], {}).items() %}
 - {{ extra | double }} * {{ unnormalised(model.labels.index(actual)) }}
{%- endfor %})
    / r.total
{%- elif k == positive and rank == 1 and not by_score -%}
CASE WHEN {{ reaches(unnormalised(k) ~ " / r.total" | sql, decision.threshold) }}
THEN -2 ELSE 2 END * {{ impossible() }}
{%- else -%}
r.evidence{{ k }}
{%- endif %}
{%- endcall %}
{% endmacro %}

{% set results = {} %}
{% for rank in range(1, top + 1) %}
    {% set probability -%}
        {{ 1 if rank == 1 and by_score else of_choice(rank, classes | map("each", unnormalised) | list) }} / r.total
    {%- endset %}
    {% set prediction -%}
    {% if decision.min_probability -%}
        CASE WHEN {{ reaches(probability, decision.min_probability) }} THEN {{ of_choice(rank, labels) }} END
    {%- else %}{{ of_choice(rank, labels) }}{% endif %}
    {%- endset %}
    {% do results.update({output.predictions[rank - 1]: prediction, output.probabilities[rank - 1]: probability}) %}
{% endfor %}
{% for name in output.proba %}
    {% do results.update({name: (unnormalised(loop.index0) ~ " / r.total") | sql}) %}
{% endfor %}
{% for name in output.scores %}
    {% do results.update({name: (("r.score" if zeros else "r.evidence") ~ loop.index0) | sql}) %}
{% endfor %}

{# Reasons are for the prediction against the runner-up, or for the `positive` class against all the others, each by
   its probability. `rivals` is a SELECT of the ranked rows with what `side` then reads, if it needs more. #}
{% set others = classes | reject("eq", positive) | list if decision.for_positive else [] %}
{% macro _as_rival(k) -%}
{% set behind %}r.evidence{{ k }} - r.best_rival{% endset %}
CASE WHEN {{ behind }} > -40 THEN {{ d.exp(behind) }} ELSE 0 END
{%- endmacro %}
{% macro rivals() -%}
{% if others | length > 1 %}
    {{ select }}r.*, {{ d.sum_all(others | map("each", _as_rival) | list) }} AS rivals
    FROM (
        {{ select }}r.*, {{ of_each(d.greatest, "r.evidence", others) }} AS best_rival
        FROM sqlnb_rank{{ ranks }} AS r{{ barrier }}
    ) AS r{{ barrier }}
{% endif %}
{%- endmacro %}
{% macro side(k) -%}
{% if not decision.for_positive -%}
CASE WHEN r.choice1 = {{ k }} THEN 1
    {%- if classes | length > 2 %} WHEN r.choice2 <> {{ k }} THEN 0{% endif %} ELSE -1 END
{%- elif k == positive %}1
{%- elif others | length > 1 %}-{{ _as_rival(k) }} / r.rivals
{%- else %}-1{% endif %}
{%- endmacro %}
