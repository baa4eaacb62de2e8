{# TRIM takes one string, not a set of characters. #}
{% macro trim_spaces(x) -%}
REGEXP_REPLACE({{ x }}, {{ ("^[" ~ dialect.spaces ~ "]+|[" ~ dialect.spaces ~ "]+$") | text }}, {{ "" | text }})
{%- endmacro %}
{% macro is_decimal(x) %}{{ x }} REGEXP {{ "^-*[0-9]*[.]?[0-9]+$" | text }}{% endmacro %}
