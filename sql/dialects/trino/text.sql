{% macro characters(text) %}length({{ text }}){% endmacro %}
{% macro composed(text) %}normalize({{ text }}, NFC){% endmacro %}

{# A pattern in which $ is the very end, as on the other engines. #}
{% macro pattern(written) %}{{ written.replace("$", "\\z") | text }}{% endmacro %}

{% macro substitute(text, pattern, replacement) -%}
regexp_replace({{ text }}, {{ own.pattern(pattern) }}, {{ replacement | text }})
{%- endmacro %}

{# Few strings hold any of the pairs, so one search spares most of them all the replacing. #}
{% macro replace_each(text, pairs) -%}
{% set listed = [] %}{% for old, new in pairs.items() %}{% do listed.append(old ~ "=" ~ new) %}{% endfor %}
transform(ARRAY[{{ text }}], t -> CASE WHEN regexp_like(t, {{ "|".join(pairs) | text }})
    THEN reduce({{ dialect.array(listed, Family.TEXT) }}, CAST(t AS VARCHAR),
        (s, pair) -> replace(s, split_part(pair, '=', 1), split_part(pair, '=', 2)), s -> s)
    ELSE t END)[1]
{%- endmacro %}

{# Its patterns fail on a count that is followed by a class of scripts, so a flag's two letters are written out. #}
{% macro tokens(text, rules) -%}
{% set alone, flag = unicode.ALONE ~ rules.emoji, ("[" ~ unicode.REGIONAL ~ "]") * 2 ~ "|" if rules.flag else "" %}
CASE WHEN {{ d.is_ascii(text) }} THEN regexp_extract_all(lower({{ d.as_text(text) }}), '[a-z0-9]+')
    ELSE regexp_extract_all({{ d.casefolded(text, rules, paired=true) }},
        {{ (flag ~ "[" ~ alone ~ "]|[" ~ unicode.WORD ~ "&&[^" ~ alone ~ "]]+") | text }}) END
{%- endmacro %}

{% macro character_runs(text, n, rules) -%}
{{ d.grams("regexp_extract_all(%s, '(?s).')" | safe | format(d.marked(text, rules)), n, "") }}
{%- endmacro %}

{# For a list that is too short, `ngrams` gives the whole of it. #}
{% macro grams(list, n, separator=" ") -%}
transform(ARRAY[{{ list }}], t -> t
    {%- for size in range(2, n + 1) %} || CASE WHEN cardinality(t) >= {{ size }}
        THEN transform(ngrams(t, {{ size }}), gram -> array_join(gram, {{ separator | text }})) ELSE ARRAY[] END
    {%- endfor %})[1]
{%- endmacro %}

{% macro distinct_items(list) %}array_distinct({{ list }}){% endmacro %}
{% macro list_length(list) %}cardinality({{ list }}){% endmacro %}
{% macro list_items(list) %}filter(CAST({{ list }} AS ARRAY(VARCHAR)), item -> item IS NOT NULL){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}u.token
FROM {{ relation }} AS r CROSS JOIN UNNEST({{ list }}) AS u (token)
{%- endmacro %}

{% macro bag(list, stop_words) -%}
json_format(CAST(array_sort(
    {%- if stop_words %}filter({{ list }}, token -> token NOT IN ({{ dialect.texts(stop_words) }}))
    {%- else %}{{ list }}{% endif %}) AS JSON))
{%- endmacro %}
