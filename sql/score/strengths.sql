{# How much a value or a word speaks for the class that a row's reasons are for, and how a reason is worded.
   The row `r` has side<k>, which is 1 for that class. Its rivals' sides sum to -1. #}
{% from "score/values.sql" import added, bases, class_of, of_tokens as token_values, own_rows %}
{% from "score/wide.sql" import join %}
{% import "score/within_row.sql" as within_row %}

{# A weaker reason is only rounding. #}
{% macro weakest() %}{{ 1e-9 | double }}{% endmacro %}
{# What a factor of 0 takes away, which no sum of evidence makes up for. #}
{% macro _decisive() %}{{ 1e6 | double }}{% endmacro %}

{# `adds` has what is added to some of the model's columns, by name. #}
{% macro weighed(model, adds, row="r") -%}
{% set parts = [] %}
{% for name, (field, k) in model.columns.items() if name in adds %}
    {% set part %}{{ row | sql }}.side{{ k }} * ({{ adds[name] }})
    {%- if field == "zeros" %} * -{{ _decisive() }}{% endif %}{% endset %}
    {% do parts.append(part) %}
{% endfor %}
({{ d.sum_all(parts) }})
{%- endmacro %}

{# Each value has one row already. Grouping shows that to the planner. #}
{% macro effects_join(model, term, columns, key, alias) -%}
{% set value = ("w.code" if key.is_code else "w.value") | sql %}
{% set select %}
SELECT {{ value }} AS value{% for name in columns %}, MAX(w.{{ name }}) AS {{ name }}{% endfor %}

FROM sqlnb_effects AS w
WHERE w.term = {{ term }}
GROUP BY {{ value }}
{% endset %}
{{ join(d.many_in_view(select) if model.in_view else d.many(select, model.most_values(term)), alias, key) }}
{%- endmacro %}

{# WORDS, for all the rows at once. This is a SELECT of row_id, word and strength, for each of a row's known tokens. #}
{% macro of_tokens(wide, number, term, document) %}
{% set model, carry, adds = wide.model, ["row_id" | sql], {} %}
{% for k in range(model.labels | length) %}{% do carry.append(("side" ~ k) | sql) %}{% endfor %}
{% for name in wide.columns %}{% do adds.update({name: ("w." ~ name) | sql}) %}{% endfor %}
{% set lists -%}
(SELECT r.{{ carry | join(", r.") }}, {{ d.term_list(term, document, model.in_view) }} AS tokens
 FROM sqlnb_strengths AS r{{ d.barrier() }})
{%- endset %}
SELECT t.row_id, {{ d.as_text("t.value" | sql) }} AS word, SUM(t.amount * {{ weighed(model, adds, "t") }}) AS strength
FROM ({{ token_values(carry, number, term, "r.tokens" | sql, model.in_view, lists) }}) AS t
{{ d.keyed_join() }} {{ d.keyed("(" ~ wide.tokens(number) ~ ")") }} AS w ON {{ d.same_text("w.value", "t.value") }}
GROUP BY t.row_id, t.value
{% endmacro %}

{% macro _by_row(select, alias) %}
LEFT JOIN ({{ d.many(select) }}) AS {{ alias }} ON {{ alias }}.row_id = r.row_id
{% endmacro %}
{% macro total_join(tokens, alias) %}
{% set select %}SELECT t.row_id, SUM(t.strength) AS strength FROM ({{ tokens }}) AS t GROUP BY t.row_id{% endset %}
{{ _by_row(select, alias) }}
{% endmacro %}

{# Words that tie, to within rounding, are taken in the order of their code points. #}
{% macro _in_order(strength, word) -%}
{{ d.floor("%s / %s + 0.5" | format(strength, weakest()) | sql) }} DESC, {{ word }} ASC
{%- endmacro %}

{# The JOIN that brings each row word<i> and strength<i>, for so many of its best words. #}
{% macro words_join(tokens, count, alias) %}
{% set select %}
SELECT t.row_id
    {%- for i in range(count) %}{% for part in ["word", "strength"] | map("sql") %},
    MAX(CASE WHEN t.place = {{ i + 1 }} THEN t.{{ part }} END) AS {{ part }}{{ i }}
    {%- endfor %}{% endfor %}

FROM (
    SELECT t.*, ROW_NUMBER() OVER (PARTITION BY t.row_id ORDER BY {{ _in_order("t.strength" | sql, "t.word" | sql) }})
        AS place
    FROM ({{ tokens }}) AS t
    WHERE t.strength > {{ weakest() }}
) AS t
WHERE t.place <= {{ count }}
GROUP BY t.row_id
{% endset %}
{{ _by_row(select, alias) }}
{% endmacro %}

{# WITHIN A ROW, by the model table's index. This is the strength of the rows of evidence that were found. #}
{% macro _sum(model, based=true) -%}
SUM(CASE {{ class_of(based) }}
    {%- for k in range(model.labels | length) %} WHEN {{ k }} THEN r.side{{ k }}{% endfor %} END
    * ({{ added("evidence", based) }}
    {%- if model.spec.zeros %} - {{ _decisive() }} * ({{ added("zeros", based) }}){% endif %}))
{%- endmacro %}

{% macro of_value(model, term, value) -%}
(SELECT {{ _sum(model) }} FROM (SELECT {{ term }} AS term) AS c {{ own_rows(model, value) }}{{ bases(model) }})
{%- endmacro %}

{% macro _scaled(model, number, term, list) -%}
{% if term.length_power %} * {{ within_row.token_factor(model, number, term, list) }}{% endif %}
{%- endmacro %}
{% macro total_within_row(model, number, term, list) -%}
(SELECT {{ _sum(model, model.has_bases(term)) }} FROM {{ within_row.each_token(model, number, term, list) }})
{{- _scaled(model, number, term, list) }}
{%- endmacro %}

{# The `part`, word or strength, of the word that has this `place`, from 0. #}
{% macro word_within_row(model, number, term, list, place, part) -%}
{% set strength, word = _sum(model, model.has_bases(term)), d.as_text("e.value" | sql) %}
(
    SELECT {{ word if part == "word" else strength }}
    FROM {{ within_row.each_token(model, number, term, list) }}
    GROUP BY e.value
    HAVING {{ strength }} > {{ weakest() }}
    ORDER BY {{ _in_order(strength, word) }}
    LIMIT 1 OFFSET {{ place }}
){% if part != "word" %}{{ _scaled(model, number, term, list) }}{% endif %}
{%- endmacro %}

{% macro with_runs(word, runs) -%}
COALESCE({{ word }}, 0) + {{ d.greatest([d.sum_present(runs, false), 0 | double]) }}
{%- endmacro %}

{% macro cell_in_words(column, text, missing) -%}
{% set cell %}COALESCE({{ d.start_of(d.as_text(text), 100) }}, {{ missing | text }}){% endset %}
{{ d.concat([(column ~ " = ") | text, cell]) }}
{%- endmacro %}
{% macro word_in_words(column, word) %}{{ d.concat([(column ~ ": ") | text, word]) }}{% endmacro %}
