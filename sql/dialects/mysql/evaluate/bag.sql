{# sql/evaluate/bag.sql as a sum of hashes, since GROUP_CONCAT cuts a long list short. #}
{% macro bag(list, stop_words) -%}
(SELECT SUM(CAST(CONV(LEFT({{ d.md5("t.token" | sql) }}, 15), 16, 10) AS UNSIGNED)) FROM {{ d.items(list) }} AS t
    {%- if stop_words %} WHERE t.token NOT IN ({{ dialect.texts(stop_words) }}){% endif %})
{%- endmacro %}
