{# A filter that is pushed down to a table has each column's expression written out in it, which takes exponential
   memory where steps build on each other. It does not pass a LIMIT. #}
{% macro barrier() %} LIMIT 9223372036854775807{% endmacro %}
{% macro view_barrier(classes) %}{% endmacro %}
