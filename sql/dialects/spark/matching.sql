{% macro is_decimal(x) %}{{ x }} RLIKE '^-*[0-9]*[.]?[0-9]+$'{% endmacro %}

{% macro translate(x, mapping, family) -%}
try_element_at(map(
    {%- for key, value in mapping.items() %}{{ between(loop, ", ") }}
    {{- key | text }}, {{ dialect.literal(value, family) }}{% endfor -%}
), {{ x }})
{%- endmacro %}

{% macro invisible(text) %}CAST(X{{ text.encode().hex() | text }} AS STRING){% endmacro %}
