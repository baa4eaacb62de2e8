{# The long shape for a view. MariaDB dumps a view that has JSON_TABLE with its database's name in every place,
   so a copy restored under another name would read the original. Here each row's sums are one JSON array. #}
{% from "score/long.sql" import matches, added %}

{% macro sums(values, value, model, fields, classes) %}
(SELECT JSON_ARRAY(
{% for field in fields %}{{ between(loop, ",") }}
    {% for k in range(classes) %}
    {{ between(loop, ", ") }}SUM(CASE WHEN COALESCE(b.k, e.k) = {{ k }} THEN {{ added(field) }} END)
    {% endfor %}
{% endfor %}
) {{ matches(values, model, value) }})
{%- endmacro %}

{% macro sum(name, position) %}CAST(JSON_VALUE(r.{{ name }}, '$[{{ position }}]') AS DOUBLE){% endmacro %}

{% macro _numbers(name, numbers) -%}
(WITH sqlnb_numbers ({{ name | sql }}) AS (VALUES ({{ numbers | join("), (") }})) SELECT * FROM sqlnb_numbers)
{%- endmacro %}

{% macro terms(numbers) %}{{ _numbers("term", numbers) }} AS c{% endmacro %}
{% macro cell(values) -%}
CASE c.term{% for term, x in values.items() %} WHEN {{ term }} THEN {{ x }}{% endfor %} END
{%- endmacro %}

{# A list's bytes, with each item between the bytes 1 and 2, which JSON cannot hold. #}
{% macro marked(list) -%}
CAST({{ d.substitute_ascii(list, '("(?:[^"\\\\]++|\\\\.)*+"|[^][, ]++)', "\x01$1\x02") }} AS BINARY)
{%- endmacro %}

{# A row for each item of a marked list, or each different one. Its offset is counted digit by digit, which stops
   where the list ends. Reaching items by their index would take quadratic time. #}
{% set _DIGITS = 7 %}
{% macro _offset(digits=_DIGITS) %}(1{% for i in range(digits) %} + d{{ i }}.n{% endfor %}){% endmacro %}
{% macro _item(list) -%}
SUBSTR({{ list }}, {{ _offset() }}, LOCATE(X'02', {{ list }}, {{ _offset() }}) - {{ _offset() }} + 1)
{%- endmacro %}
{% macro items(term, list, distinct) -%}
{{ terms([term]) }}
{% for i in range(_DIGITS) %}
{% set step = 16 ** (_DIGITS - 1 - i) %}
STRAIGHT_JOIN {{ _numbers("n", range(0, 16 * step, step)) }} AS d{{ i }} ON
    {% if not loop.last %}{{ _offset(i + 1) }} < LENGTH({{ list }})
    {% else %}SUBSTR({{ list }}, {{ _offset() }}, 1) = X'01' AND SUBSTR({{ list }}, {{ _offset() }}, 4) <> X'01222202'
    {% endif %}
{% endfor %}
{% if distinct %}
    AND IF(SUBSTR({{ list }}, {{ _offset() }}, 1) = X'01', LOCATE({{ _item(list) }}, {{ list }}), 0) = {{ _offset() }}
{% endif %}
{%- endmacro %}
{% macro token(list) -%}
{% set json %}CONCAT('[', TRIM(X'01' FROM TRIM(X'02' FROM {{ _item(list) }})), ']'){% endset %}
{% set value %}JSON_VALUE({{ d.as_text(json) }}, '$[0]'){% endset %}
{{ d.as_text(value) }}
{%- endmacro %}
{% macro length(term, list, distinct) %}(SELECT COUNT(*) FROM {{ items(term, list, distinct) }}){% endmacro %}
