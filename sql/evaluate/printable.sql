{# A cell of a column that no model need read, in a form that is safe to cast to text. #}
{% macro printable(x) %}{{ x }}{% endmacro %}
