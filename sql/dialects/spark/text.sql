{# LOWER alone would turn İ into two characters, and a final Σ into ς. #}
{% macro lower(text) %}lower(replace(replace({{ text }}, 'İ', 'i'), 'Σ', 'σ')){% endmacro %}

{% macro substitute(text, pattern, replacement) -%}
regexp_replace({{ text }}, {{ own.pattern(pattern.replace("\\", "~")) }}, {{ replacement | text }})
{%- endmacro %}

{# Hundreds of nested calls would overflow the parser's stack. Few strings hold any of the pairs. #}
{% macro replace_each(text, pairs) -%}
{% set listed = [] %}{% for old, new in pairs.items() %}{% do listed.append(old ~ "=" ~ new) %}{% endfor %}
transform(array({{ text }}), t -> CASE WHEN t RLIKE {{ "|".join(pairs) | text }}
    THEN aggregate(array({{ dialect.texts(listed) }}), t,
        (s, pair) -> replace(s, split_part(pair, '=', 1), split_part(pair, '=', 2)))
    ELSE t END)[0]
{%- endmacro %}

{% macro tokens(text, rules) -%}
{% set alone = "~p{IsHan}~p{IsHiragana}~p{IsKatakana}" ~ rules.emoji %}
{% set word = "(?:[a-z0-9]++|(?=[^~x00-~x7f])[" ~ unicode.WORD ~ "&&[^" ~ alone ~ "]])++" %}
{% set token = word ~ "|(?=[^~x00-~x7f])(?:" ~ rules.flag ~ "[" ~ alone ~ "])" %}
regexp_extract_all({{ d.casefolded(text, rules, paired=true) }}, {{ own.pattern(token.replace("\\", "~")) }}, 0)
{%- endmacro %}

{% macro character_runs(text, n, rules) -%}
transform(array({{ d.marked(text, rules) }}), m -> filter(flatten(transform(sequence(1, length(m)), i -> array(
    {%- for size in range(1, n + 1) %}{{ between(loop, ", ") }}CASE WHEN i + {{ size - 1 }} <= length(m)
        THEN substr(m, i, {{ size }}) END{% endfor -%}
))), run -> run IS NOT NULL))[0]
{%- endmacro %}

{# The outer lambda names the list, so that it is computed once. #}
{% macro grams(list, n) -%}
transform(array({{ list }}), t -> concat(t
    {%- for size in range(2, n + 1) %}, transform(slice(t, {{ size }}, size(t)),
        (word, i) -> concat_ws(' '{% for j in range(size) %}, t[i + {{ j }}]{% endfor %}))
    {%- endfor %}))[0]
{%- endmacro %}

{% macro distinct_items(list) %}array_distinct({{ list }}){% endmacro %}
{% macro list_length(list) %}array_size({{ list }}){% endmacro %}
{% macro list_items(list) %}array_compact(CAST({{ list }} AS ARRAY<STRING>)){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}explode({{ list }}) AS token FROM {{ relation }} AS r
{%- endmacro %}

{% macro bag(list, stop_words) -%}
array_sort({% if stop_words %}filter({{ list }}, token -> token NOT IN ({{ dialect.texts(stop_words) }}))
    {%- else %}{{ list }}{% endif %})
{%- endmacro %}
