{# A term's evidence as a map, from each value's key to a list with one number for each of the score's columns. #}
{% from "common/formulas.sql" import token_amount %}
{% from "score/wide.sql" import key_of %}

{# sqlnb_maps: one row, with a map for each of the terms in `keys`. #}
{% macro of_terms(keys, columns) %}
{% set numbers = [] %}{% for name in columns %}{% do numbers.append(("w." ~ name) | sql) %}{% endfor %}
SELECT
{% for term, key in keys.items() %}
    {{ between(loop, ", ") }}map_agg(CASE WHEN w.term = {{ term }} THEN {{ key_of("w.value" | sql, key) }} END,
        w.numbers)
        AS term{{ term }}
{% endfor %}
FROM (SELECT w.term, w.value, {{ own.array_of(numbers) }} AS numbers FROM sqlnb_wide AS w) AS w
{% endmacro %}
{% macro join() %}CROSS JOIN sqlnb_maps AS maps{% endmacro %}

{% macro written(numbers, family) -%}
{{ dialect.from_json(numbers, "MAP(" ~ dialect.type(family) ~ ", ARRAY(DOUBLE))") }}
{%- endmacro %}

{# The lists of a row's tokens, and the sum of one place in those. #}
{% macro each(map, tokens) %}transform({{ tokens }}, token -> element_at({{ map }}, token)){% endmacro %}
{% macro sum(lists, place, tokens, length_power) -%}
reduce({{ lists }}, 0e0, (total, numbers) -> total + COALESCE(numbers[{{ place }}], 0), total -> total)
    * {{ token_amount(d.list_length(tokens), length_power) }}
{%- endmacro %}

{# The planner puts a column's expression in its place, unless the column is read twice. #}
{% macro not_inlined(name) %}IF(r.{{ name }} IS NULL, 0e0, r.{{ name }}){% endmacro %}
