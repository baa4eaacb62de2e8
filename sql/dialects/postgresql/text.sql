{# Nothing depends on the database's locale. ICU lower-cases one character at a time but for İ and Σ. #}
{% macro tokens(text) -%}
{% set within, alone = dialect.token_characters %}
array_remove(CASE WHEN octet_length({{ text }}) = length({{ text }})
    THEN regexp_split_to_array(lower({{ text }} COLLATE "C"), '[^a-z0-9]+')
    ELSE regexp_split_to_array(regexp_replace(
        lower(replace(replace({{ text }}, 'İ', 'i'), 'Σ', 'σ') COLLATE "und-x-icu") COLLATE "C",
        {{ ("[" ~ alone ~ "]") | text }}, {{ " \\& " | text }}, 'g'), {{ ("[^" ~ within ~ "]+") | text }})
END, '')
{%- endmacro %}

{% macro grams(list, n) -%}
(SELECT g.t
    {%- for size in range(2, n + 1) %} || ARRAY(
        SELECT u.t1{% for i in range(2, size + 1) %} || ' ' || u.t{{ i }}{% endfor %}

        FROM unnest(g.t{% for i in range(2, size + 1) %}, g.t[{{ i }}:]{% endfor %}) AS u (t1{% for i in range(2, size + 1) %}, t{{ i }}{% endfor %})
        WHERE u.t{{ size }} IS NOT NULL)
    {%- endfor %} FROM (SELECT {{ list }} AS t OFFSET 0) AS g)
{%- endmacro %}

{% macro distinct_items(list) %}ARRAY(SELECT DISTINCT unnest({{ list }})){% endmacro %}
{% macro list_length(list) %}cardinality({{ list }}){% endmacro %}
{% macro list_items(list) %}ARRAY(SELECT u.t FROM unnest(CAST({{ list }} AS TEXT[]) COLLATE "C") AS u (t) WHERE u.t IS NOT NULL){% endmacro %}
{% macro items(list) %}(SELECT unnest({{ list }}) AS token){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest({{ list }}) AS token FROM {{ relation }} AS r
{%- endmacro %}
