{% macro composed(text) %}nfc_normalize({{ text }}){% endmacro %}

{% macro substitute(text, pattern, replacement) -%}
regexp_replace({{ text }}, {{ pattern | text }}, {{ replacement.replace("$", "\\") | text }}, 'g')
{%- endmacro %}

{# Few strings hold any of the pairs, so one search spares most of them all the replacing. #}
{% macro replace_each(text, pairs) -%}
{% set listed = [] %}{% for old, new in pairs.items() %}{% do listed.append(old ~ "=" ~ new) %}{% endfor %}
list_transform([{{ text }}], lambda t: CASE WHEN regexp_matches(t, {{ "|".join(pairs) | text }})
    THEN list_reduce(string_split({{ " ".join(listed) | text }}, ' '),
        lambda s, pair: replace(s, split_part(pair, '=', 1), split_part(pair, '=', 2)), t)
    ELSE t END)[1]
{%- endmacro %}

{% macro tokens(text, rules) -%}
{% set alone = unicode.ALONE ~ rules.emoji %}
{% set word = "[^\\P{L}%s]|[^\\P{M}%s]|[^\\P{N}%s]".replace("%s", unicode.ALONE) %}
regexp_extract_all({{ d.casefolded(text, rules, paired=true) }},
    {{ (rules.flag ~ "[" ~ alone ~ "]|(?:" ~ word ~ ")+") | text }})
{%- endmacro %}

{# Beyond ASCII each substr would scan the string from its start, so shifted copies of its characters are zipped. #}
{% macro character_runs(text, n, rules) -%}
list_transform([{{ d.marked(text, rules) }}], lambda m: CASE WHEN {{ d.is_ascii("m" | sql) }}
    THEN list_concat(string_split(m, '')
        {%- for size in range(2, n + 1) %},
        [substr(m, i, {{ size }}) FOR i IN range(1, strlen(m) - {{ size - 2 }})]{% endfor %})
    WHEN m IS NOT NULL THEN {{ d.grams("string_split(m, '')" | sql, n, "") }} END)[1]
{%- endmacro %}

{% macro words(text) %}string_split(replace({{ text }}, chr(10), ' '), ' '){% endmacro %}

{# Zipping shifted copies takes linear time; indexing the list inside a lambda would copy it for each item. #}
{% macro grams(list, n, separator=" ") -%}
list_transform([{{ list }}], lambda t: list_concat(t
    {%- for size in range(2, n + 1) %}, list_transform(
        list_zip(t{% for i in range(2, size + 1) %}, t[{{ i }}:]{% endfor %}, true),
        lambda g: g[1]{% for i in range(2, size + 1) %} ||{% if separator %} {{ separator | text }} ||{% endif %}
            g[{{ i }}]{% endfor %})
    {%- endfor %}))[1]
{%- endmacro %}

{% macro distinct_items(list) %}list_distinct({{ list }}){% endmacro %}
{% macro list_length(list) %}len({{ list }}){% endmacro %}
{% macro list_items(list) %}list_filter(CAST({{ list }} AS VARCHAR[]), lambda t: t IS NOT NULL){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest({{ list }}) COLLATE "binary" AS token FROM {{ relation }} AS r
{%- endmacro %}

{# DuckDB holds the tokens of 2,048 rows at once. Each such chunk comes 32 times here, with a 32nd of its documents.
   A WHERE in place of the CASE would not do, since the rows that pass it are gathered into full chunks again. #}
{% macro in_slices(relation, name) -%}
(
    SELECT r.* EXCLUDE (slice) REPLACE (CASE WHEN r.slice = s.slice THEN r.{{ name }} END AS {{ name }})
    FROM (SELECT r.*, hash(r.{{ name }}) % 32 AS slice FROM {{ relation }} AS r) AS r, range(32) AS s(slice)
)
{%- endmacro %}

{# A sum of hashes, which needs no subquery and no sort. #}
{% macro bag(list, stop_words) -%}
list_sum([hash(token) FOR token IN {{ list }}
    {%- if stop_words %} IF token NOT IN ({{ dialect.texts(stop_words) }}){% endif %}])
{%- endmacro %}
