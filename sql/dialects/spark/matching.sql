{% macro is_decimal(x) %}{{ x }} RLIKE '^-*[0-9]*[.]?[0-9]+$'{% endmacro %}

{% macro translate(x, mapping) -%}
try_element_at(map(
    {%- for key, value in mapping.items() %}{{ between(loop, ", ") }}{{ key | text }}, {{ value | text }}{% endfor -%}
), {{ x }})
{%- endmacro %}

{% macro invisible(text) %}CAST(X{{ text.encode().hex() | text }} AS STRING){% endmacro %}
