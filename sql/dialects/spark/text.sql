{# LOWER alone would turn İ into two characters, and a final Σ into ς. #}
{% macro tokens(text) -%}
{% set alone = "~p{IsHan}~p{IsHiragana}~p{IsKatakana}" -%}
regexp_extract_all(lower(replace(replace({{ text }}, 'İ', 'i'), 'Σ', 'σ')), {{ d.pattern("(?:[a-z0-9]++|(?=[^~x00-~x7f])[~p{L}~p{M}~p{N}&&[^" ~ alone ~ "]])++|(?=[^~x00-~x7f])[" ~ alone ~ "]") }}, 0)
{%- endmacro %}

{# The outer lambda names the list, so that it is computed once. #}
{% macro grams(list, n) -%}
transform(array({{ list }}), t -> concat(t
    {%- for size in range(2, n + 1) %}, transform(slice(t, {{ size }}, size(t)), (word, i) -> concat_ws(' '{% for j in range(size) %}, t[i + {{ j }}]{% endfor %}))
    {%- endfor %}))[0]
{%- endmacro %}

{% macro distinct_items(list) %}array_distinct({{ list }}){% endmacro %}
{% macro list_length(list) %}array_size({{ list }}){% endmacro %}
{% macro list_items(list) %}array_compact(CAST({{ list }} AS ARRAY<STRING>)){% endmacro %}
{% macro items(list) %}(SELECT explode({{ list }}) AS token){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}explode({{ list }}) AS token FROM {{ relation }} AS r
{%- endmacro %}
