{# The long shape within a row, as scalar subqueries. MariaDB dumps a view that has JSON_TABLE with its database's name
   in every place, so a copy restored under another name would read the original. #}
{% from "common/formulas.sql" import token_amount %}
{% from "score/values.sql" import bases, of_class, own_rows %}

{% macro _summed(model, values, value, amount=1, based=true) %}
JSON_MERGE_PRESERVE(JSON_ARRAY({{ amount }}), (SELECT JSON_ARRAY(
{% for field, k in model.columns.values() %}
    {{ between(loop, ", ") }}{{ of_class(field, k, based) }}
{% endfor %}
) FROM {{ values }} {{ own_rows(model, value) }}{% if based %}{{ bases(model) }}{% endif %}))
{%- endmacro %}

{% macro _numbers(name, numbers) -%}
(WITH sqlnb_numbers ({{ name | sql }}) AS (VALUES ({{ numbers | join("), (") }})) SELECT * FROM sqlnb_numbers)
{%- endmacro %}

{% macro sum_cells(model, alias, keys, cells) -%}
{% set value %}CASE c.term{% for term, key in keys.items() %} WHEN {{ term }} THEN {{ key.sql }}{% endfor %} END
{%- endset %}
{{ _summed(model, _numbers("term", keys) ~ " AS c", value) }}
{%- endmacro %}

{# A list's bytes, with each item between the bytes 1 and 2, which JSON cannot hold.
   Dropping repeats takes JSON_TABLE, so a view skips them later, at the cost of a search for each. #}
{% macro tokens(rows, term) -%}
{% set list = term.tokens(dialect, term.document(rows.features), repeats=rows.in_view) %}
CAST({{ d.substitute_ascii(list, '("(?:[^"\\\\]++|\\\\.)*+"|[^][, ]++)', "\x01$1\x02") }} AS BINARY)
{%- endmacro %}

{# A row for each item of a marked list, or each different one. Its offset is counted digit by digit, which stops
   where the list ends. Reaching items by their index would take quadratic time. #}
{% set _DIGITS = 7 %}
{% macro _offset(digits=_DIGITS) %}(1{% for i in range(digits) %} + d{{ i }}.n{% endfor %}){% endmacro %}
{% macro _item(list) -%}
SUBSTR({{ list }}, {{ _offset() }}, LOCATE(X'02', {{ list }}, {{ _offset() }}) - {{ _offset() }} + 1)
{%- endmacro %}
{% macro _items(term, list, distinct) -%}
{{ _numbers("term", [term]) }} AS c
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

{% macro sum_tokens(model, rows, alias, number, term, list) -%}
{% set items = _items(number, list, term.distinct and rows.in_view) %}
{% set json %}CONCAT('[', TRIM(X'01' FROM TRIM(X'02' FROM {{ _item(list) }})), ']'){% endset %}
{% set token %}JSON_VALUE({{ d.as_text(json) }}, '$[0]'){% endset %}
{% set amount = token_amount("(SELECT COUNT(*) FROM " ~ items ~ ")", term.length_power) %}
{{ _summed(model, items, d.as_text(token), amount, based=term.has_bases) }}
{%- endmacro %}
