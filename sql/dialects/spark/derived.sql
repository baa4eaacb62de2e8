{% macro matches(text, pattern) %}{{ text }} RLIKE {{ pattern | text }}{% endmacro %}
{% macro match_of(text, pattern) %}regexp_extract({{ text }}, {{ pattern | text }}, 0){% endmacro %}

{% macro timestamp(day, clock, shift) -%}
TRY_CAST({{ day }} || ' ' || {{ clock }} AS TIMESTAMP_NTZ) - make_dt_interval(0, 0, CAST({{ shift }} AS INT))
{%- endmacro %}
{% macro weekday(time) %}EXTRACT(DAYOFWEEK_ISO FROM {{ time }}){% endmacro %}

{# A variant. The parser ignores what follows a whole value, so the text is parsed as the first of two items. #}
{% macro json_document(x, type) -%}
{% set written = "to_json(%s)" | safe | format(x) if type.native.startswith(("STRUCT", "MAP")) else d.as_text(x) %}
{% set text = shared(d.json_mended(written)) %}
{% set pair = shared("try_parse_json('[' || %s || ',\"sqlnb\"]')" | safe | format(text)) %}
{% set document %}CASE WHEN try_variant_get({{ pair }}, '$[1]', 'string') = 'sqlnb'
    AND NOT {{ d.has_lone_surrogate(text) }} THEN try_variant_get({{ pair }}, '$[0]', 'variant') END{% endset %}
{{ shared(document) }}
{%- endmacro %}
{% macro json_text(document) %}to_json({{ document }}){% endmacro %}

{% macro json_member(parent, key, type="variant") -%}
try_variant_get({{ parent }}, {{ ('$["' ~ key ~ '"]') | text }}, {{ type | text }})
{%- endmacro %}
{% macro json_written(member) %}TRY_CAST({{ member }} AS STRING){% endmacro %}

{# The scalars of an array of variants, with NULL for what is none. #}
{% macro _scalars(items) -%}
{% set text = "to_json(item)" | sql %}
transform({{ items }}, item -> CASE WHEN LEFT({{ text }}, 1) IN ('"', 't', 'f') THEN {{ d.json_written("item" | sql) }}
    ELSE {{ d.json_number_text(text, d.text_as_double(text)) }} END)
{%- endmacro %}

{% macro json_scalar(parent, key) -%}
{{ _scalars("array(%s)" | safe | format(d.json_member(parent, key))) }}[0]
{%- endmacro %}

{% macro json_list(parent, key) -%}
COALESCE(filter({{ _scalars(d.json_member(parent, key, "array<variant>")) }}, item -> item <> ''), array())
{%- endmacro %}

{% macro bucket(x, cuts) -%}
{% from "match/codes.sql" import bin %}
transform(array({{ x }}), v -> {{ bin(d.bounded("v" | sql), "v" | sql, cuts, range(cuts | length + 1), -1) }})[0]
{%- endmacro %}
