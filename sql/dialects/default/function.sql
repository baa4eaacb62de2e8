{# <model>_predict_row(jsonb). An engine has it only if it defines `find_function`. #}

{% macro find_function(name) %}{% endmacro %}
