{# One value that is equal where two lists hold the same tokens in any order, but for the `stop_words`. #}
{% macro bag(list, stop_words) -%}
ARRAY(SELECT t.token FROM {{ d.items(list) }} AS t
    {%- if stop_words %} WHERE t.token NOT IN ({{ dialect.texts(stop_words) }}){% endif %} ORDER BY t.token)
{%- endmacro %}
