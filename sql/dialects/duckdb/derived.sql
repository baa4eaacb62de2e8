{% macro matches(text, pattern) %}regexp_matches({{ text }}, {{ pattern | text }}){% endmacro %}
{% macro match_of(text, pattern) %}regexp_extract({{ text }}, {{ pattern | text }}){% endmacro %}

{# Trimming takes longer than parsing the time, and few cells need it. #}
{% macro trim_time(text) -%}
CASE WHEN {{ d.is_ascii(text) }} AND {{ text }} >= '!' AND ({{ text }})[-1] >= '!' THEN {{ text }}
    ELSE {{ d.trim_spaces(text) }} END
{%- endmacro %}

{% macro timestamp(day, clock, shift) -%}
TRY_CAST({{ day }} || ' ' || {{ clock }} || ':00' AS TIMESTAMP){% if shift %}
    - to_minutes({{ d.as_integer(shift) }}){% endif %}
{%- endmacro %}
{% macro weekday(time) %}EXTRACT(ISODOW FROM {{ time }}){% endmacro %}

{# A JSON function holds the parsed documents of a whole vector, at four times their size. A lambda gets its vectors
   from the items of lists, so an idle item for each 4 kB keeps a vector to 8 MB of documents. #}
{% macro _in_little_memory(call, document) -%}
[CASE WHEN item = 0 THEN {{ call | safe | format(document) }} END
    FOR item IN range(1 + strlen({{ document }}) // 4096)][1]
{%- endmacro %}

{# DuckDB's parser would also take a comma before a closing bracket, and nan or inf in any case. #}
{% macro json_document(x, type) -%}
{% set written %}CASE WHEN typeof({{ x }}) SIMILAR TO 'VARCHAR|ENUM.*' THEN CAST({{ x }} AS VARCHAR)
    ELSE CAST(TRY_CAST({{ x }} AS JSON) AS VARCHAR) END{% endset %}
{% set text = shared(d.json_mended(shared(d.as_text(written)))) %}
{% set lenient = '^(?:[^"]|"(?:[^"\\\\]|\\\\.)*")*(?:,\\s*[]}]|(?i:nan|inf))' %}
{% set document %}CASE WHEN {{ _in_little_memory("json_valid(%s)", text) }}
    AND NOT {{ d.matches(text, lenient) }} THEN {{ text }} END{% endset %}
{{ shared(document) }}
{%- endmacro %}

{# A path would find the first of a repeated key. So an object is parsed into a list of its keys and one of its values,
   which all its members share. #}
{% macro json_member(parent, key) -%}
{% set parent = shared(parent) %}
{% set keys = _in_little_memory("list_reverse(json_keys(%s))", parent) %}
{% set values = _in_little_memory("json_extract(%s, '$.*')", parent) %}
({{ shared(values) }})[-list_position({{ shared(keys) }}, {{ key | text }})]
{%- endmacro %}

{% macro json_written(member) %}({{ member }} ->> '$'){% endmacro %}

{% macro _scalar(item) -%}
{% set text = d.as_text(item) %}
CASE WHEN {{ text }} LIKE '"%' THEN {{ d.json_written(item) }}
    WHEN {{ text }} IN ('true', 'false') THEN {{ text }}
    ELSE {{ d.json_number_text(text, d.text_as_double(text)) }} END
{%- endmacro %}

{% macro json_scalar(parent, key) -%}
[{{ _scalar("item" | sql) }} FOR item IN [{{ d.json_member(parent, key) }}]][1]
{%- endmacro %}

{% macro json_list(parent, key) -%}
COALESCE(list_filter([{{ _scalar("item" | sql) }} FOR item IN json_extract({{ d.json_member(parent, key) }}, '$[*]')],
    lambda t: t <> ''), [])
{%- endmacro %}

{% macro bucket(x, cuts) -%}
{% from "match/codes.sql" import bin %}
list_transform([{{ x }}], lambda v: {{ bin(d.bounded("v" | sql), "v" | sql, cuts, range(cuts | length + 1), -1) }})[1]
{%- endmacro %}
