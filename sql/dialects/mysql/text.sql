{# A list is a JSON array of tokens, none of which needs escaping, and two empty strings that stand for nothing. #}

{# MySQL's LOWER cuts a string short at either of the two letters that grow by a byte. #}
{% macro lower(text) -%}
LOWER(REPLACE(REPLACE({{ text }}, {{ "Ⱥ" | text }}, {{ "ⱥ" | text }}), {{ "Ⱦ" | text }}, {{ "ⱦ" | text }}))
{%- endmacro %}

{# In `replacement`, $1 is the first group. #}
{% macro substitute(text, pattern, replacement) -%}
REGEXP_REPLACE({{ text }}, {{ pattern | text }}, {{ replacement | text }})
{%- endmacro %}

{% macro tokens(text, rules) -%}
{% set alone = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}" ~ rules.emoji %}
{% set apart = "(" ~ rules.flag ~ "[" ~ alone ~ "])|[^\\x00-\\x7f" ~ unicode.WORD ~ alone ~ "]+" %}
{% set spaced = d.substitute(d.casefolded(text, rules, paired=true), apart, " $1 ") %}
{% set padded = d.concat(["' '" | sql, spaced, "' '" | sql]) %}
CONCAT('["', {{ d.substitute_ascii(padded, "[\\x00-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7f]+", '","') }}, '"]')
{%- endmacro %}

{# Each character gives way to the runs that it starts. Those that would pass the end are empty, and are removed. #}
{% macro character_runs(text, n, rules) -%}
{% set ahead %}{% for size in range(1, n + 1) %}(?=(.{{ "{%d}" | format(size) | sql }})?){% endfor %}.{% endset %}
{% set runs %}{% for size in range(1, n + 1) %}"${{ size }}",{% endfor %}{% endset %}
CONCAT('["",', REPLACE({{ d.substitute(d.marked(text, rules), ahead, runs) }}, '"",', {{ "" | text }}), '""]')
{%- endmacro %}

{# Each token is followed by the runs that it starts. Those that pass the end finish in a space, and are removed. #}
{% macro grams(list, n) -%}
{% set token = '"([^",]++)"' %}
{% set runs -%}
{% for size in range(1, n + 1) -%}
    {{ between(loop, ",") }}"{% for i in range(1, size + 1) %}{{ between(loop, " ") }}${{ i }}{% endfor %}"
{%- endfor %}
{%- endset %}
{{ d.substitute_ascii(d.substitute_ascii(list, token ~ "(?=" ~ ("(?:," ~ token ~ ")?") * (n - 1) ~ ")", runs),
    ',"[^",]*+(?<=[ ])"()', "$1") }}
{%- endmacro %}

{% macro json_items(list) -%}
JSON_TABLE({{ list }}, '$[*]' COLUMNS (token LONGTEXT CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }} PATH '$'))
{%- endmacro %}

{# The same, for a list that reads an outer row. JSON_TABLE cannot, from within a subquery of its argument. #}
{% macro items(list) -%}
(SELECT {{ list }} AS tokens) AS l CROSS JOIN {{ own.json_items("l.tokens" | sql) }}
{%- endmacro %}

{% macro distinct_items(list) -%}
(SELECT JSON_ARRAY_APPEND(JSON_KEYS(JSON_OBJECTAGG(j.token, 0)), '$', {{ "" | text }})
    FROM {{ own.json_items(list) }} AS j)
{%- endmacro %}

{% macro list_items(list) %}{{ list }}{% endmacro %}
{% macro list_length(list) %}(JSON_LENGTH({{ list }}) - 2){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}j.token FROM {{ relation }} AS r
    CROSS JOIN {{ own.json_items(list) }} AS j WHERE LENGTH(j.token) > 0
{%- endmacro %}

{# A sum of hashes, since GROUP_CONCAT cuts a long list short. #}
{% macro bag(list, stop_words) -%}
(SELECT SUM(CAST(CONV(LEFT({{ d.md5("t.token" | sql) }}, 15), 16, 10) AS UNSIGNED)) FROM {{ own.items(list) }} AS t
    {%- if stop_words %} WHERE t.token NOT IN ({{ dialect.texts(stop_words) }}){% endif %})
{%- endmacro %}
