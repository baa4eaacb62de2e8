{# The binary collations know only the letters of Unicode 3. #}
{% macro lower(text) %}(LOWER({{ text }} COLLATE utf8mb4_uca1400_as_cs) COLLATE {{ dialect.collation }}){% endmacro %}

{% macro _with_groups(replacement) %}{{ dialect.string(replacement.replace("$", "\\")) }}{% endmacro %}
{% macro substitute(text, pattern, replacement) -%}
REGEXP_REPLACE({{ text }}, {{ own.regex(pattern) }}, {{ _with_groups(replacement) }})
{%- endmacro %}

{# On text, each match checks the UTF-8 of all that is left, which takes quadratic time. On bytes it does not. #}
{% macro substitute_ascii(text, pattern, replacement) -%}
{{ d.as_text("REGEXP_REPLACE(CAST(%s AS BINARY), %s, %s)" | safe | format(text, dialect.string("(?-Umsx)" ~ pattern),
    _with_groups(replacement))) }}
{%- endmacro %}

{% macro items(list) %}{{ own.json_items(list) }}{% endmacro %}

{# GROUP_CONCAT cuts what passes group_concat_max_len in silence. The closing bracket sorts last, so a cut list fails to
   parse. #}
{% macro distinct_items(list) -%}
(SELECT CONCAT('["",', GROUP_CONCAT(DISTINCT CONCAT(JSON_QUOTE(j.token), IF(LENGTH(j.token) > 0, ',', ']'))
    ORDER BY LENGTH(j.token) = 0 SEPARATOR ' '))
FROM {{ own.json_items(list) }} AS j HAVING COUNT(*) > 0)
{%- endmacro %}

{# MariaDB dumps a view that has JSON_TABLE with its database's name in every place, so a copy restored under another
   name would read the original. A view takes a list apart by marks instead. #}
{% macro term_list(term, document, in_view) -%}
{% set list = term.tokens(dialect, document, repeats=in_view) %}
{{ own.marked_list(list) if in_view else list }}
{%- endmacro %}
{% macro term_length(term, list, in_view) -%}
{% if in_view %}(SELECT COUNT(*) FROM {{ own.numbers("n", [0]) }} AS one {{ own.marked_items(list, term.distinct) }})
{%- else %}{{ d.list_length(list) }}{% endif %}
{%- endmacro %}
{# Without the barrier, a join on `token` may be tried for every combination of digits. #}
{% macro term_rows(term, relation, carry, list, in_view) -%}
{% if in_view %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}{{ own.marked_token(list) }} AS token
FROM {{ relation }} AS r {{ own.marked_items(list, term.distinct) }}{{ d.barrier() }}
{%- else %}{{ d.explode(relation, carry, list) }}{% endif %}
{%- endmacro %}

{# A list's bytes, with each item between the bytes 1 and 2, which JSON cannot hold. #}
{% macro marked_list(list) -%}
CAST({{ d.substitute_ascii(list, '("(?:[^"\\\\]++|\\\\.)*+"|[^][, ]++)', "\x01$1\x02") }} AS BINARY)
{%- endmacro %}

{# The joins that give a row for each item of a marked list. Its offset is counted digit by digit, which stops where
   the list ends. Reaching items by their index would take quadratic time. Dropping repeats beforehand takes JSON_TABLE,
   so `distinct` skips them here, at the cost of a search for each. #}
{% set _DIGITS = 7 %}
{% macro marked_items(list, distinct) -%}
{% for i in range(_DIGITS) %}
{% set step = 16 ** (_DIGITS - 1 - i) %}
STRAIGHT_JOIN {{ own.numbers("n", range(0, 16 * step, step)) }} AS d{{ i }} ON
    {% if not loop.last %}{{ _offset(i + 1) }} < LENGTH({{ list }})
    {% else %}SUBSTR({{ list }}, {{ _offset() }}, 1) = X'01' AND SUBSTR({{ list }}, {{ _offset() }}, 4) <> X'01222202'
    {% endif %}
{% endfor %}
{% if distinct %}
    AND IF(SUBSTR({{ list }}, {{ _offset() }}, 1) = X'01', LOCATE({{ _item(list) }}, {{ list }}), 0) = {{ _offset() }}
{% endif %}
{%- endmacro %}
{# The token in such a row. #}
{% macro marked_token(list) -%}
{% set json %}CONCAT('[', TRIM(X'01' FROM TRIM(X'02' FROM {{ _item(list) }})), ']'){% endset %}
{% set token %}JSON_VALUE({{ d.as_text(json) }}, '$[0]'){% endset %}
{{ d.as_text(token) }}
{%- endmacro %}
{% macro _offset(digits=_DIGITS) %}(1{% for i in range(digits) %} + d{{ i }}.n{% endfor %}){% endmacro %}
{% macro _item(list) -%}
SUBSTR({{ list }}, {{ _offset() }}, LOCATE(X'02', {{ list }}, {{ _offset() }}) - {{ _offset() }} + 1)
{%- endmacro %}
{% macro numbers(name, numbers) -%}
(WITH sqlnb_numbers ({{ name | sql }}) AS (VALUES ({{ numbers | join("), (") }})) SELECT * FROM sqlnb_numbers)
{%- endmacro %}
