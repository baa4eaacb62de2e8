{# SQLite's own parser reads ISO 8601, but for an offset without a colon. It would also read 31 April, and a bare
   number. #}
{% macro as_time(x, type) -%}
{% set text %}CASE
    WHEN {{ x }} GLOB '*:*[-+][0-9][0-9]' THEN {{ x }} || ':00'
    WHEN {{ x }} GLOB '*:*[-+][0-9][0-9][0-9][0-9]'
        THEN SUBSTR({{ x }}, 1, LENGTH({{ x }}) - 2) || ':' || SUBSTR({{ x }}, -2)
    ELSE {{ x }} END{% endset %}
CASE WHEN {{ x }} GLOB '[1-9]???-??-??*' AND date(SUBSTR({{ x }}, 1, 10), '+0 days') = SUBSTR({{ x }}, 1, 10)
    THEN {{ text }}
    WHEN {{ x }} GLOB '??:??*' THEN '2001-01-02 ' || {{ text }} END
{%- endmacro %}

{% macro in_iso(x, notation, steps) %}sqlnb_in_iso({{ d.as_text(x) }}, {{ notation | text }}){% endmacro %}

{% macro time_part(time, part) -%}
{% if part == "weekday" %}((strftime('%w', {{ time }}) + 6) % 7 + 1)
{%- else %}CAST(strftime({{ {"hour": "%H", "day": "%d", "month": "%m"}[part] | text }},
    {{ time }}) AS INTEGER){% endif %}
{%- endmacro %}

{% macro json_document(x, type) %}CASE WHEN json_valid({{ x }}) THEN {{ x }} END{% endmacro %}

{# These nest no deeper than they must, as SQLite's parser has a small stack. #}
{% macro json_scalar(document, path) -%}
CASE {{ d.json_call("json_type", document, path) }}
    WHEN 'object' THEN NULL WHEN 'array' THEN NULL WHEN 'true' THEN 'true' WHEN 'false' THEN 'false'
    ELSE {{ d.json_call("json_extract", document, path) }} || '' END
{%- endmacro %}

{% macro json_number(document, path) -%}
{% set member = d.json_call("json_extract", document, path) %}
CASE WHEN {{ d.json_call("json_type", document, path) }} NOT IN ('true', 'false')
    AND CAST({{ member }} AS NUMERIC) = {{ member }}
    THEN {{ member }} + 0.0 END
{%- endmacro %}

{% macro json_list(document, path) -%}
(
    SELECT json_group_array(CASE WHEN item.type IN ('true', 'false') THEN item.type ELSE item.atom || '' END)
    FROM json_each(CASE WHEN {{ d.json_call("json_type", document, path) }} = 'array'
        THEN {{ d.json_call("json_extract", document, path) }} END) AS item
    WHERE item.atom <> ''
)
{%- endmacro %}

{% macro bucket(x, cuts) -%}
(SELECT {% for cut in cuts %}{{ between(loop, " + ") }}(v >= {{ cut | double }}){% endfor %} FROM (SELECT {{ x }} AS v))
{%- endmacro %}
