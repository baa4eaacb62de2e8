{# MariaDB, where it differs from mysql.sql. #}

{% macro md5(x) %}MD5({{ x }}){% endmacro %}
{% macro shortest(x) %}{{ d.as_text(x) }}{% endmacro %}

{# A derived table takes no list of column names. #}
{% macro values(names, rows) %}(WITH sqlnb_values ({{ names }}) AS (VALUES {{ rows }}) SELECT * FROM sqlnb_values) AS v{% endmacro %}

{# Only a recursive CTE is computed once. Any other is run anew in each place that reads it. #}
{% macro with_once() %}WITH RECURSIVE{% endmacro %}
{% macro once(select, name) %}SELECT * FROM ({{ select }}) AS r UNION ALL SELECT * FROM {{ name | sql }} WHERE 1 = 0{% endmacro %}

{# With the keyed relation first, the join would have no index, and there are no hash joins by default. #}
{% macro keyed_join() %}STRAIGHT_JOIN{% endmacro %}

{# ---- Text ---- #}

{# The binary collations know only the letters of Unicode 3. #}
{% macro lower(text) %}(LOWER({{ text }} COLLATE utf8mb4_uca1400_as_cs) COLLATE {{ dialect.collation }}){% endmacro %}

{% macro _with_groups(replacement) %}{{ dialect.string(replacement.replace("$", "\\")) }}{% endmacro %}
{% macro substitute(text, pattern, replacement) %}REGEXP_REPLACE({{ text }}, {{ pattern | text }}, {{ _with_groups(replacement) }}){% endmacro %}

{# On text, each match checks the UTF-8 of all that is left, which takes quadratic time. On bytes it does not. #}
{% macro substitute_ascii(text, pattern, replacement) -%}
{{ d.as_text("REGEXP_REPLACE(CAST(%s AS BINARY), %s, %s)" | safe | format(text, dialect.string(pattern), _with_groups(replacement))) }}
{%- endmacro %}

{% macro items(list) %}{{ d.json_items(list) }}{% endmacro %}

{# GROUP_CONCAT cuts what passes group_concat_max_len in silence. The closing bracket sorts last, so a cut list fails to parse. #}
{% macro distinct_items(list) -%}
(SELECT CONCAT('["",', GROUP_CONCAT(DISTINCT CONCAT('"', j.token, IF(LENGTH(j.token) > 0, '",', '"]')) ORDER BY 1 DESC SEPARATOR ' '))
FROM {{ d.json_items(list) }} AS j HAVING COUNT(*) > 0)
{%- endmacro %}

{# There is no LATERAL, but JSON_TABLE may read the row, and so unpack a subquery's sums. #}
{% macro lateral(sums, rows, alias) -%}
LEFT JOIN JSON_TABLE((SELECT JSON_ARRAY({{ sums.values() | join }}) FROM {{ rows }}), '$' COLUMNS (
    {% for name in sums %}{{ between(loop, ", ") }}{{ name }} DOUBLE PATH '$[{{ loop.index0 }}]'{% endfor %}

)) AS {{ alias }} ON 1 = 1
{%- endmacro %}
