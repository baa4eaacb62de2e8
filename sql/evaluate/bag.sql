{% macro bag(list, stop_words) %}{{ d.bag(list, stop_words) }}{% endmacro %}
