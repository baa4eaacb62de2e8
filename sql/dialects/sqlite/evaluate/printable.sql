{# sql/evaluate/printable.sql. Any column may hold a blob, whose cast to text may be no UTF-8, which Python refuses. #}
{% macro printable(x) %}CASE WHEN typeof({{ x }}) = 'blob' THEN hex({{ x }}) ELSE {{ x }} END{% endmacro %}
