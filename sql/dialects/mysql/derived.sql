{% macro matches(text, pattern) %}{{ text }} REGEXP {{ d.regex(pattern) }}{% endmacro %}
{% macro match_of(text, pattern) %}REGEXP_SUBSTR({{ text }}, {{ d.regex(pattern) }}){% endmacro %}

{# Under a strict sql_mode a cast of 31 April is an error, so the day is counted from the first of its month. #}
{% macro timestamp(day, clock, shift) -%}
{% set number %}CAST(SUBSTR({{ day }}, 9, 2) AS SIGNED){% endset %}
{% set time %}CAST(CONCAT(SUBSTR({{ day }}, 1, 8), '01 ', {{ clock }}) AS DATETIME)
    + INTERVAL ({{ number }} - 1) DAY{% endset %}
CASE WHEN DAYOFMONTH({{ time }}) = {{ number }} THEN {{ time }} - INTERVAL ({{ shift }}) MINUTE END
{%- endmacro %}

{# A zero date has no parts. #}
{% macro time_part(time, part) -%}
{% if part == "weekday" %}(WEEKDAY({{ time }}) + 1)
{%- else %}EXTRACT({{ part | upper | sql }} FROM {{ time }} + INTERVAL 0 SECOND){% endif %}
{%- endmacro %}

{% macro json_document(x, type) %}CASE WHEN JSON_VALID({{ d.as_text(x) }}) THEN {{ d.as_text(x) }} END{% endmacro %}

{% macro _member(document, path) %}{{ d.json_call("JSON_EXTRACT", document, path) }}{% endmacro %}

{% macro json_scalar(document, path) -%}
CASE WHEN JSON_TYPE({{ _member(document, path) }}) NOT IN ('OBJECT', 'ARRAY', 'NULL')
    THEN JSON_UNQUOTE({{ _member(document, path) }}) END
{%- endmacro %}

{# With the two empty strings that every list has. #}
{% macro json_list(document, path) -%}
CASE WHEN JSON_TYPE({{ _member(document, path) }}) = 'ARRAY'
    THEN JSON_MERGE_PRESERVE({{ _member(document, path) }}, '["", ""]') ELSE '["", ""]' END
{%- endmacro %}

{% macro bucket(x, cuts) %}INTERVAL({{ x }}, {{ cuts | map("double") | join }}){% endmacro %}
