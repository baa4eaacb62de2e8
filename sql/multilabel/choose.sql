{# As score/choose.sql, with a sigmoid for each label. The last step has `labels` and `weakest`, the log odds of the
   prediction's probability, and for each rank `choice<rank>` and `probability<rank>`. #}
{% from "score/choose.sql" import first_with, next_choice, ranked_columns %}
{% import "multilabel/labels.sql" as sets with context %}

{% macro _score(sums) -%}
{{ sets.with_zeros(sums.evidence, sums.zeros) if "zeros" in sums else sums.evidence }}
{%- endmacro %}
{% macro _order(sums) %}{{ sets.rounded(_score(sums)) }} DESC, s.k ASC{% endmacro %}

{% macro steps(sums, row, decision, costs, top) %}
{% set row, score = row | sql, _score(sums) %}
{% set best %}MAX({{ score }}){% endset %}
{% set steps = [{"best" | sql: best}, {"class1" | sql: first_with(score, row ~ ".best")}] %}
{% set is_chosen -%}
({{ score }} >= {{ sets.least }} OR (s.k = {{ row }}.class1 AND {{ row }}.best < {{ sets.least }}
    AND {{ sets.never_empty() }}))
{%- endset %}
{% set item %}CASE WHEN {{ is_chosen }} THEN {{ sets.item("s.label" | sql) }} END{% endset %}
{% set weakest %}COALESCE(MIN(CASE WHEN {{ is_chosen }} THEN {{ score }} END), -{{ best }}){% endset %}
{% set results = {"labels" | sql: d.gathered(item, _order(sums), sets.separator), "weakest" | sql: weakest} %}
{% for rank in range(1, top) %}
    {% if rank > 1 %}{% do next_choice(steps, score, row, rank) %}{% endif %}
    {% set is_ranked %}s.k = {{ row }}.class{{ rank }}{% endset %}
    {% set number %}COALESCE(MAX(CASE WHEN {{ is_ranked }} THEN s.k END), -1){% endset %}
    {% set probability %}MAX(CASE WHEN {{ is_ranked }} THEN {{ sets.sigmoid(score) }} END){% endset %}
    {% do results.update({("choice" ~ rank) | sql: number, ("probability" ~ rank) | sql: probability}) %}
{% endfor %}
{{ caller(steps, results, sets.sigmoid(score)) }}
{% endmacro %}

{% macro in_order(rows, sums) %}{{ d.in_order(rows, _order(sums)) }}{% endmacro %}

{% macro result_columns(model, kept, output, label_type, decision) %}
{% set probability = sets.sigmoid(caller("weakest")) %}
{% for x in kept %}{{ x }}, {% endfor %}
{{ sets.prediction(caller("labels"), probability, as_text) }} AS {{ output.predictions[0] | name }},
{{ probability }} AS {{ output.probabilities[0] | name }}
{% for prediction in output.predictions[1:] %}
    {% set names = [prediction, output.probabilities[loop.index]] %}
, {{ ranked_columns(
    model, caller("choice" ~ loop.index), caller("probability" ~ loop.index), label_type, decision, names) }}
{% endfor %}
{% endmacro %}
