{% macro matches(text, pattern) %}{{ text }} ~ {{ pattern | text }}{% endmacro %}
{% macro match_of(text, pattern) %}substring({{ text }} FROM {{ pattern | text }}){% endmacro %}

{# JSON writes a time in ISO 8601, whatever DateStyle says. #}
{% macro time_string(x) %}(to_jsonb({{ x }}) #>> '{}'){% endmacro %}

{% macro as_time(x, type) -%}
{% if type.dated %}CASE WHEN isfinite({{ x }})
    THEN {% if type.zoned %}{{ x }} AT TIME ZONE 'UTC'{% else %}CAST({{ x }} AS TIMESTAMP){% endif %} END
{%- else %}{{ d.text_as_time(d.time_string(x)) }}{% endif %}
{%- endmacro %}

{# A cast of 31 April would raise, so the day is counted from the first of its month. #}
{% macro timestamp(day, clock, shift) -%}
{% set number %}CAST(SUBSTR({{ day }}, 9, 2) AS INTEGER){% endset %}
{% set date %}CAST(SUBSTR({{ day }}, 1, 8) || '01' AS DATE) + ({{ number }} - 1){% endset %}
CASE WHEN EXTRACT(DAY FROM {{ date }}) = {{ number }}
    THEN {{ date }} + CAST({{ clock }} AS TIME) - {{ shift }} * INTERVAL '1 minute' END
{%- endmacro %}

{# A failed cast raises, and before version 16 nothing tests for JSON. The pattern is all of JSON's grammar but the
   pairing of brackets. A column that is taken for text may be jsonb, in an exported SELECT. #}
{% macro json_document(x, type) -%}
{% if type.family == Family.OTHER and type.native != "json" %}to_jsonb({{ x }})
{%- else %}
{% set string = '"(?:[^"\\\\\\u0001-\\u001f]|\\\\["\\\\/bfnrt]|\\\\u(?!0000)[0-9a-fA-F]{4})*"' %}
{% set number = "-?(?:0|[1-9][0-9]*)(?:[.][0-9]+)?(?:[eE][-+]?[0-9]{1,3})?" %}
{% set scalar = string ~ "|" ~ number ~ "|true|false|null|\\[\\s*]|[{]\\s*}" %}
{% set members = "^\\s*[{](?:(?:\\s*(?:" ~ string ~ "\\s*:|[[{]))*\\s*(?:" ~ scalar ~ ")(?:\\s|]|})*,)+$" %}
{% set text = d.as_text(x) %}
CASE WHEN rtrim({{ text }}, E' \t\r\n') LIKE '%}' AND ({{ text }} || ',') ~ {{ members | text }}
    THEN CAST({{ text }} AS JSONB) END
{%- endif %}
{%- endmacro %}

{% macro _path(path, rest) %}{{ ("strict " ~ path.plain ~ rest) | text }}{% endmacro %}
{% set _scalar = ' ? (@.type() != "object" && @.type() != "array")' %}

{% macro json_scalar(document, path) -%}
(jsonb_path_query_first({{ document }}, {{ _path(path, _scalar) }}, '{}', true) #>> '{}')
{%- endmacro %}

{% macro json_list(document, path) -%}
ARRAY(
    SELECT item #>> '{}' FROM jsonb_path_query({{ document }}, {{ _path(path, "[*]" ~ _scalar) }}, '{}', true) AS item
    WHERE item #>> '{}' <> '')
{%- endmacro %}

{% macro bucket(x, cuts) %}width_bucket({{ x }}, ARRAY[{{ cuts | map("double") | join }}]){% endmacro %}
