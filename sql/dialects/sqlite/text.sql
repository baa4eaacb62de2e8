{% macro characters(text) %}LENGTH({{ text }}){% endmacro %}

{# These functions are sqlnb/core/tokens.py itself, which composes accents where the rules say so. #}
{% macro _flags(rules) %}{{ rules | map("int") | join }}{% endmacro %}
{% macro tokens(text, rules) %}sqlnb_tokens({{ text }}, {{ _flags(rules) }}){% endmacro %}
{% macro character_runs(text, n, rules) %}sqlnb_character_runs({{ text }}, {{ n }}, {{ _flags(rules) }}){% endmacro %}
{% macro grams(list, n) %}sqlnb_grams({{ list }}, {{ n }}){% endmacro %}
{% macro distinct_items(list) -%}
(SELECT json_group_array(DISTINCT j.value) FROM json_each({{ list }}) AS j)
{%- endmacro %}
{% macro list_length(list) %}json_array_length({{ list }}){% endmacro %}
{% macro list_items(list) %}{{ list }}{% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}CAST(j.value AS TEXT) AS token FROM {{ relation }} AS r
    CROSS JOIN json_each({{ list }}) AS j
{%- endmacro %}

{% macro bag(list, stop_words) -%}
(SELECT json_group_array(t.value) FROM (
    SELECT j.value FROM json_each({{ list }}) AS j
    {%- if stop_words %} WHERE j.value NOT IN ({{ dialect.texts(stop_words) }}){% endif %} ORDER BY j.value
) AS t)
{%- endmacro %}

{% macro is_html(text) %}CASE WHEN INSTR({{ text }}, '<') THEN sqlnb_is_html({{ text }}) ELSE 0 END{% endmacro %}
{% macro without_markup(cell) -%}
{{ shared("sqlnb_without_markup(%s)" | safe | format(cell)) }}
{%- endmacro %}
