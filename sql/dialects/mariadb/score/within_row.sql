{# Lookups within a row, as scalar subqueries over the marked lists of text.sql. #}
{% from "common/formulas.sql" import token_amount %}
{% from "score/values.sql" import added, bases, own_rows %}

{% macro of_cells(model, keys, cells) -%}
{% set value %}CASE c.term{% for term, key in keys.items() %} WHEN {{ term }} THEN {{ key.sql }}{% endfor %} END
{%- endset %}
{{ own.numbers("term", keys) }} AS c {{ own_rows(model, value) }}{{ bases(model) }}
{%- endmacro %}

{% macro tokens(model, rows, term) -%}
{{ own.marked_list(term.tokens(dialect, term.document(rows.features), repeats=model.in_view)) }}
{%- endmacro %}

{% macro _items(model, number, term, list) -%}
{{ own.numbers("term", [number]) }} AS c {{ own.marked_items(list, term.distinct and model.in_view) }}
{%- endmacro %}
{% macro each_token(model, number, term, list) -%}
{{ _items(model, number, term, list) }} {{ own_rows(model, own.marked_token(list)) }}
{%- if model.has_bases(term) %}{{ bases(model) }}{% endif %}
{%- endmacro %}
{% macro of_tokens(model, number, term, list) %}{{ each_token(model, number, term, list) }}{% endmacro %}
{% macro added_by_tokens(field, based) %}{{ added(field, based) }}{% endmacro %}
{% macro token_factor(model, number, term, list) -%}
{{ token_amount("(SELECT COUNT(*) FROM " ~ _items(model, number, term, list) ~ ")", term.length_power) }}
{%- endmacro %}

{% macro sum_of(found, field, k) %}SUM(CASE WHEN {{ found.k }} = {{ k }} THEN {{ found.adds[field] }} END){% endmacro %}

{# A JSON array of the factor, and then the sum for each column. #}
{% macro in_columns(model, found, alias) -%}
JSON_MERGE_PRESERVE(JSON_ARRAY({{ found.factor or 1 }}), (SELECT JSON_ARRAY(
{% for field, k in model.columns.values() %}
    {{ between(loop, ", ") }}{{ sum_of(found, field, k) }}
{% endfor %}
) FROM {{ found.rows }}))
{%- endmacro %}
