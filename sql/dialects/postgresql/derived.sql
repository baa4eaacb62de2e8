{% macro matches(text, pattern) %}{{ text }} ~ {{ pattern | text }}{% endmacro %}
{% macro match_of(text, pattern) %}substring({{ text }} FROM {{ pattern | text }}){% endmacro %}

{# JSON writes a time in ISO 8601, whatever DateStyle says. #}
{% macro time_string(x) %}(to_jsonb({{ x }}) #>> '{}'){% endmacro %}

{% macro typed_time(x, type) -%}
CASE WHEN isfinite({{ x }})
    THEN {% if type.zoned %}{{ x }} AT TIME ZONE 'UTC'{% else %}CAST({{ x }} AS TIMESTAMP){% endif %} END
{%- endmacro %}

{# A cast of 31 April would raise, so the day is counted from the first of its month. #}
{% macro timestamp(day, clock, shift) -%}
{% set number %}CAST(SUBSTR({{ day }}, 9, 2) AS INTEGER){% endset %}
{% set date %}CAST(SUBSTR({{ day }}, 1, 8) || '01' AS DATE) + ({{ number }} - 1){% endset %}
CASE WHEN EXTRACT(DAY FROM {{ date }}) = {{ number }}
    THEN {{ date }} + CAST({{ clock }} AS TIME) - {{ shift }} * INTERVAL '1 minute' END
{%- endmacro %}
{% macro weekday(time) %}EXTRACT(ISODOW FROM {{ time }}){% endmacro %}

{# A column that is taken for text may be jsonb, in an exported SELECT. #}
{% macro json_document(x, type) -%}
{% if type.native == "jsonb" %}{{ x }}
{%- elif type.family == Family.OTHER and type.native != "json" %}{{ shared("to_jsonb(%s)" | safe | format(x)) }}
{%- else %}{{ shared(_parsed(d.json_mended(d.as_text(x)))) }}{% endif %}
{%- endmacro %}

{# A failed cast raises, and before version 16 nothing tests for JSON. So the text is checked in two steps.
   The pattern `members` is all of JSON's grammar but the pairing of brackets. Then the text is cut down to its
   brackets, colons and commas, and each pass takes out the innermost arrays and objects, until nothing is left.
   The last check is for a number with more digits than a numeric holds. #}
{% macro _parsed(text) -%}
{% set string = '"(?:[^"\\\\\\u0001-\\u001f]|\\\\["\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*"' %}
{% set number = "-?(?:0|[1-9][0-9]*)(?:[.][0-9]+)?(?:[eE][-+]?[0-9]{1,3})?" %}
{% set space = "[ \\t\\r\\n]" %}
{% set scalar = string ~ "|" ~ number ~ "|true|false|null|\\[_*]|[{]_*}" %}
{% set members = "^(?:(?:_*(?:\\[|(?:[{]_*)?" ~ string ~ "_*:))*_*(?:" ~ scalar ~ ")(?:_|]|})*,)+$" %}
{% set unquoted = d.substitute("j.text" | sql, '"(?:[^"\\\\]|\\\\.)*"', "") %}
{% set innermost = "\\[,*]|[{](?::(?:,:)*)?}" %}
(
    SELECT CASE WHEN NOT (j.text || ',') ~ {{ members.replace("_", space) | text }} THEN NULL
        WHEN {{ d.has_lone_surrogate("j.text" | sql) }} THEN NULL
        WHEN NOT EXISTS (
            WITH RECURSIVE pass (rest, depth) AS (
                SELECT translate({{ unquoted }}, E'0123456789 \t\r\n.-+Eaeflnrstu', ''), 0
                UNION ALL
                SELECT {{ d.substitute("rest" | sql, innermost, "") }}, depth + 1
                FROM pass WHERE depth < 100 AND rest ~ {{ innermost | text }}
            )
            SELECT FROM pass WHERE rest = ''
        ) THEN NULL
        WHEN octet_length(j.text) > 15000 AND j.text ~ '[0-9]{40}' AND {{ unquoted }} ~ '[0-9]{250}' THEN NULL
        ELSE CAST(j.text AS JSONB) END
    FROM (SELECT {{ text }} AS text OFFSET 0) AS j
)
{%- endmacro %}

{% macro json_member(parent, key) %}({{ parent }} -> {{ key | text }}){% endmacro %}
{% macro json_written(member) %}({{ member }} #>> '{}'){% endmacro %}

{# A cast to a double raises beyond its range. #}
{% macro _scalar(member) -%}
{% set text = d.json_written(member) %}
CASE WHEN jsonb_typeof({{ member }}) IN ('string', 'boolean') THEN {{ text }}
    WHEN jsonb_typeof({{ member }}) <> 'number' THEN NULL
    WHEN abs(CAST({{ member }} AS NUMERIC)) < 5e-324 THEN '0'
    WHEN abs(CAST({{ member }} AS NUMERIC)) < 1.797e308 THEN {{ d.json_number_text(text, d.as_double(member)) }} END
{%- endmacro %}

{% macro json_scalar(parent, key) %}{{ _scalar(d.json_member(parent, key)) }}{% endmacro %}

{% macro json_list(parent, key) -%}
array_remove(array_remove(ARRAY(
    SELECT {{ _scalar("item" | sql) }}
    FROM jsonb_path_query({{ d.json_member(parent, key) }}, 'strict $[*]', '{}', true) AS item), NULL), '')
{%- endmacro %}

{% macro bucket(x, cuts) %}width_bucket({{ x }}, ARRAY[{{ cuts | map("double") | join }}]){% endmacro %}
