{# TRIM takes one string, not a set of characters. #}
{% macro trim_spaces(x) -%}
{% set space = "[" ~ dialect.spaces ~ "]" %}
REGEXP_REPLACE({{ x }}, {{ own.regex("^" ~ space ~ "+|(?<!" ~ space ~ ")" ~ space ~ "+$") }}, {{ "" | text }})
{%- endmacro %}
{% macro is_decimal(x) %}{{ x }} REGEXP {{ own.regex("^-?[0-9]*[.]?[0-9]+\\z") }}{% endmacro %}
