{# As score/decide.sql, with a sigmoid for each label in place of the softmax. #}
{% from "common/formulas.sql" import of_each, reaches, tied_with %}
{% from "score/rank.sql" import of_choice, ranked %}
{% import "multilabel/labels.sql" as sets with context %}
{% set scores = [] %}{% for k in classes %}{% do scores.append(("r.evidence" ~ k) | sql) %}{% endfor %}
{% set ranks = [output.predictions | length - 1, 1] | max %}

{# `weakest` is the least score among the labels that are predicted, and NULL if none is. The probability is then that
   of the likeliest label's absence, whose log odds are `absent`. #}
{% macro steps() %}
{% set reached = [] %}
{% for x in scores %}
    {% set score %}CASE WHEN {{ x }} >= {{ sets.least }} THEN {{ x }} ELSE r.best END{% endset %}
    {% do reached.append(score) %}
{% endfor %}
{% if model.spec.zeros %}
sqlnb_possible AS (
    SELECT {% for name in carry %}r.{{ name }}, {% endfor %}
    {%- for k in classes %}{{ between(loop, ",") }}
        {{ sets.with_zeros(scores[k], ("r.zeros" ~ k) | sql) }} AS evidence{{ k }}
    {%- endfor %}

    FROM sqlnb_scores AS r{{ barrier }}
),
{% endif %}
sqlnb_best AS (
    SELECT
        r.*, {{ tied_with("r.best") }} AS tied, -r.best AS absent,
        CASE WHEN r.best >= {{ sets.least }} THEN {{ d.least(reached) }} WHEN {{ sets.never_empty() }} THEN r.best END
            AS weakest
    FROM (
        SELECT r.*, {{ d.greatest(scores) }} AS best
        FROM {{ ("sqlnb_possible" if model.spec.zeros else "sqlnb_scores") | sql }} AS r{{ barrier }}
    ) AS r{{ barrier }}
),
{% call(k, _) ranked("sqlnb_best", classes, ranks, carry + ["weakest" | sql, "absent" | sql], true, select, barrier) -%}
{{ scores[k] }}
{%- endcall %}
{% endmacro %}

{% macro _is_chosen(score, k) -%}
({{ score }} >= {{ sets.least }} OR (r.weakest < {{ sets.least }} AND r.choice1 = {{ k }}))
{%- endmacro %}

{% set items = model.labels | map("json_string") | list if sets.quotes else model.labels %}
{% set probability = sets.sigmoid("COALESCE(r.weakest, r.absent)" | sql) %}
{% set gathered = d.ranked_items(items, scores, _is_chosen, sets.rounded, sets.separator) %}
{% set results = {
    output.predictions[0]: sets.prediction(gathered, probability, as_text), output.probabilities[0]: probability
} %}
{% for name in output.predictions[1:] %}
    {% set probability, label = sets.sigmoid(of_choice(loop.index, scores)), of_choice(loop.index, labels) %}
    {% set prediction -%}
    {% if decision.min_probability %}CASE WHEN {{ reaches(probability, decision.min_probability) }} THEN {{ label }} END
    {%- else %}{{ label }}{% endif %}
    {%- endset %}
    {% do results.update({name: prediction, output.probabilities[loop.index]: probability}) %}
{% endfor %}
{% for name in output.proba %}{% do results.update({name: sets.sigmoid(scores[loop.index0])}) %}{% endfor %}
{% for name in output.scores %}{% do results.update({name: scores[loop.index0]}) %}{% endfor %}

{# Reasons are for one label against its rest: the `positive` one, or else the likeliest that is predicted. #}
{% macro rivals() %}{% endmacro %}
{% macro side(k) -%}
{% if decision.for_positive %}{{ 1 if model.labels[k] == decision.positive else 0 }}
{%- else %}CASE WHEN r.choice1 = {{ k }} AND r.weakest IS NOT NULL THEN 1 ELSE 0 END{% endif %}
{%- endmacro %}
