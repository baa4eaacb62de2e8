{# sql/evaluate/bag.sql as a sum of hashes, which needs no subquery and no sort. #}
{% macro bag(list, stop_words) -%}
list_sum([hash(token) FOR token IN {{ list }}
    {%- if stop_words %} IF token NOT IN ({{ dialect.texts(stop_words) }}){% endif %}])
{%- endmacro %}
