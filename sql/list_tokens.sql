{# What sum_tokens.sql does, with no join to the tokens and no GROUP BY, so that a filter on the rows spares the others' work.
   The vocabulary is one row of lists, in which each row looks up its own tokens. #}
{% from "formulas.sql" import token_amount %}

{% macro join(lookup, columns, alias) %}CROSS JOIN ({{ d.as_lists(lookup, columns) }}) AS {{ alias }}{% endmacro %}

{% macro sum(tokens, alias, column, length_power) -%}
{{ d.sum_at(column, d.places(tokens, alias)) }}{% if length_power %} * {{ token_amount(d.list_length(tokens), length_power) }}{% endif %}
{%- endmacro %}
