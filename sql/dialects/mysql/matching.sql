{# TRIM takes one string, not a set of characters. #}
{% macro trim_spaces(x) -%}
REGEXP_REPLACE({{ x }}, {{ d.regex("^[" ~ dialect.spaces ~ "]+|[" ~ dialect.spaces ~ "]+$") }}, {{ "" | text }})
{%- endmacro %}
{% macro is_decimal(x) %}{{ x }} REGEXP {{ d.regex("^-?[0-9]*[.]?[0-9]+\\z") }}{% endmacro %}
