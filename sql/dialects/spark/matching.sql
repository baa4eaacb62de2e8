{% macro is_decimal(x) %}{{ x }} RLIKE {{ own.pattern("^-?[0-9]*[.]?[0-9]+~z") }}{% endmacro %}

{# Spark writes a SELECT as one Java method, and the JVM never compiles one of over 8,000 bytes.
   An expression that is there twice is worked out once, in a method of its own. #}
{% macro compiled_apart(x) %}GREATEST({{ x }}, {{ x }}){% endmacro %}

{% macro translate(x, mapping, family) -%}
try_element_at(map(
    {%- for key, value in mapping.items() %}{{ between(loop, ", ") }}
    {{- key | text }}, {{ dialect.literal(value, family) }}{% endfor -%}
), {{ x }})
{%- endmacro %}

{% macro invisible(text) %}CAST(X{{ text.encode().hex() | text }} AS STRING){% endmacro %}
