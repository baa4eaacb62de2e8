{% macro tokens(text) -%}
{% set alone = "\\p{Han}\\p{Hiragana}\\p{Katakana}" | sql -%}
regexp_extract_all(lower({{ text }}), '[{{ alone }}]|(?:[^\P{L}{{ alone }}]|[^\P{M}{{ alone }}]|[^\P{N}{{ alone }}])+')
{%- endmacro %}

{% macro pieces(text) %}string_split(replace({{ text }}, chr(10), ' '), ' '){% endmacro %}

{# Zipping shifted copies takes linear time; indexing the list inside a lambda would copy it for each item. #}
{% macro grams(list, n) -%}
list_transform([{{ list }}], lambda t: list_concat(t
    {%- for size in range(2, n + 1) %}, list_transform(list_zip(t{% for i in range(2, size + 1) %}, t[{{ i }}:]{% endfor %}, true),
        lambda g: g[1]{% for i in range(2, size + 1) %} || ' ' || g[{{ i }}]{% endfor %})
    {%- endfor %}))[1]
{%- endmacro %}

{% macro distinct_items(list) %}list_distinct({{ list }}){% endmacro %}
{% macro list_length(list) %}len({{ list }}){% endmacro %}
{% macro list_items(list) %}list_filter(CAST({{ list }} AS VARCHAR[]), lambda t: t IS NOT NULL){% endmacro %}
{% macro items(list) %}(SELECT unnest({{ list }}) AS token){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest({{ list }}) COLLATE "binary" AS token FROM {{ relation }} AS r
{%- endmacro %}
