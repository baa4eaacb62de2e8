{% macro matches(text, pattern) %}{{ text }} REGEXP {{ own.regex(pattern) }}{% endmacro %}
{% macro match_of(text, pattern) %}REGEXP_SUBSTR({{ text }}, {{ own.regex(pattern) }}){% endmacro %}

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

{% macro json_document(x, type) -%}
{% set text = d.json_mended(d.as_text(x)) %}
{{ shared("CASE WHEN JSON_VALID(%s) THEN CAST(%s AS JSON) END" | safe | format(text, text)) }}
{%- endmacro %}

{% macro json_path(key) %}{{ ('$."' ~ key ~ '"') | text }}{% endmacro %}
{% macro json_member(parent, key) %}JSON_EXTRACT({{ parent }}, {{ own.json_path(key) }}){% endmacro %}
{% macro json_written(member) %}JSON_UNQUOTE({{ member }}){% endmacro %}

{# MariaDB's parser takes a number beyond 1e308, whose cast is an error under a strict sql_mode. #}
{% macro _scalar(member) -%}
{% set text = d.as_text(member) %}
CASE WHEN JSON_TYPE({{ member }}) IN ('STRING', 'BOOLEAN') THEN {{ d.as_text(d.json_written(member)) }}
    WHEN ({{ d.text_as_double(text) }}) IS NOT NULL THEN {{ d.json_number_text(text, d.as_double(text)) }} END
{%- endmacro %}

{% macro json_scalar(parent, key) %}{{ _scalar(d.json_member(parent, key)) }}{% endmacro %}

{# With the two empty strings that every list has. #}
{% macro json_list(parent, key) -%}
{% set scalar = _scalar("j.item" | sql) %}
(
    SELECT JSON_MERGE_PRESERVE(COALESCE(JSON_ARRAYAGG({{ scalar }}), JSON_ARRAY()), '["", ""]')
    FROM JSON_TABLE({{ d.json_member(parent, key) }}, '$[*]' COLUMNS (item JSON PATH '$')) AS j
    WHERE LENGTH({{ scalar }}) > 0
)
{%- endmacro %}

{% macro bucket(x, cuts) %}INTERVAL({{ x }}, {{ cuts | map("double") | join }}){% endmacro %}
