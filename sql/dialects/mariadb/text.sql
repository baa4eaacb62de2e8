{# The binary collations know only the letters of Unicode 3. #}
{% macro lower(text) %}(LOWER({{ text }} COLLATE utf8mb4_uca1400_as_cs) COLLATE {{ dialect.collation }}){% endmacro %}

{% macro _with_groups(replacement) %}{{ dialect.string(replacement.replace("$", "\\")) }}{% endmacro %}
{% macro substitute(text, pattern, replacement) -%}
REGEXP_REPLACE({{ text }}, {{ d.regex(pattern) }}, {{ _with_groups(replacement) }})
{%- endmacro %}

{# On text, each match checks the UTF-8 of all that is left, which takes quadratic time. On bytes it does not. #}
{% macro substitute_ascii(text, pattern, replacement) -%}
{{ d.as_text("REGEXP_REPLACE(CAST(%s AS BINARY), %s, %s)" | safe | format(text, dialect.string("(?-Umsx)" ~ pattern),
    _with_groups(replacement))) }}
{%- endmacro %}

{% macro items(list) %}{{ d.json_items(list) }}{% endmacro %}

{# GROUP_CONCAT cuts what passes group_concat_max_len in silence. The closing bracket sorts last, so a cut list fails to
   parse. #}
{% macro distinct_items(list) -%}
(SELECT CONCAT('["",', GROUP_CONCAT(DISTINCT CONCAT(JSON_QUOTE(j.token), IF(LENGTH(j.token) > 0, ',', ']'))
    ORDER BY LENGTH(j.token) = 0 SEPARATOR ' '))
FROM {{ d.json_items(list) }} AS j HAVING COUNT(*) > 0)
{%- endmacro %}
