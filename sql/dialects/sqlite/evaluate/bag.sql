{# sql/evaluate/bag.sql for a JSON array. #}
{% macro bag(list, stop_words) -%}
(SELECT json_group_array(t.value) FROM (
    SELECT j.value FROM json_each({{ list }}) AS j
    {%- if stop_words %} WHERE j.value NOT IN ({{ dialect.texts(stop_words) }}){% endif %} ORDER BY j.value
) AS t)
{%- endmacro %}
