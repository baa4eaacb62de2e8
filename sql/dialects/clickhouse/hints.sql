{# A filter that is pushed down to a table has each column's expression written out in it, which takes exponential
   memory where steps build on each other. It does not pass a LIMIT. #}
{% macro barrier() %} LIMIT 9223372036854775807{% endmacro %}
{% macro view_barrier(classes) %}{% endmacro %}

{# 25.8 may crash as it gathers a join's input, if a column is a constant in only some of its blocks. #}
{% macro joinable(columns) -%}
SELECT {% for name in columns %}{{ between(loop, ", ") }}materialize(u.{{ name | sql }}) AS {{ name | sql }}{% endfor %}

FROM (
{{ caller() }}
) AS u
{%- endmacro %}
