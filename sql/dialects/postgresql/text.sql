{# Nothing depends on the database's locale. ICU lower-cases one character at a time but for İ and Σ. #}
{% macro lower(text) -%}
(lower(replace(replace({{ text }}, 'İ', 'i'), 'Σ', 'σ') COLLATE "und-x-icu") COLLATE "C")
{%- endmacro %}
{% macro ascii_lower(text) %}lower({{ text }} COLLATE "C"){% endmacro %}
{% macro composed(text) %}normalize({{ text }}, NFC){% endmacro %}

{% macro substitute(text, pattern, replacement) -%}
regexp_replace({{ text }}, {{ unicode.u_escaped(pattern) | text }}, {{ replacement.replace("$", "\\") | text }}, 'g')
{%- endmacro %}

{% macro tokens(text, rules) -%}
{% set within, alone = dialect.token_characters %}
{% set apart = "(" ~ rules.flag ~ "[" ~ alone ~ rules.emoji ~ "])" %}
array_remove(CASE WHEN {{ d.is_ascii(text) }}
    THEN regexp_split_to_array({{ d.ascii_lower(text) }}, '[^a-z0-9]+')
    ELSE regexp_split_to_array(
        {{ d.substitute(d.casefolded(text, rules, paired=true), apart, " $1 ") }},
        {{ unicode.u_escaped("[^" ~ within ~ rules.emoji ~ "]+") | text }})
END, '')
{%- endmacro %}

{% macro character_runs(text, n, rules) -%}
ARRAY(
    SELECT substr(m.text, i, size)
    FROM (SELECT {{ d.marked(text, rules) }} AS text OFFSET 0) AS m, generate_series(1, {{ n }}) AS size,
        generate_series(1, length(m.text) - size + 1) AS i)
{%- endmacro %}

{% macro grams(list, n) -%}
(SELECT g.t
    {%- for size in range(2, n + 1) %} || ARRAY(
        SELECT u.t1{% for i in range(2, size + 1) %} || ' ' || u.t{{ i }}{% endfor %}

        FROM unnest(g.t{% for i in range(2, size + 1) %}, g.t[{{ i }}:]{% endfor %})
            AS u (t1{% for i in range(2, size + 1) %}, t{{ i }}{% endfor %})
        WHERE u.t{{ size }} IS NOT NULL)
    {%- endfor %} FROM (SELECT {{ list }} AS t OFFSET 0) AS g)
{%- endmacro %}

{% macro distinct_items(list) %}ARRAY(SELECT DISTINCT unnest({{ list }})){% endmacro %}
{% macro list_length(list) %}cardinality({{ list }}){% endmacro %}
{% macro list_items(list) -%}
ARRAY(SELECT u.t FROM unnest(CAST({{ list }} AS TEXT[]) COLLATE "C") AS u (t) WHERE u.t IS NOT NULL)
{%- endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest({{ list }}) AS token FROM {{ relation }} AS r
{%- endmacro %}

{% macro bag(list, stop_words) -%}
ARRAY(SELECT t.token FROM unnest({{ list }}) AS t (token)
    {%- if stop_words %} WHERE t.token NOT IN ({{ dialect.texts(stop_words) }}){% endif %} ORDER BY t.token)
{%- endmacro %}
