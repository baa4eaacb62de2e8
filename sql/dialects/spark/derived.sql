{% macro matches(text, pattern) %}{{ text }} RLIKE {{ pattern | text }}{% endmacro %}
{% macro match_of(text, pattern) %}regexp_extract({{ text }}, {{ pattern | text }}, 0){% endmacro %}

{% macro timestamp(day, clock, shift) -%}
TRY_CAST({{ day }} || ' ' || {{ clock }} AS TIMESTAMP_NTZ) - make_dt_interval(0, 0, CAST({{ shift }} AS INT))
{%- endmacro %}

{% macro time_part(time, part) -%}
EXTRACT({{ ("DAYOFWEEK_ISO" if part == "weekday" else part | upper) | sql }} FROM {{ time }})
{%- endmacro %}

{# A variant. #}
{% macro json_document(x, type) -%}
{% set nested = type.native.startswith(("STRUCT", "MAP")) %}
try_parse_json({% if nested %}to_json({{ x }}){% else %}{{ d.as_text(x) }}{% endif %})
{%- endmacro %}
{% macro json_text(document) %}to_json({{ document }}){% endmacro %}

{% macro _member(document, path, type) -%}
try_variant_get({{ document }}, {{ ('$["' ~ '"]["'.join(path.keys) ~ '"]') | text }}, {{ type | text }})
{%- endmacro %}
{% macro _text(variant) -%}
CASE WHEN LEFT(to_json({{ variant }}), 1) NOT IN ('{', '[') THEN TRY_CAST({{ variant }} AS STRING) END
{%- endmacro %}

{% macro json_scalar(document, path) %}{{ _text(_member(document, path, "variant")) }}{% endmacro %}

{% macro json_list(document, path) -%}
COALESCE(
    filter(transform({{ _member(document, path, "array<variant>") }}, item -> {{ _text("item" | sql) }}),
        item -> item <> ''),
    array())
{%- endmacro %}

{% macro bucket(x, cuts) -%}
{% from "match/codes.sql" import bin %}
transform(array({{ x }}), v -> {{ bin(d.bounded("v" | sql), "v" | sql, cuts, range(cuts | length + 1), -1) }})[0]
{%- endmacro %}
