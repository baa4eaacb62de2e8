{# sql/evaluate/bag.sql without a subquery. #}
{% macro bag(list, stop_words) -%}
array_sort({% if stop_words %}filter({{ list }}, token -> token NOT IN ({{ dialect.texts(stop_words) }}))
    {%- else %}{{ list }}{% endif %})
{%- endmacro %}
