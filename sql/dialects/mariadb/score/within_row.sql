{# The long shape within a row, as scalar subqueries over the marked lists of text.sql. #}
{% from "common/formulas.sql" import token_amount %}
{% from "score/values.sql" import bases, of_class, own_rows %}

{% macro _summed(model, values, value, amount=1, based=true) %}
JSON_MERGE_PRESERVE(JSON_ARRAY({{ amount }}), (SELECT JSON_ARRAY(
{% for field, k in model.columns.values() %}
    {{ between(loop, ", ") }}{{ of_class(field, k, based) }}
{% endfor %}
) FROM {{ values }} {{ own_rows(model, value) }}{% if based %}{{ bases(model) }}{% endif %}))
{%- endmacro %}

{% macro sum_cells(model, alias, keys, cells) -%}
{% set value %}CASE c.term{% for term, key in keys.items() %} WHEN {{ term }} THEN {{ key.sql }}{% endfor %} END
{%- endset %}
{{ _summed(model, own.numbers("term", keys) ~ " AS c", value) }}
{%- endmacro %}

{% macro tokens(model, rows, term) -%}
{{ own.marked_list(term.tokens(dialect, term.document(rows.features), repeats=model.in_view)) }}
{%- endmacro %}

{% macro sum_tokens(model, rows, alias, number, term, list) -%}
{% set items = own.numbers("term", [number]) ~ " AS c " ~ own.marked_items(list, term.distinct and model.in_view) %}
{% set amount = token_amount("(SELECT COUNT(*) FROM " ~ items ~ ")", term.length_power) %}
{{ _summed(model, items, own.marked_token(list), amount, based=term.has_bases) }}
{%- endmacro %}
